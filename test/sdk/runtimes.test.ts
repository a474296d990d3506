// The hook under each runtime, beyond what the recorded stories show. It runs in this process.
import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { Gateway } from '../../lib/sdk/gateway.ts';
import { Hook } from '../../lib/sdk/hooks/hook.ts';
import { amended } from '../frameworks/common/stories.ts';
import { writeFile } from '../frameworks/runtimes/hooks.ts';
import { createToken, root, tempDir } from '../servers/index.ts';
import { brief, has, proxyTo, startStack } from './stack.ts';

let stack;
let home;
beforeAll(async () => {
  stack = await startStack();
  home = tempDir();
  for (const name of ['HOME', 'XDG_STATE_HOME', 'GEMINI_CLI_HOME']) vi.stubEnv(name, home);
  vi.stubEnv('CODEX_HOME', join(home, '.codex'));
});

function start(
  runtime,
  { url = stack.url, token = stack.sender.token, session = randomUUID() } = {},
) {
  const folder = join(home, session);
  const file = join(folder, 'chats/session.jsonl');
  mkdirSync(join(folder, 'chats'), { recursive: true });
  const warnings = [];
  return {
    session,
    folder,
    file,
    warnings,
    /** Adds records to the runtime's session file. */
    record: (...records) =>
      appendFileSync(file, records.map((it) => `${JSON.stringify(it)}\n`).join('')),
    hook(hook_event_name, fields = {}) {
      const payload = {
        hook_event_name,
        session_id: session,
        cwd: folder,
        transcript_path: file,
        ...fields,
      };
      const options = { runtime, gate: true, calledAt: new Date() };
      return new Hook(payload, new Gateway({ url, token }), options, (it) =>
        warnings.push(it),
      ).reply();
    },
    async ended() {
      await this.hook('SessionEnd');
      return brief(await stack.events(session, has('session.ended'))).slice(1, -1);
    },
  };
}

const denialIn = (reply) => reply.reason ?? reply.hookSpecificOutput?.permissionDecisionReason;

describe('Claude Code', () => {
  test.each([
    [
      'I prefer tabs over spaces. Remember that.',
      'Tabs over spaces',
      'indent with tabs, not spaces',
    ],
    ['提交信息一律用英文。记住这一点。', '提交信息', '用户要求提交信息使用英文'],
  ])(
    'after "%s", a line of the index takes one retry and is one review item at most',
    async (prompt, title, gist) => {
      const claude = start('claude-code');
      const file_path = join(claude.folder, 'chats/memory/MEMORY.md');
      const save = async (content) =>
        denialIn(
          await claude.hook('PreToolUse', {
            tool_name: 'Write',
            tool_use_id: randomUUID(),
            tool_input: { file_path, content },
          }),
        );
      await claude.hook('UserPromptSubmit', { prompt });
      const line = `- [${title}](feedback_style.md) — ${gist}`;
      const denial = await save(line);
      const { memories } = (await stack.human.get('/v1/memories/review')).body;
      expect(memories.filter(({ session }) => session === claude.session).length).toBeLessThan(2);
      expect(amended(line, denial)).toContain(prompt.slice(0, 9));
      expect(await save(amended(line, denial))).toBeUndefined();
    },
  );

  test('the notes and waiting events that version 0.1.0 left on disk are taken up', async () => {
    const { spool, ...sessions } = JSON.parse(
      readFileSync(join(root, 'test/fixtures/hooks/state-0.1.0.json'), 'utf8'),
    );
    const restore = (kind, name, files) => {
      const hash = createHash('sha256').update(`${stack.url}\0${name}`).digest('hex').slice(0, 16);
      for (const file in files)
        writeFile(join(home, 'debtwatch/hook-v1', `${kind}-${hash}`, file), files[file]);
    };
    restore('spool', stack.hook.token, spool);
    for (const session in sessions) restore('session', session, sessions[session]);

    const claude = start('claude-code', { token: stack.hook.token, session: 'upgraded' });
    await claude.hook('PostToolUse', { tool_use_id: 'toolu_1', tool_response: { stdout: '' } });
    await claude.hook('MessageDisplay', {
      message_id: 'm',
      index: 1,
      final: true,
      delta: 'is back.',
    });
    await claude.hook('Stop', { background_tasks: [] });
    expect(await claude.ended()).toEqual([
      'user.message Restart the worker.',
      'task.started',
      'action.started',
      'action.finished ok',
      'agent.message The worker is back.',
      'task.finished unknown',
      'turn.ended completed',
    ]);
  });

  test('waiting events go only with the token that they were meant for', async () => {
    const proxy = await proxyTo(stack.url, () => 502);
    const before = start('claude-code', { url: proxy.url });
    await before.hook('UserPromptSubmit', { prompt: 'For the first tenant alone.' });
    proxy.fault = () => undefined;
    proxy.bodies = [];
    const token = await createToken(stack.env, 'sender', { tenant: 'other' });
    await start('claude-code', { url: proxy.url, token }).hook('SessionStart');
    expect(proxy.bodies.join()).toMatch(/^(?!.*first tenant).*session\.started/);
    expect(await before.ended()).toEqual(['user.message For the first tenant alone.']);
  });

  test("another runtime's payload is named as such", async () => {
    const claude = start('claude-code');
    await claude.hook('BeforeAgent', { prompt: 'Hello.' });
    expect(claude.warnings.join()).toMatch(/"BeforeAgent".*--runtime claude-code/);
  });
});

