import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { restoreMemories } from '../../services/memory/restore.ts';
import { readAll } from '../platform/fixture.ts';
import { debtwatch, kafkaEnv, openRuntime, serve, until } from '../servers/index.ts';
import { tenantAt } from './office.ts';

async function start(overrides = {}) {
  const env = kafkaEnv(overrides);
  await debtwatch(['setup'], env);
  const runtime = await openRuntime(env);
  onTestFinished(() => runtime.close());
  const server = await serve(['gateway', 'projector', 'memory'], env);
  return { env, runtime, server, t: await tenantAt(runtime, server.url, 'acme') };
}

/** All the text that an installation has in Redis, outboxes aside. */
async function dump(env) {
  const redis = new Redis(env.DEBTWATCH_REDIS_URL);
  onTestFinished(() => redis.disconnect());
  const read = {
    hash: (key) => redis.hgetall(key),
    list: (key) => redis.lrange(key, 0, -1),
    zset: (key) => redis.zrange(key, 0, -1),
  };
  // The trace stage keeps a deleted session's id for a while, to turn its late spans away.
  const names = (await redis.keys(`*${env.DEBTWATCH_KEY_PREFIX}*`)).filter(
    (key) => !/\{traces\.\d+\}:(?:deleted|wakes)$/.test(key),
  );
  return JSON.stringify(
    await Promise.all(names.map(async (key) => [key, await read[await redis.type(key)]?.(key)])),
  );
}

test('contradicting a memory retracts what other sessions derived from it, and acting on that raises debt.persistence', async () => {
  const { env, runtime, t } = await start();
  const first = await t.learn('A', 'Orders are stored in Postgres');
  await t.recall('B', first);
  const second = await t.learn('B', 'pg_dump backs up the orders', [first.recall]);
  await t.recall('C', second);
  const radius = (verdict) => ({
    sessions: [
      { session: 'B', memory: first.id },
      { session: 'C', memory: second.id },
    ],
    memories: [{ id: second.id, verdict, from: first.id }],
  });
  expect(
    await t.memory(first.id, ({ blastRadius }) => blastRadius.sessions.length === 2),
  ).toMatchObject({
    ...{
      session: 'A',
      hypothesis: first.hypothesis,
      verifier: 'the observer',
      evidence: { excerpt: 'probe of A passed' },
    },
    blastRadius: radius('admitted'),
  });

  // A second replica answers for the tenant, whichever of the two owns it.
  const replica = await tenantAt(runtime, (await serve(['gateway', 'memory'], env)).url, 'acme');
  expect(await replica.remember('E', first.text)).toMatchObject({
    id: first.id,
    verdict: 'admitted',
  });
  const { id } = await t.remember('E', 'Both replicas are asked to decide this');
  const decisions = await Promise.all([t, replica].map((at) => at.decide(id, 'approve')));
  expect(decisions.map(({ status }) => status).sort()).toEqual([200, 409]);
  await t.recall('D', first);
  await t.contradict(t.hook, 'D', first.recall, 'mysql: 12 orders');
  await t.verdict(second.id, 'retracted');
  expect(await replica.search({ q: 'orders' })).toEqual([]);
  expect((await t.memory(first.id)).blastRadius.memories).toMatchObject(
    radius('retracted').memories,
  );
  await t.agent.report('B', ({ memories }) => memories[0].verdict === 'retracted');

  await t.agent.report('C', ({ hypotheses }) => hypotheses[0].status === 'contradicted');
  await t.agent.send('C', {
    type: 'action.started',
    action: 'a',
    tool: 'bash',
    input: 'pg_dump',
    dependsOn: [second.recall],
  });
  expect((await t.agent.report('C', ({ signals }) => signals.length > 0)).signals).toMatchObject([
    {
      kind: 'debt.persistence',
      subject: second.recall,
      evidence: [{ excerpt: 'mysql: 12 orders', by: 'the hook' }],
    },
  ]);

  const codec = new Codec(runtime.registry, 'memory');
  const records = await readAll(runtime.log, 'memory');
  await codec.prepare(records);
  const verdicts = records
    .map(({ value }) => codec.decodePlain(value))
    .filter(({ type }) => type === 'verdict');
  const ofBoth = verdicts.filter((verdict) => verdict.id !== id);
  expect(new Set(ofBoth.map(({ text, verdict }) => `${verdict}: ${text}`))).toEqual(
    new Set(
      ['admitted', 'retracted'].flatMap((verdict) =>
        [first, second].map(({ text }) => `${verdict}: ${text}`),
      ),
    ),
  );
});

