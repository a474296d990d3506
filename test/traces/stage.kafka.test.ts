import { expect, onTestFinished, test } from 'vitest';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { limits } from '../../services/traces/limits.ts';
import { brief } from '../formats/files.ts';
import { api, kafkaEnv, openRuntime, serve, until } from '../servers/index.ts';
import { keptStory, keptTurn, request, tool, traceId, unkeptTurn } from './spans.ts';

async function pipeline(settings = {}) {
  const env = kafkaEnv({ DEBTWATCH_TRACE_GRACE_MS: '300', DEBTWATCH_PARTITIONS: '2', ...settings });
  const runtime = await openRuntime(env);
  const token = await runtime.tokens.create({ tenant: 'acme', role: 'hook', name: 'fleet' });
  const servers = [];
  onTestFinished(() => Promise.all([runtime.close(), ...servers.map((server) => server.kill())]));
  const start = async (service) => servers[servers.push(await serve([service], env)) - 1];
  const [, gateway] = await Promise.all([start('projector'), start('gateway')]);
  const shards = [0, 1].map((partition) => runtime.store.shard(shardName('traces', partition)));
  return {
    runtime,
    gateway,
    start,
    shards,
    staged: async () =>
      (await Promise.all(shards.map((shard) => shard.count('wakes')))).reduce((a, b) => a + b),
    on: ({ url }) => ({
      ...api(url, token),
      async export(trace, ...spans) {
        const reply = await api(url, token).post('/v1/traces', request(trace, spans), {
          'content-type': 'application/json',
        });
        expect(reply.status).toBe(200);
      },
      async story(session, length) {
        await api(url, token).report(session, ({ events }) => events > length);
        return brief(
          (await api(url, token).get(`/v1/sessions/${session}/timeline`)).body.timeline.map(
            ({ event }) => event,
          ),
        );
      },
    }),
  };
}

test('spans sent to several replicas come out once and in order, though every replica that took one is killed', async () => {
  const { gateway, start, on } = await pipeline();
  const second = await start('gateway');
  const { announce, restart, report, root } = keptTurn('s');
  await on(gateway).export('t', restart);
  await on(second).export('t', report, announce);
  await on(gateway).export('t', restart);
  await Promise.all([gateway.kill(), second.kill()]);
  const third = await start('gateway');
  await on(third).export('t', root);
  await third.kill();
  const last = on(await start('gateway'));
  expect(await last.story('s', 6)).toEqual(keptStory);
  expect((await last.report('s')).signals).toEqual([]);
});

test('a lost Store loses no acknowledged span, and publishes nothing again', async () => {
  const { runtime, gateway, on, shards } = await pipeline();
  const { announce, restart, report, root } = keptTurn('s');
  await on(gateway).export('earlier', ...unkeptTurn('earlier'));
  await on(gateway).report('earlier');
  await on(gateway).export('t', announce, restart, report);
  const ends = async (topic) => (await runtime.log.bounds(topic)).map(({ end }) => end);
  await until(
    async () =>
      `${(await runtime.log.committed('traces', 'traces')).map((at) => at ?? 0)}` ===
      `${await ends('traces')}`,
  );
  await gateway.stop();
  for (const shard of shards) await shard.clear();
  await gateway.start();
  await on(gateway).export('t', root);
  expect(await on(gateway).story('s', 6)).toEqual(keptStory);
  let published = 0;
  for await (const { records } of runtime.log.read('events'))
    published += records.filter(({ key }) => `${key}` === 'acme/earlier').length;
  expect(published).toBe(4);
});

test('a rootless trace is published without findings, and then leaves the Store', async () => {
  const { gateway, on, staged } = await pipeline({ DEBTWATCH_TRACE_IDLE_MS: '1000' });
  await on(gateway).export('t', keptTurn().announce);
  expect(await on(gateway).story(traceId('t'), 4)).toEqual([
    'events.dropped',
    keptStory[0],
    keptStory[1],
    'turn.ended cut',
  ]);
  expect((await on(gateway).report(traceId('t'))).signals).toEqual([]);
  await until(async () => (await staged()) === 0);
});

test('spans that come after their trace was published join its session, and no promise looked unkept meanwhile', async () => {
  const { gateway, on } = await pipeline();
  const { announce, restart, report, root } = keptTurn('s');
  await on(gateway).export('t', announce, root);
  await on(gateway).story('s', 4);
  await on(gateway).export('t', restart, report);
  expect((await on(gateway).story('s', 10)).slice(4)).toEqual([
    'events.dropped',
    ...keptStory.slice(2),
  ]);
  expect((await on(gateway).report('s')).signals).toEqual([]);
});

test('a trace that outgrows its bound is published in parts, with every action', async () => {
  const { gateway, on } = await pipeline();
  const count = Math.ceil(limits.traceBytes / 60_000);
  const spans = Array.from({ length: count }, (_, n) =>
    tool(`root/t${n}`, [n, n + 1], `c${n}`, 'cat log', 'line\n'.repeat(12_000)),
  );
  await on(gateway).export('t', ...spans);
  await on(gateway).report(traceId('t'));
  await on(gateway).export('t', keptTurn().root);
  const { signals } = await on(gateway).report(traceId('t'), ({ events }) => events >= 2 * count);
  expect(signals).toEqual([]);
});
