import { describe, expect, test, vi } from 'vitest';
import {
  canStartServers,
  debtwatch,
  kafkaEnv,
  startKafka,
  startRedis,
  startRedisCluster,
  startRegistry,
  until,
} from '../servers/index.ts';
import { caughtUp, eventsIn, metric, pipeline } from './fleet.ts';
import { stateOf } from './outcome.ts';

vi.setConfig({ testTimeout: 480_000 });

describe.skipIf(!(await canStartServers()))('nothing acknowledged is lost', () => {
  test('when the broker restarts, over TLS with SASL, and the gateway answers 503 while it is down', async () => {
    const [kafka, redis] = await Promise.all([
      startKafka({ secure: true }),
      startRedis({ secure: true }),
    ]);
    const { offer, send, finish } = await pipeline(kafkaEnv({ ...kafka.env, ...redis.env }));
    await send();
    await kafka.kill();
    expect(await Promise.all([offer(), offer(), offer()])).toEqual([503, 503, 503]);
    await kafka.start();
    await finish();
    await kafka.kill();
  });

  test('when the registry is down: known schemas go on, and a record with a new one waits', async () => {
    const registry = await startRegistry();
    const { runtime, projector, offer, send, finish } = await pipeline(kafkaEnv(registry.env));
    await send();
    await caughtUp(runtime);
    await registry.kill();
    expect(await offer()).toBe(202);
    await caughtUp(runtime);

    await runtime.log.append('events', [
      { key: 'acme/s0', value: Buffer.from([0, 0, 0, 9, 9, 0]) },
    ]);
    await send();
    await until(async () => (await metric('consumer_failures_total', projector)) > 0);
    expect(await metric('dead_letters_total', projector)).toBe(0);
    await registry.start();
    await finish();
    expect(await metric('dead_letters_total', projector)).toBe(1);
    await registry.kill();
  });

  test('when Redis restarts, also without its last writes and with nothing new to fold', async () => {
    const redis = await startRedis({ forgetful: true });
    const { runtime, send, finish } = await pipeline(kafkaEnv(redis.env));
    await send();
    await caughtUp(runtime);
    await redis.cli('save');
    await send();
    await redis.restart();
    const state = await finish();

    await redis.restart();
    await expect
      .poll(async () => eventsIn(await stateOf(runtime)), { timeout: 60_000 })
      .toBe(eventsIn(state));
    await finish();
  });

  test('on a three-node Redis Cluster, when a node restarts and when one is wiped', async () => {
    const cluster = await startRedisCluster();
    const env = kafkaEnv({
      ...cluster.env,
      DEBTWATCH_KEY_PREFIX: 'debtwatch:',
      DEBTWATCH_PARTITIONS: '8',
    });
    const { runtime, gateway, projector, send, finish } = await pipeline(env);
    await send();
    await send();
    await cluster.nodes[1].restart();
    await finish();
    for (const node of cluster.nodes) expect(await node.cli('keys', '*:s:acme/*')).not.toBe('');

    await Promise.all([gateway.stop(), projector.stop()]);
    const state = await stateOf(runtime);
    for (const node of cluster.nodes)
      if (await node.cli('keys', '*{directory}*')) await node.cli('flushall');
    expect(await debtwatch(['serve', 'projector', '--port', '0'], env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('debtwatch rebuild'),
    });
    expect(await debtwatch(['rebuild'], env)).toMatchObject({ code: 0 });
    expect(await stateOf(runtime)).toEqual(state);
  });
});