test('after its session is gone, a held memory can be approved and the evidence of an admitted one can be read', async () => {
  const { t } = await start({ DEBTWATCH_SESSION_IDLE_MS: '10000', DEBTWATCH_AUDIT_MS: '11000' });
  const fact = await t.learn('A', 'Logs rotate weekly');
  const { id } = await t.remember('A', 'Tickets close after a month');
  await until(async () => (await t.human.get('/v1/sessions/A')).status === 404);
  expect(await t.queue()).toEqual([id]);
  await t.decide(id, 'approve', { reason: 'it is in the handbook' });
  expect(await t.search({ q: 'tickets' })).toEqual(['Tickets close after a month']);
  expect(await t.memory(id)).toMatchObject({
    verifier: 'the human',
    reason: 'the human approved it: it is in the handbook',
  });
  const { evidence } = await t.memory(fact.id);
  expect((await t.human.get(`/v1/evidence/${evidence.hash}`)).body).toMatchObject({
    content: 'probe of A passed',
    by: 'the observer',
  });
});

test('the directory alone brings memories back, and old records then undo no deletion, decision or retraction', async () => {
  const { env, runtime, server, t } = await start();
  const learnt = [];
  for (const name of ['kept', 'deleted', 'erased', 'retracted', 'restored'])
    learnt.push(await t.learn(name, `This one is ${name}`));
  const [, deleted, erased, retracted, restored] = learnt;
  for (const { id } of [deleted, erased])
    await t.recall('B', { id, text: 'Something that B remembers' });
  for (const memory of [retracted, restored]) await t.recall('B', memory);
  for (const { id, recall } of [retracted, restored]) {
    await t.contradict(t.observer, 'B', recall);
    await t.verdict(id, 'retracted');
  }
  await t.decide(restored.id, 'restore');
  const held = [];
  for (const decision of ['approve', 'reject', 'wait'])
    held.push(await t.remember('C', `Please ${decision}`));
  await t.decide(held[0].id, 'approve');
  await t.decide(held[1].id, 'reject');
  await t.decide(held[1].id, 'restore');
  await t.human.call('DELETE', `/v1/memories/${deleted.id}`);
  await t.human.call('DELETE', '/v1/sessions/erased');
  await until(async () => (await t.human.get(`/v1/memories/${erased.id}`)).status === 404);

  const paths = ['', '/review', '/audit', ...[...learnt, ...held].map(({ id }) => `/${id}`)];
  const everything = () =>
    Promise.all(paths.map(async (path) => (await t.human.get(`/v1/memories${path}`)).body));
  const before = await everything();
  await server.stop();
  const old = await readAll(runtime.log, 'memory');
  for (const shard of await new MemoryShards(runtime).shards()) await shard.clear();
  expect(await restoreMemories(runtime)).toBe(6);
  await server.start();
  expect(await everything()).toEqual(before);

  await runtime.log.append(
    'memory',
    old.map(({ value, headers }) => ({ key: 'acme', value, headers })),
  );
  await t.settled('C');
  expect(await everything()).toEqual(before);
  const stored = await dump(env);
  expect(stored).toContain('This one is kept');
  expect(stored).not.toContain('erased');
});
