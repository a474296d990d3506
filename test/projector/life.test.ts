import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { keys } from '../../lib/state/sessions/layout.ts';
import { leaning } from '../faults/installation.ts';
import {
  api,
  debtwatch,
  embeddedEnv,
  openRuntime,
  serve,
  spawnDebtwatch,
  tempDir,
  until,
} from '../servers/index.ts';

async function start(overrides = {}) {
  const env = embeddedEnv(overrides);
  const server = await serve(['gateway', 'projector'], env);
  const runtime = await openRuntime(env);
  onTestFinished(() => Promise.all([runtime.close(), server.stop()]));
  const human = api(
    server.url,
    await runtime.tokens.create({ tenant: 'acme', role: 'human', name: 'on-call' }),
  );
  const metric = async (name) => {
    const text = await (await fetch(`${server.url}/metrics`)).text();
    return [...text.matchAll(new RegExp(`^debtwatch_${name}(?:\\{.*\\})? (.*)$`, 'gm'))].reduce(
      (sum, [, value]) => sum + Number(value),
      0,
    );
  };
  const apply = async (rules) => {
    const file = join(tempDir(), 'rules.yaml');
    writeFileSync(file, rules);
    return debtwatch(['rules', 'apply', file], env);
  };
  return { env, server, runtime, human, metric, apply };
}

const refuted = [
  { type: 'hypothesis.declared', hypothesis: 'h', statement: 'The lock is free' },
  { id: 'probe', type: 'evidence.recorded', content: 'held by job 7' },
  { type: 'hypothesis.contradicted', hypothesis: 'h', evidence: 'probe' },
];

test('reports, gauges and timers survive a restart, and a clean stop exits with 0', async () => {
  const { server, human, metric, apply } = await start();
  await apply('default: { thresholds: { unansweredMinutes: 0.1 } }');
  await human.send('s', ...refuted, ...leaning(3));
  await human.send('mute', { type: 'user.message', text: 'Please restart the worker.' });
  const before = await human.report('s');
  await human.report('mute');
  expect(await server.stop()).toBe(0);
  await server.start();
  expect(await human.report('s')).toEqual(before);
  expect([
    await metric('debt_persistence'),
    await metric('doubt'),
    await metric('sessions'),
  ]).toEqual([3, 4, 2]);
  await human.report('mute', ({ signals }) =>
    signals.some(({ kind }) => kind === 'silence.unanswered'),
  );
});

test('new rules take effect from their place in the log, and tail shows the signal', async () => {
  const { env, human, apply } = await start();
  await human.send('before', ...leaning(2));
  expect(await apply('default: { thresholds: { exposure: none } }')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('thresholds.exposure'),
  });
  const [, version] = /version (\S+)\./.exec(
    (await apply('default: { thresholds: { exposure: 2 } }')).stdout,
  );
  await human.send('after', ...leaning(2));
  expect((await human.report('after')).signals).toMatchObject([
    { kind: 'debt.exposure', rules: version },
  ]);
  expect((await human.report('before')).signals).toEqual([]);
  expect((await debtwatch(['rules', 'show'], env)).stdout).toContain('exposure: 2');
  const tail = await spawnDebtwatch(['tail', '--from-start', '--kind', 'debt'], env);
  await until(() => /opened +debt\.exposure +acme\/after/.test(tail.output));
  expect(await tail.stop()).toBe(0);
});

test('an idle session expires: a quiet one goes, and one with an incident stays readable, lapsed and out of the gauges', async () => {
  const { human, metric } = await start({ DEBTWATCH_SESSION_IDLE_MS: '1500' });
  await human.send('quiet', { type: 'session.started' });
  await human.send('indebted', ...refuted, ...leaning(1));
  const report = await human.report('indebted', ({ state }) => state === 'expired');
  expect(report.signals).toMatchObject([{ kind: 'debt.persistence', state: 'lapsed' }]);
  await until(async () => (await human.get('/v1/sessions/quiet')).status === 404);
  await until(
    async () =>
      (await metric('sessions')) +
        (await metric('incidents_open')) +
        (await metric('debt_exposure')) ===
      0,
  );
  expect((await human.get('/v1/sessions/indebted/timeline')).body.timeline).toHaveLength(4);
  expect((await human.get('/v1/incidents?state=open')).body.incidents).toEqual([]);

  await human.send('indebted', ...leaning(1));
  await human.report('indebted', ({ hypotheses }) => hypotheses[0].persistence === 2);
});

test.each([
  ['deleted on request', {}, (human) => human.call('DELETE', '/v1/sessions/s')],
  [
    'past its audit period',
    { DEBTWATCH_SESSION_IDLE_MS: '3000', DEBTWATCH_AUDIT_MS: '4000' },
    () => {},
  ],
])('a session %s leaves nothing in the Store', async (_, overrides, act) => {
  const { runtime, human, metric } = await start(overrides);
  await human.send('s', ...refuted, ...leaning(1));
  const [{ hash }] = (await human.report('s')).signals[0].evidence;
  await act(human);
  await until(async () => (await human.get('/v1/sessions/s')).status === 404);
  expect((await human.get(`/v1/evidence/${hash}`)).status).toBe(404);
  expect(await metric('sessions')).toBe(0);
  const rankings = [
    keys.wakes,
    keys.titles,
    ...['sessions', 'indebted', 'worst', 'incidents', 'open', 'inbox'].flatMap((name) => [
      keys.index(name, '*'),
      keys.index(name, 'acme'),
    ]),
  ];
  for (const shard of await runtime.sessions.shards()) {
    for (const key of rankings) expect(await shard.count(key), key).toBe(0);
    expect(await shard.slice(keys.tail('acme/s'), 0, 1)).toEqual([]);
  }
});

test('a record on which a rule throws becomes a dead letter and changes nothing', async () => {
  const { server, runtime, human, metric } = await start();
  await human.send('s', ...refuted);
  await human.report('s');
  await server.stop();
  for (const shard of await runtime.sessions.shards()) {
    const [row] = await shard.fields(keys.state('acme/s'), ['hypothesis:h']);
    if (row)
      await shard.write([
        [
          'set',
          keys.state('acme/s'),
          'hypothesis:h',
          JSON.stringify({ ...JSON.parse(row), actions: null }),
        ],
      ]);
  }
  await server.start();
  await human.send('s', { type: 'turn.waiting' }, ...leaning(1), { type: 'turn.waiting' });
  const report = await human.report('s', ({ events }) => events === 5);
  expect([report.hypotheses[0].exposure, report.signals]).toEqual([0, []]);
  await until(async () => (await metric('dead_letters_total')) === 1);
});

test('state in a newer format stops the projector, with a message that says so', async () => {
  const { env, server, runtime } = await start();
  await server.stop();
  await (await runtime.sessions.shards())[0].write([['set', 'position', 'format', '99']]);
  expect(await debtwatch(['serve', 'projector', '--port', '0'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('format 99, and this release reads up to'),
  });
});
