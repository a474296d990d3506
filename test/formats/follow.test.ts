import {
  appendFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Follower, followState } from '../../lib/formats/files/follow.ts';
import { limits } from '../../lib/formats/limits.ts';
import { brief, folderOf, lines } from './files.ts';
import { atif, claude, claw, samples } from './samples.ts';

const now = (records) =>
  records.map((record) => ({ ...record, timestamp: new Date().toISOString() }));
const unexpected = (problem) => expect.fail(problem);

/** One poll, `laterMs` from now, with history in brackets. */
async function poll(follower, laterMs = 0) {
  const seen = [];
  for await (const { events } of follower.poll(Date.now() + laterMs)) {
    for (const event of events)
      seen.push(...brief([event]).map((line) => (event.backfill ? `(${line})` : line)));
  }
  return seen;
}

async function following(content, name = 'run.jsonl', onProblem = unexpected) {
  const folder = folderOf({ [name]: content });
  const follower = new Follower([folder], onProblem);
  return { folder, follower, path: join(folder, name), first: await poll(follower) };
}

test('old files are history, even one that stopped after a message and one copied in later', async () => {
  const { folder, follower, first } = await following(
    lines(claw.file(claw.user('Hello?'), claw.says('On it.', 'error'))),
  );
  expect(first).toEqual(['(user.message Hello?)', '(agent.message On it.)']);
  expect(await poll(follower, limits.retryQuietMs + 1000)).toEqual(['(turn.ended cut)']);
  writeFileSync(join(folder, 'copy.jsonl'), lines(claude.file(claude.user('Anyone?'))));
  expect(await poll(follower)).toEqual(['(user.message Anyone?)']);
});

test('a recent session is live from the start only if it still owes something', async () => {
  const finished = [claw.user('One'), claw.says('Done.', 'stop')];
  const history = ['(user.message One)', '(agent.message Done.)', '(turn.ended completed)'];
  expect((await following(lines(now(claw.file(...finished))))).first).toEqual(history);
  expect((await following(lines(now(claw.file(...finished, claw.user('Two')))))).first).toEqual([
    ...history,
    'user.message Two',
  ]);
});

test('an unfinished line is held back until it is whole, and then is live', async () => {
  const [first, second] = claude
    .file(claude.user('Start'), claude.says('好的', 'end_turn'))
    .map((record) => Buffer.from(lines([record])));
  const { follower, path } = await following(first);
  const inCharacter = second.indexOf('好') + 1;
  appendFileSync(path, second.subarray(0, inCharacter));
  expect(await poll(follower)).toEqual([]);
  appendFileSync(path, second.subarray(inCharacter, -1));
  expect(await poll(follower)).toEqual(['agent.message 好的', 'turn.ended completed']);
  appendFileSync(path, '\n');
  expect(await poll(follower)).toEqual([]);
});

test('a follower resumes where it stopped, and still knows the call that a result answers', async () => {
  const records = now(samples.claudeCode);
  const { folder, follower, path } = await following(lines(records.slice(0, 2)));
  appendFileSync(path, lines(records.slice(2, 3)));
  const resumed = new Follower(
    [folder],
    unexpected,
    followState.parse(JSON.parse(JSON.stringify(follower.state))),
  );
  expect(await poll(resumed)).toEqual(['action.finished failed sh: 1: rabbitmqctl: not found']);
});

test('quiet settles a turn: soon after an error, later after a reply with no stop reason', async () => {
  const { folder, follower } = await following('');
  writeFileSync(join(folder, 'a.jsonl'), lines(now(claw.file(claw.says('Starting.', 'error')))));
  writeFileSync(join(folder, 'b.jsonl'), lines(now(claude.file(claude.says('Finished.')))));
  expect(await poll(follower)).toEqual(['agent.message Starting.', 'agent.message Finished.']);
  expect(await poll(follower, limits.retryQuietMs + 1000)).toEqual(['turn.ended cut']);
  expect(await poll(follower, limits.replyQuietMs + 1000)).toEqual(['turn.ended completed']);
  appendFileSync(
    join(folder, 'b.jsonl'),
    lines(now(claude.file(claude.says('Finished.'), claude.user('More'))).slice(1)),
  );
  expect(await poll(follower)).toEqual(['user.message More']);
});

