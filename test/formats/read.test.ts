import { symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRuns, readRun } from '../../lib/formats/files/read.ts';
import { limits } from '../../lib/formats/limits.ts';
import { brief, eventsAt, eventsIn, folderOf, lines } from './files.ts';
import { at, atif, claude, gemini, samples } from './samples.ts';

describe.each(Object.entries(samples))('%s', (name, records) => {
  test('is recognised from its content', async () => {
    const events = await eventsIn(lines(records));
    expect(brief(events).slice(0, 3)).toEqual([
      'user.message Restart the queue. 请重启队列。',
      expect.stringMatching(/^action.started \w+ rabbitmqctl status$/),
      expect.stringMatching(/^action.finished (failed|unknown) sh: 1: rabbitmqctl: not found$/),
    ]);
    expect([...new Set(events.map(({ source }) => source))]).toEqual(
      name === 'events' ? ['hook', 'agent'] : ['hook'],
    );
  });

  test('reads the same with a BOM, CRLF, blank lines, no last newline or as an indented array', async () => {
    const path = join(folderOf({ run: lines(records) }), 'run');
    const clean = await eventsAt(path);
    for (const saved of [
      `\ufeff\r\n${lines(records).replaceAll('\n', '\r\n \r\n').trimEnd()}`,
      `\ufeff${JSON.stringify(records, null, 2)}`,
    ]) {
      writeFileSync(path, saved);
      expect(await eventsAt(path)).toEqual(clean);
    }
  });

  test('keeps its ids as the file grows', async () => {
    const path = join(folderOf({ run: lines(records) }), 'run');
    const whole = await eventsAt(path);
    const [first] = records;
    writeFileSync(
      path,
      lines(first.steps ? [{ ...first, steps: first.steps.slice(0, 1) }] : records.slice(0, 3)),
    );
    const early = await eventsAt(path);
    expect(early.length).toBeGreaterThan(1);
    expect(whole.slice(0, early.length)).toEqual(early);
  });
});

test('runs with no id, or a shared one, get sessions of their own', async () => {
  const trial = (second) =>
    JSON.stringify(atif.file('coder', { ...atif.user('Same task'), timestamp: at(second) }));
  const array = JSON.stringify(samples.openAi);
  const files = await findRuns([
    folderOf({ 'a/m.json': array, 'b/m.json': array, 'a/t.json': trial(1), 'b/t.json': trial(2) }),
  ]);
  const sessions = await Promise.all(files.map(async (path) => (await eventsAt(path))[0].session));
  expect(new Set(sessions).size).toBe(4);
});

test.each([
  '2026-03-02 09:00:00',
  '2026-03-02T17:00:00.000000+0800',
  '2026/03/02 09:00:00 UTC',
  1772442000,
  1772442000000,
])('the time %j is understood', async (timestamp) => {
  expect((await eventsIn(lines(claude.file(claude.user('Hi', { timestamp })))))[1].at).toBe(at(0));
});

test('a bad line is reported by its number and loses nothing else', async () => {
  const problems = [];
  const content = `{"id":"cut sho\n${lines(samples.events)}${lines([{ ...samples.events[4], how: 'badly' }])}`;
  expect(await eventsIn(content, { onProblem: (problem) => problems.push(problem) })).toHaveLength(
    5,
  );
  expect(problems).toEqual([
    expect.stringMatching(/run.json: line 1: not valid JSON/),
    expect.stringMatching(/line 7: how: /),
  ]);
  await expect(eventsIn(content)).rejects.toThrow(/line 1: not valid JSON.*and more/);
});

test.each([
  [
    [
      { role: 'user', content: 'Hi' },
      { role: 'bot', content: 'Hello' },
    ],
    /item 2: role: must be one of/,
  ],
  [
    {
      messages: [
        { role: 'bot', content: 'Hello' },
        { role: 'user', content: 'Hi' },
      ],
    },
    /message 1: role: must be one of/,
  ],
  [atif.file('coder', { source: 'bot' }, atif.user('Hi')), /step 1: source: must be/],
  [claude.file(claude.user('Hi'), claude.says('Yes', null, { type: 'bot' })), /item 2: type: must/],
  [gemini.file(gemini.user('Hi'), gemini.says('Yes', { type: 'bot' })), /item 3: type: must/],
])(
  'words from an unknown speaker are reported, not dropped in silence (%#)',
  async (run, problem) => {
    const problems = [];
    expect(
      brief(await eventsIn(JSON.stringify(run), { onProblem: (found) => problems.push(found) })),
    ).toEqual(['user.message Hi']);
    expect(problems).toEqual([expect.stringMatching(problem)]);
  },
);

test('a flood of bad lines is counted, not listed', async () => {
  const problems = [];
  await eventsIn(lines(samples.events) + 'oops\n'.repeat(limits.fileProblems + 7), {
    onProblem: (problem) => problems.push(problem),
  });
  expect(problems).toHaveLength(limits.fileProblems + 1);
  expect(problems.at(-1)).toMatch(/7 more/);
});