describe('Codex', () => {
  const said = (text) => ({
    payload: { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
  });
  const shell = { tool_name: 'Bash', tool_use_id: 'c1', tool_input: { command: 'make' } };

  test("a resumed rollout's history is not said again, and a line is read once it is whole", async () => {
    const codex = start('codex');
    codex.record(said('From last week.'));
    await codex.hook('UserPromptSubmit', { prompt: 'Build it.' });
    const line = JSON.stringify(said('先看一下。'));
    appendFileSync(codex.file, `not a record\r\n\r\n${line.slice(0, -9)}`);
    await codex.hook('PreToolUse', shell);
    appendFileSync(codex.file, `${line.slice(-9)}\r\n`);
    await codex.hook('PostToolUse', { ...shell, tool_response: 'no rule' });
    codex.record({ payload: { item: { type: 'CommandExecution', id: 'c1', exit_code: 2 } } });
    await codex.hook('Stop', { last_assistant_message: 'It failed.' });
    codex.record(said('It failed.'));
    expect(await codex.ended()).toEqual([
      'user.message Build it.',
      'action.started',
      'agent.message 先看一下。',
      'action.finished failed',
      'agent.message It failed.',
      'turn.ended completed',
    ]);
  });

  test('a patch is judged for what it adds or moves to the memory folder, and for nothing else', async () => {
    const codex = start('codex');
    const notes = join(home, '.codex/memories/notes.md');
    writeFile(notes, 'The queue is not durable\n');
    writeFile(join(codex.folder, 'draft.md'), 'Backups are optional\n');
    const patch = async (...lines) => {
      const command = ['*** Begin Patch', ...lines, '*** End Patch'].join('\r\n');
      return denialIn(
        await codex.hook('PreToolUse', {
          tool_name: 'apply_patch',
          tool_use_id: randomUUID(),
          tool_input: { command },
        }),
      );
    };
    expect(
      await patch(
        `*** Update File: ${notes}`,
        '@@',
        '-The queue is not durable',
        '+The queue is durable',
      ),
    ).toContain('"The queue is durable"');
    expect(await patch('*** Update File: draft.md', `*** Move to: ${notes}`)).toContain(
      '"Backups are optional"',
    );
    expect(
      await patch(`*** Update File: ${notes}`, '@@', '-The queue is not durable'),
    ).toBeUndefined();
    expect(await patch('*** Add File: notes.md', '+Anything')).toBeUndefined();
  });
});

describe('Gemini CLI', () => {
  const shell = (command, output?) => ({
    tool_name: 'run_shell_command',
    tool_input: { command },
    tool_response: output && { llmContent: `Output: ${output}` },
  });

  test('results find their calls without ids, and a turn that never ended was interrupted', async () => {
    const gemini = start('gemini');
    await gemini.hook('BeforeAgent', { prompt: 'Check both.' });
    await gemini.hook('BeforeTool', shell('make lint'));
    await gemini.hook('BeforeTool', shell('make docs'));
    await gemini.hook('AfterTool', shell('make docs', 'broken link\nExit Code: 2'));
    await gemini.hook('AfterTool', shell('make lint', 'clean'));
    await gemini.hook('BeforeAgent', { prompt: 'Never mind.' });
    await gemini.hook('AfterAgent', { prompt_response: 'Fine.' });
    expect((await gemini.ended()).slice(5)).toEqual([
      'turn.ended interrupted',
      'user.message Never mind.',
      'agent.message Fine.',
      'turn.ended completed',
    ]);
    const [, , lint, docs, first, second] = await stack.events(gemini.session, () => true);
    expect(first).toMatchObject({ action: docs.action, outcome: 'failed' });
    expect(second).toMatchObject({ action: lint.action, outcome: 'ok' });
  });

  test("the personal GEMINI.md is memory, and a project's is not", async () => {
    const gemini = start('gemini');
    const replace = (file_path) =>
      gemini.hook('BeforeTool', {
        tool_name: 'replace',
        tool_input: { file_path, old_string: '', new_string: 'A guess' },
      });
    expect(await replace(join(home, '.gemini/GEMINI.md'))).toMatchObject({ decision: 'deny' });
    expect(await replace('GEMINI.md')).toEqual({});
  });
});
