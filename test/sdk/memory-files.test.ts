import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { addedStatements, memoryFileOf } from '../../lib/sdk/hooks/memory-files.ts';
import { tempDir } from '../servers/index.ts';

afterEach(() => vi.unstubAllEnvs());

function added(before, input, name = 'deploys.md') {
  const path = join(tempDir(), name);
  if (before !== undefined) writeFileSync(path, before);
  return addedStatements(path, input);
}

test('a path is a memory file however it is reached', () => {
  const home = tempDir();
  const config = join(home, 'config');
  const memory = join(config, 'projects/app/memory');
  mkdirSync(memory, { recursive: true });
  symlinkSync(memory, join(home, 'shortcut'));
  writeFileSync(join(config, 'settings.json'), '\ufeff{"autoMemoryDirectory": "~/notes"}');
  for (const [name, value] of Object.entries({
    HOME: home,
    CLAUDE_CONFIG_DIR: config,
    CLAUDE_PROJECT_DIR: home,
  }))
    vi.stubEnv(name, value);
  const isGated = (file_path, tool_name = 'Write') =>
    memoryFileOf({ tool_name, tool_input: { file_path }, cwd: join(home, 'src') }, [
      'CLAUDE.md',
    ]) !== undefined;

  const gated = [
    `${memory}/MEMORY.md`,
    `${config}/projects/other/Memory/new/topic.md`,
    '../shortcut/topic.md',
    `${config}/projects/app/x/../memory/a.md`,
    '~/notes/a.md',
    '~/.claude/projects/app/memory/a.md',
    '.claude/agent-memory/reviewer/MEMORY.md',
    '.claude/agent-memory-local/reviewer/MEMORY.md',
    `${home}/CLAUDE.md`,
  ];
  const free = [
    'memory/cache.ts',
    '~/notes-old/a.md',
    `${config}/projects/app/plan.md`,
    `${memory}-old/a.md`,
    'CLAUDE.md',
  ];
  expect(gated.filter((path) => !isGated(path))).toEqual([]);
  expect(free.filter((path) => isGated(path))).toEqual([]);
  expect(isGated(gated[0], 'Read')).toBe(false);
});

test('only new statements are judged, whatever the markup and line endings', () => {
  const before = '\ufeff- Deploys go out on Tuesdays\r\n- 预发环境在法兰克福\r\n';
  const content =
    '# Deploys\n\n1. 预发环境在法兰克福\n* [x] Deploys go out on Tuesdays\n---\n> - Rollbacks take a minute\n## The API is on port 80\n-5 is the floor';
  expect(added(before, { content })).toEqual([
    'Rollbacks take a minute',
    'The API is on port 80',
    '-5 is the floor',
  ]);
  expect(added(before, { content: '' })).toEqual([]);
});

test('an edit inside a line is judged as the line that results', () => {
  const before = 'Staging is not safe to wipe\nProduction is not safe to wipe\n';
  expect(added(before, { old_string: 'not ', new_string: '', replace_all: true })).toEqual([
    'Staging is safe to wipe',
    'Production is safe to wipe',
  ]);
  const edits = [{ old_string: 'Staging', new_string: '$& and QA' }];
  expect(added(before, { edits })).toEqual(['$& and QA is not safe to wipe']);
  expect(added(before, { old_string: 'nowhere to be found', new_string: 'Anything goes' })).toEqual(
    ['Anything goes'],
  );
});

test("of Claude Code's front matter and index, only what states something is judged", () => {
  const content =
    '---\nname: deploy-day\ndescription: "Deploys go out on Tuesdays"\nmetadata:\n  type: project\n---\nDeploy day';
  expect(added(undefined, { content }, 'deploy_day.md')).toEqual([
    'Deploys go out on Tuesdays',
    'Deploy day',
  ]);
  const stamps = `  originSessionId: ${crypto.randomUUID()}\n  modified: 2026-03-01T09:30:00.000Z`;
  expect(added(undefined, { content: `${stamps}\nmodified: by hand` })).toEqual([
    'modified: by hand',
  ]);
  const index =
    '- [Deploy day](deploy_day.md) — Deploys go out on Tuesdays\n- [CI is flaky](ci.md)';
  expect(added(undefined, { content: index }, 'MEMORY.md')).toEqual([
    'Deploys go out on Tuesdays',
    'CI is flaky',
  ]);
});

test("the labels of Claude Code's note are not judged, and what follows them is", () => {
  const content = [
    '---\nname: late-deploys\ndescription: "Say \\"no\\" after six"\ntype: feedback\n---',
    '**Why:** Nobody is on call\n**How to apply:**\n```\n:(){ :|:& };:\n```',
  ].join('\n');
  expect(added(undefined, { content }, 'feedback_late_deploys.md')).toEqual([
    'Say "no" after six',
    'Nobody is on call',
    ':(){ :|:& };:',
  ]);
  expect(added(undefined, { content: '# Late deploys' }, 'never_late_deploys.md')).toEqual([
    'Late deploys',
  ]);
});

test('a new word is judged wherever a write puts it', () => {
  const pieces = [
    '- ',
    '# ',
    '> ',
    '\n',
    '\r\n',
    '\u2028',
    '[',
    '](a.md)',
    ' — ',
    'name: ',
    'type: user',
    '"',
    '1. ',
    'text ',
  ];
  const around = fc
    .array(fc.constantFrom(...pieces), { maxLength: 8 })
    .map((parts) => parts.join(''));
  const path = join(tempDir(), 'MEMORY.md');
  fc.assert(
    fc.property(around, around, (start, end) =>
      addedStatements(path, { content: `${start}zebra${end}` })
        .join()
        .includes('zebra'),
    ),
    { seed: 11, numRuns: 3000 },
  );
});