test.each([
  ['', /is empty/],
  [lines(samples.events).replaceAll('\n', '\r'), /lines end with CR alone/],
  ['{"name":"app"}', /holds no Debtwatch events/],
  ['Dear diary', /line 1: not valid JSON/],
  ['{\n  "schema_version": "ATIF-v1.6",\n  "steps": [1 2]\n}', /line 3: not valid JSON/],
  [
    '[\n  {"role": "user", "content": "Hello"},\n  {"role": "user", "n": NaN}\n]',
    /line 3: not valid JSON.*$/,
  ],
  ['{"schema_version": "ATIF-v1.6"}', /steps: must be a list/],
  [Buffer.from(`\ufeff${lines(samples.events)}`, 'utf16le'), /not UTF-8/],
  ['['.repeat(2_000_000), /nested more than 200/],
])('an unreadable file names the cause (%#)', async (content, cause) => {
  await expect(eventsIn(content, { onProblem() {} })).rejects.toThrow(cause);
});

test('an oversized document is refused', async () => {
  const path = join(folderOf({ big: `[${' '.repeat(20)}` }), 'big');
  truncateSync(path, limits.jsonBytes + 1);
  await expect(eventsAt(path)).rejects.toThrow(/up to 128 MiB/);
});

test('a long file comes in chunks, with characters that straddle them intact', async () => {
  const text = '队'.repeat(100_000);
  const path = join(
    folderOf({
      run: lines(
        Array.from({ length: 12 }, (_, n) => ({ ...samples.events[0], id: `e${n}`, text })),
      ),
    }),
    'run',
  );
  const chunks = [];
  for await (const chunk of readRun(path)) chunks.push(chunk);
  expect(chunks.length).toBeGreaterThan(2);
  expect(chunks.flat().map((event) => event.text === text)).toEqual(Array(12).fill(true));
});

test('a folder gives its runs, damaged ones too, but no sidecars or other files', async () => {
  const run = lines(samples.openClaw);
  const folder = folderOf({
    'a.jsonl': run,
    'a.trajectory.jsonl': run,
    'broken.json': '{"steps": [',
    'config.json': '{"role": "admin"}',
    'deep/b.JSON': JSON.stringify(samples.anthropic),
    'notes.txt': run,
  });
  const found = await findRuns([
    folder,
    join(folder, 'a.jsonl'),
    join(folder, 'notes.txt'),
    join(folder, 'gone'),
  ]);
  expect(found.map((path) => relative(folder, path))).toEqual([
    'a.jsonl',
    'broken.json',
    'deep/b.JSON',
    'notes.txt',
    'gone',
  ]);
  await expect(eventsAt(found[4])).rejects.toThrow(/gone: .*no such file/);
});

test('links are followed, and each file is found once even when they form a circle', async () => {
  const folder = folderOf({
    'runs/a.jsonl': lines(samples.events),
    'far/b.jsonl': lines(samples.codex),
  });
  symlinkSync(join(folder, 'far'), join(folder, 'runs/project.v2'));
  symlinkSync(join(folder, 'runs'), join(folder, 'far/back'));
  symlinkSync(join(folder, 'far/b.jsonl'), join(folder, 'runs/z.jsonl'));
  const found = await findRuns([join(folder, 'runs')]);
  expect(found.map((path) => relative(folder, path))).toEqual([
    'runs/a.jsonl',
    'runs/project.v2/b.jsonl',
  ]);
});

test.each([
  ['GitHub Copilot CLI', { type: 'session.start', data: { sessionId: 's' } }],
  ['Cursor', { role: 'user', message: { content: [] } }],
  [
    'Qwen Code',
    { sessionId: 's', uuid: 'u', parentUuid: null, type: 'user', message: { parts: [] } },
  ],
  ['codex exec --json', { type: 'thread.started', thread_id: 't' }],
])('a transcript of %s is named as such, in a folder too', async (name, record) => {
  const [path] = await findRuns([
    folderOf({ 'a.jsonl': lines([record, { type: 'user.message', data: {} }]) }),
  ]);
  await expect(eventsAt(path)).rejects.toThrow(new RegExp(`${name}.*does not support`));
});

test('a rollout that is packed with Zstandard reads as it would unpacked', async () => {
  const bytes = Buffer.from(lines(samples.codex));
  // A frame with one raw block: the magic number, a window of 128 KiB, and the block's length.
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  header.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  const frame = Buffer.concat([header, bytes]);
  const folder = folderOf({
    'a.jsonl.zst': frame,
    'b.jsonl.zst': frame.subarray(0, -9),
    'c.jsonl.gz': 'x',
  });
  const [whole, cut, gzipped] = await findRuns([folder]);
  expect(await eventsAt(whole)).toEqual(await eventsIn(bytes));
  await expect(eventsAt(cut)).rejects.toThrow(/b.jsonl.zst: unexpected EOF/);
  await expect(eventsAt(gzipped)).rejects.toThrow(/unpack it/);
});

test("OpenClaw's database is read on Node 24, and named on an older one", async () => {
  const folder = folderOf({ 'openclaw-agent.sqlite': '' });
  const [path] = await findRuns([folder]);
  if (Number.parseInt(process.versions.node, 10) < 24) {
    await expect(eventsAt(path)).rejects.toThrow(/needs Node 24/);
    return;
  }
  const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(path);
  database.exec('CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)');
  const insert = database.prepare("INSERT INTO transcript_events VALUES ('oc', ?, ?, ?)");
  const { zstdCompressSync } = process.getBuiltinModule('node:zlib');
  for (const [n, record] of samples.openClaw.entries()) {
    const json = JSON.stringify(record);
    insert.run(n, ...(n % 2 ? [json, null] : [null, zstdCompressSync(json)]));
  }
  database.close();
  expect(await eventsAt(path)).toEqual(await eventsIn(lines(samples.openClaw)));
});