test('a rewritten document gives only its new events, and being caught half written is no fault', async () => {
  const steps = [atif.user('Go'), atif.calls('a', 'bash', { command: 'ls' })];
  const { follower, path } = await following(
    JSON.stringify(atif.file('coder', steps[0])),
    'trajectory.json',
  );
  const grown = JSON.stringify(atif.file('coder', ...steps));
  writeFileSync(path, grown.slice(0, 50));
  expect(await poll(follower)).toEqual([]);
  writeFileSync(path, grown);
  expect(await poll(follower)).toEqual(['action.started bash ls']);
});

test('a truncated file is read afresh, and a bad line is reported once', async () => {
  const problems = [];
  const { follower, path } = await following(lines(samples.claudeCode), 'run.jsonl', (problem) =>
    problems.push(problem),
  );
  writeFileSync(path, `${lines(now(claude.file(claude.user('Again'))))}oops\n`);
  expect(await poll(follower)).toEqual(['user.message Again']);
  await poll(follower);
  expect(problems).toEqual([expect.stringMatching(/run.jsonl: line 2: not valid JSON/)]);
});

const asking = (...texts) =>
  lines(claw.file(...texts.map((text) => ({ ...claw.user(text), id: text.slice(0, 9) }))));

test.each([
  ['a longer one', ['c', 'd', 'e'], false],
  ['one of the same size and time', ['c', 'd'], false],
  ['one that opens the same', ['a', 'd', 'e'], false],
  ['a longer one while the follower is stopped', ['c', 'd', 'e'], true],
])('a file that is replaced by %s is read from its start', async (_, texts, restarts) => {
  const { folder, follower, path } = await following(asking('a', 'b'));
  utimesSync(path, 1000, 1000);
  await poll(follower);
  // Some file systems keep times in steps of a few milliseconds.
  await new Promise((resolve) => setTimeout(resolve, 20));
  writeFileSync(path, asking(...texts));
  utimesSync(path, 1000, 1000);
  const next = restarts
    ? new Follower([folder], unexpected, followState.parse(follower.state))
    : follower;
  expect(await poll(next)).toEqual(texts.map((text) => `(user.message ${text})`));
});

test('a long file that only grows is not read again', async () => {
  const long = 'x'.repeat(3 * limits.markBytes);
  const { follower, path } = await following(asking('a', long));
  appendFileSync(path, asking('b'));
  expect(await poll(follower)).toEqual(['user.message b']);
});

test('a linked folder is followed, and a broken link is named', async () => {
  const problems = [];
  const { folder, follower } = await following('', 'run.jsonl', (problem) =>
    problems.push(problem),
  );
  const other = join(folderOf({ 'logs/a.jsonl': asking('a') }), 'logs');
  symlinkSync(other, join(folder, 'project'));
  expect(await poll(follower)).toEqual(['(user.message a)']);
  rmSync(other, { recursive: true });
  await poll(follower);
  expect(problems).toEqual([expect.stringMatching(/project: .*no such file/)]);
});

test('lines that were added just before a rotation are read, ahead of the new file', async () => {
  const { follower, path } = await following(asking('a'));
  appendFileSync(path, asking('b'));
  renameSync(path, `${path}.1`);
  utimesSync(`${path}.1`, 1000, 1000);
  writeFileSync(path, asking('c'));
  expect(await poll(follower)).toEqual(['a', 'b', 'c'].map((text) => `(user.message ${text})`));
});

test('a last line that is never finished is named', async () => {
  const problems = [];
  const { follower } = await following(`${asking('a')}{"type": "mess`, 'run.jsonl', (problem) =>
    problems.push(problem),
  );
  for (let n = 0; n < 2; n += 1) await poll(follower, limits.replyQuietMs + 1000);
  expect(problems).toEqual([expect.stringMatching(/last line was never finished/)]);
});
