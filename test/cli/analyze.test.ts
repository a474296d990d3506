import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exampleFleet } from '../../examples/fleet/fleet.ts';
import { kindNames } from '../../lib/core/signals.ts';
import { debtwatch, root, tempDir } from '../servers/index.ts';

const folder = tempDir();
const write = (name, text) => {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
};
const jsonLines = (events) => events.map((event) => JSON.stringify(event)).join('\n');
const fleet = write('fleet.jsonl', jsonLines(exampleFleet()));
const reportsOf = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('the example fleet raises every kind of signal, and none in its healthy session', async () => {
  const reports = reportsOf((await debtwatch(['analyze', '--json', fleet])).stdout);
  expect(new Set(reports.flatMap(({ signals }) => signals.map(({ kind }) => kind)))).toEqual(
    new Set(kindNames),
  );
  expect(reports.find(({ session }) => session === 'backup-audit')).toMatchObject({
    file: fleet,
    signals: [],
  });
});

test('a finding shows the hypothesis, the evidence against it and the actions that leaned on it', async () => {
  const { code, stdout } = await debtwatch(['analyze', fleet]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /debt\.persistence.*\n.*pnpm.*\n(?:.*evidence .*pnpm: command not found.*\n)+.*leaned +bash: pnpm install/,
  );
});

test('stated diagnoses are listed with their writes and with what settled them', async () => {
  const { stdout } = await debtwatch(['analyze', fleet]);
  expect(stdout).toMatch(
    /stated diagnosis \(contradicted\) +3 writes.*\n.*tax rate.*\n.*evidence .*fail/i,
  );
  expect(stdout).toContain('Stated diagnoses that writes rested on: 1 contradicted, 1 verified.');
});

test('an unreadable file is named, and the rest are still read', async () => {
  const broken = write('broken.jsonl', '{"type": "session.st');
  const { code, stdout, stderr } = await debtwatch(['analyze', '--json', broken, fleet]);
  expect([code, reportsOf(stdout).length]).toEqual([0, 7]);
  expect(stderr).toContain(broken);
  expect((await debtwatch(['analyze', broken])).code).toBe(2);
  mkdirSync(join(folder, 'empty'));
  expect(await debtwatch(['analyze', join(folder, 'empty')])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('found no runs'),
  });
});

test('--fail-on makes it a check, and --rules previews a change', async () => {
  const off = write('off.yaml', 'default: { signals: { retry.unearned: { mode: off } } }');
  expect((await debtwatch(['analyze', fleet, '--fail-on', 'retry'])).code).toBe(1);
  expect(
    (await debtwatch(['analyze', fleet, '--fail-on', 'retry.unearned', '--rules', off])).code,
  ).toBe(0);
  expect((await debtwatch(['analyze', fleet, '--fail-on', 'retyr'])).stderr).toContain('Kinds are');
});

test('a check still fails when its reader has left', async () => {
  const command = spawn(process.execPath, [
    join(root, 'dist/cli/main.js'),
    'analyze',
    fleet,
    '--json',
    '--fail-on',
    'any',
  ]);
  command.stdout.destroy();
  expect(await once(command, 'exit')).toEqual([1, null]);
});

test("an agent's text cannot steer the terminal", async () => {
  const event = {
    id: 'e',
    session: '\x1b[2Jwiped',
    agent: 'a',
    type: 'hypothesis.verified',
    hypothesis: 'h',
    evidence: 'x',
    statement: '\x1b]0;title\x07',
  };
  const { stdout } = await debtwatch(['analyze', write('escapes.jsonl', jsonLines([event]))]);
  expect(stdout).toContain('wiped');
  expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
});

const session = (...events) =>
  jsonLines(
    events.map(([minute, type, fields], n) => {
      const at = new Date(Date.UTC(2026, 2, 2, 9, minute)).toISOString();
      return { id: `e${n}`, session: 's', agent: 'a', source: 'hook', at, type, ...fields };
    }),
  );

test('a finding in shadow is counted, listed on request, and fails no check', async () => {
  const paused = write(
    'paused.jsonl',
    session(
      [0, 'session.started', { hidesPrompts: true }],
      [0, 'action.started', { action: 'a', tool: 'Read', input: '{}' }],
      [25, 'action.finished', { action: 'a', outcome: 'ok', output: '' }],
    ),
  );
  const { code, stdout } = await debtwatch(['analyze', paused, '--fail-on', 'any']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^1 session in 1 file: no findings\.\nIn shadow.*1 silence\.overdue/);
  expect((await debtwatch(['analyze', paused, '--shadow'])).stdout).toMatch(
    /maybe-permission.*shadow/,
  );
});

test.each([
  ['config.json', { retries: 3 }, 0],
  ['unknown.jsonl', { speaker: 'agent', words: 'Done.' }, 2],
  ['copilot.jsonl', { type: 'session.start', data: {} }, 2],
  ['spans.json', { resourceSpans: [] }, 2],
])(
  'beside a clean run, %s leaves a check with the exit code that fits',
  async (name, record, code) => {
    const runs = tempDir();
    writeFileSync(join(runs, 'clean.jsonl'), session([0, 'agent.message', { text: 'Hello.' }]));
    writeFileSync(join(runs, name), JSON.stringify(record));
    const check = await debtwatch(['analyze', runs, '--fail-on', 'any']);
    expect([check.code, check.stderr.includes(name)]).toEqual([code, code !== 0]);
  },
);

test('several threads print what one does, in the same order and by the same rules', async () => {
  mkdirSync(join(folder, 'many'));
  const events = exampleFleet();
  // One slow file first, so that the other threads start and run as far ahead as they may.
  const copies = Array.from({ length: 10 }, (_, n) =>
    events.map((it) => ({ ...it, session: `${it.session}${n}` })),
  );
  write('many/-.jsonl', jsonLines(copies.flat()));
  for (let n = 0; n < 149; n += 1)
    write(`many/${n}.jsonl`, n % 50 ? jsonLines(events.slice(n % 9, 12)) : '{');
  const rules = write('threads.yaml', 'default: { signals: { promise.unkept: { mode: shadow } } }');
  const run = async (threads) => {
    const flags = ['--rules', rules, '--threads', threads];
    const { stdout, stderr } = await debtwatch(['analyze', ...flags, join(folder, 'many')]);
    return { stdout, problems: stderr.match(/^debtwatch: .*/gm) };
  };
  const [one, three] = await Promise.all([run('1'), run('3')]);
  expect([one.problems.length, one.stdout.includes('in 147 files')]).toEqual([3, true]);
  expect(three).toEqual(one);
});
