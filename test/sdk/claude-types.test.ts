import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { debtwatch, freePort, root, run, tempDir } from '../servers/index.ts';
import { orSkip } from '../servers/install.ts';
import { claudeCode, required } from './claude.ts';

const version = '0.3.358';

/** Installing the package would also fetch Claude Code's binary, so only its declarations are taken from the tarball. */
async function fetchTypes() {
  const folder = join(root, '.cache', `claude-agent-sdk-${version}`);
  if (!existsSync(join(folder, 'package/sdk.d.ts'))) {
    const cwd = tempDir();
    const { stdout } = await run(
      'npm',
      ['pack', '--silent', `@anthropic-ai/claude-agent-sdk@${version}`],
      { cwd },
    );
    mkdirSync(folder, { recursive: true });
    await run(
      'tar',
      ['xzf', stdout.trim(), '-C', folder, 'package/sdk-tools.d.ts', 'package/sdk.d.ts'],
      { cwd },
    );
  }
  return folder;
}
const folder = await orSkip(fetchTypes());

/** The compiler's complaints about these values, each of which is given with its published type. */
async function complaints(values) {
  const file = join(folder, `check-${crypto.randomUUID()}.ts`);
  const lines = values.map(
    ([type, value], i) => `export const value${i}: ${type} = ${JSON.stringify(value)};`,
  );
  const imports = [
    "import type * as Sdk from './package/sdk.js';",
    "import type * as Tools from './package/sdk-tools.js';",
  ];
  writeFileSync(file, [...imports, ...lines].join('\n'));
  const flags = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--types', 'node'];
  return run('npx', ['tsc', ...flags, file], { cwd: root })
    .then(
      () => '',
      ({ stdout, message }) => stdout || message,
    )
    .finally(() => rmSync(file));
}

test.skipIf(!folder)(
  "the payloads that the tests send, the hook's replies and its settings fit the published types",
  async () => {
    const claude = claudeCode(`http://127.0.0.1:${await freePort()}`, 'unused');
    for (const name of Object.keys(required)) await claude.hook(name);
    await claude.hook('UserPromptSubmit', { source: 'sdk', attachments: [{ type: 'image' }] });
    await claude.hook('PostToolUseFailure', { is_interrupt: true, agent_id: 'a1' });
    await claude.hook('Stop', { last_assistant_message: 'Done.', background_tasks: [] });
    await claude.hook('SubagentStop', { last_assistant_message: 'Done.' });
    await claude.hook('PreToolUse', { tool_name: 'mcp__debtwatch__debts' });
    const write = { file_path: join(claude.memory, 'MEMORY.md'), content: 'A guess' };
    await claude.denial('Write', write);
    const replies = claude.exchanged
      .map(({ reply }) => reply)
      .filter((reply) => Object.keys(reply).length > 0);
    expect(replies).toHaveLength(3);

    const unsettled = {
      backgroundTaskId: 'b',
      returnCodeInterpretation: 'No matches',
      isImage: false,
    };
    const found = await complaints([
      ...claude.exchanged.map(({ payload }) => ['Sdk.HookInput', payload]),
      ...replies.map((reply) => ['Sdk.SyncHookJSONOutput', reply]),
      [
        'Sdk.SyncHookJSONOutput',
        { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: 'advice' } },
      ],
      ['Sdk.Settings', JSON.parse((await debtwatch(['hook', '--print-settings'])).stdout)],
      ['Sdk.HookEvent[]', Object.keys(required)],
      ['Tools.FileWriteInput', write],
      [
        'Tools.FileEditInput',
        { file_path: 'a', old_string: 'b', new_string: 'c', replace_all: true },
      ],
      ['Tools.BashOutput', { ...required.PostToolUse.tool_response, ...unsettled }],
      [
        '(keyof Tools.FileEditOutput & keyof Tools.FileWriteOutput)[]',
        ['filePath', 'structuredPatch'],
      ],
    ]);
    expect(found).toBe('');
    expect(
      await complaints([['Sdk.HookInput', { ...claude.exchanged[0].payload, source: 'reboot' }]]),
    ).toContain('reboot');
  },
);
