import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { limits } from '../../services/gateway/limits.ts';
import {
  debtwatch,
  embeddedEnv,
  freePort,
  serve,
  spawnDebtwatch,
  until,
} from '../servers/index.ts';
import { folderOf, lines } from './files.ts';
import { claude, samples } from './samples.ts';

const { events, ...transcripts } = samples;
const transcriptFiles = Object.fromEntries(
  Object.entries(transcripts).map(([name, records]) => [`${name}.jsonl`, lines(records)]),
);
const now = (records) =>
  records.map((record) => ({ ...record, timestamp: new Date().toISOString() }));

async function pipeline(settings = {}) {
  const env = embeddedEnv(settings);
  const tokenFor = async (role) =>
    (await debtwatch(['token', 'create', '--tenant', 'acme', '--role', role], env)).stdout.trim();
  const [hook, reader] = [await tokenFor('hook'), await tokenFor('reader')];
  const server = await serve([], env);
  const get = async (path) =>
    (
      await fetch(`${server.url}/v1/${path}`, { headers: { authorization: `Bearer ${reader}` } })
    ).json();
  const reportOf = (session, check) =>
    until(async () => {
      const report = await get(`sessions/${encodeURIComponent(session)}`);
      return check(report) && report;
    });
  return {
    env,
    server,
    reader,
    reportOf,
    client: { DEBTWATCH_URL: server.url, DEBTWATCH_TOKEN: hook },
  };
}

const findings = ({ events, signals, hypotheses, refused }) => ({
  events,
  refused,
  signals: signals.map(({ kind, subject, state }) => [kind, subject, state]),
  hypotheses: hypotheses.map(({ id, status, exposure }) => [id, status, exposure]),
});

async function expectSameAsAnalyze(path, reportOf) {
  const reports = (await debtwatch(['analyze', '--json', path])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const report of reports) {
    expect(
      findings(await reportOf(report.session, (live) => live.events >= report.events)),
    ).toEqual(findings(report));
  }
  return reports;
}

test('every format, replayed twice into one tenant, gives what analyze gives', async () => {
  const { client, reportOf } = await pipeline();
  const folder = folderOf(transcriptFiles);
  expect(await debtwatch(['replay', folder], client)).toMatchObject({
    code: 0,
    stderr: '',
    stdout: expect.stringMatching(/from 8 files/),
  });
  writeFileSync(join(folder, 'a-broken.json'), '{"steps": [');
  const again = await debtwatch(['replay', folder], client);
  expect(again).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/a-broken.json: line 1/),
    stdout: expect.stringMatching(/from 8 files/),
  });
  expect(await expectSameAsAnalyze(folder, reportOf)).toHaveLength(8);
});

test("a tenant keeps a file's sources, and a token says that it does not", async () => {
  const { env, client, reportOf } = await pipeline();
  const selfCheck = { ...events[3], id: 'v', type: 'progress.verified', evidence: 'e2' };
  const path = join(folderOf({ 'own.jsonl': lines([...events, selfCheck]) }), 'own.jsonl');
  expect((await debtwatch(['replay', path, '--tenant', 'acme'], env)).code).toBe(0);
  expect((await reportOf('own', (report) => report.events === 6)).refused).toMatchObject([
    { event: 'v' },
  ]);
  expect((await debtwatch(['replay', path], client)).stderr).toMatch(
    /own.jsonl: its "agent" events become "hook" events/,
  );
});

test("a file larger than a request and faster than the tenant's rate arrives whole", async () => {
  const { client, reportOf } = await pipeline({ DEBTWATCH_TENANT_EVENTS_PER_SECOND: '4000' });
  const many = Array.from({ length: limits.requestEvents + 100 }, (_, n) => ({
    ...events[2],
    id: `e${n}`,
    type: 'evidence.recorded',
    content: n < 40 ? '证 '.repeat(60_000) : 'ok',
  }));
  expect(
    (await debtwatch(['replay', folderOf({ 'big.json': JSON.stringify(many, null, 1) })], client))
      .code,
  ).toBe(0);
  expect((await reportOf('own', (report) => report.events >= many.length)).events).toBe(
    many.length,
  );
});

test('a wrong token, address or state file is named at once', async () => {
  const { client, reader } = await pipeline();
  const folder = folderOf({ ...transcriptFiles, state: '{"version":2,"files":{}}' });
  for (const [flags, cause] of [
    [['--token', 'guess'], /answered 401/],
    [['--token', reader], /reader token cannot send/],
    [['--url', `http://127.0.0.1:${await freePort()}`], /cannot reach/],
    [['--follow', '--state', join(folder, 'state')], /newer Debtwatch/],
  ]) {
    expect(await debtwatch(['replay', folder, ...flags], client)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(cause),
    });
  }
});

test('a follower outlasts restarts of both ends, and only a live silence raises an incident', async () => {
  const { env, server, client, reportOf } = await pipeline();
  const opening = [claude.user('Hello'), claude.says('Hi.', 'end_turn')];
  const run = now(
    claude.file(
      ...opening,
      claude.user('Thanks'),
      claude.says('Welcome.', 'end_turn'),
      claude.user('Rotate the keys'),
    ),
  );
  const old = claude.file(claude.user('Anyone there?', { sessionId: 'old' }));
  const folder = folderOf({
    'runs/old.jsonl': lines(old),
    'runs/live.jsonl': lines(run.slice(0, 2)),
    'rules.yaml': 'default: {thresholds: {unansweredMinutes: 0.03}}',
  });
  expect((await debtwatch(['rules', 'apply', join(folder, 'rules.yaml')], env)).code).toBe(0);

  const state = join(folder, 'state');
  const follower = await spawnDebtwatch(
    ['replay', '--follow', join(folder, 'runs'), '--state', state],
    client,
  );
  await until(() => readFileSync(state, 'utf8'));
  await server.stop();
  appendFileSync(join(folder, 'runs/live.jsonl'), lines(run.slice(2, 4)));
  await until(() => /trying again/.test(follower.output));
  await server.start();
  await reportOf('cc', (report) => report.events === 7);
  expect(await follower.stop()).toBe(0);

  appendFileSync(join(folder, 'runs/live.jsonl'), lines(run.slice(4)));
  await follower.start();
  const { signals } = await reportOf('cc', (report) =>
    report.signals.some(({ state }) => state === 'open'),
  );
  expect(signals.filter(({ state }) => state === 'open')).toMatchObject([
    { kind: 'silence.unanswered', subject: 'u4.1' },
  ]);
  expect((await reportOf('old', (report) => report.events === 2)).signals).toEqual([]);
});
