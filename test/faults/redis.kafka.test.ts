import { describe, expect, test, vi } from 'vitest';
import {
  api,
  canStartServers,
  kafkaEnv,
  serve,
  startRedis,
  startRedisCluster,
  until,
} from '../servers/index.ts';
import { caughtUp, metric, open, pipeline } from './fleet.ts';

vi.setConfig({ testTimeout: 480_000 });

const prefix = 'debtwatch:';
const revisionKey = `${prefix}{projector.0}`;

/** A pipeline on a cluster with one partition, and the node and the slot that hold it. */
async function onCluster(options) {
  const cluster = await startRedisCluster(options);
  const env = kafkaEnv({ ...cluster.env, DEBTWATCH_KEY_PREFIX: prefix, DEBTWATCH_PARTITIONS: '1' });
  const running = await pipeline(env, 12);
  await running.send();
  await caughtUp(running.runtime);
  const holds = await Promise.all(cluster.nodes.map((node) => node.cli('keys', revisionKey)));
  const home = cluster.nodes[holds.findIndex(Boolean)];
  return { ...running, cluster, home, slot: await home.cli('cluster', 'keyslot', revisionKey) };
}

/** Goes on sending until the work is done. Two rounds are kept for afterwards. */
async function underLoad({ send, left }, work) {
  let done = false;
  const working = work().finally(() => {
    done = true;
  });
  while (!done && left() > 2) await send();
  await working;
}

describe.skipIf(!(await canStartServers()))('Redis', () => {
  test('fails over under load to a replica that lacks the last writes, and nothing is lost or folded twice', async () => {
    const running = await onCluster({ nodeTimeoutMs: 2000 });
    const { cluster, home, runtime, send, finish } = running;
    const replica = await cluster.addReplica(home);
    const offsetOn = async (node) =>
      Number(
        (await node.cli('-c', 'hget', `${revisionKey}:position`, 'offset')).split('\n').at(-1),
      );

    // The replica cannot log in again, so it misses what follows.
    await replica.cli('config', 'set', 'masterauth', 'wrong');
    await replica.cli('config', 'set', 'masteruser', 'nobody');
    await home.cli('client', 'kill', 'type', 'replica');
    const replicated = await offsetOn(home);
    await send();
    await caughtUp(runtime);
    expect(await offsetOn(home)).toBeGreaterThan(replicated);
    await underLoad(running, async () => {
      await home.kill();
      await until(async () => (await replica.cli('role')).startsWith('master'));
    });
    await finish();
    expect(await metric('consumer_failures_total', running.projector)).toBeGreaterThan(0);
  });

  test("moves a partition's slot under load, and no commit or read sees half of it", async () => {
    const running = await onCluster();
    const { cluster, home, slot, runtime, projector, send, finish } = running;
    const target = cluster.nodes.find((node) => node !== home);
    const [homeId, targetId] = await Promise.all(
      [home, target].map((it) => it.cli('cluster', 'myid')),
    );
    const keysLeft = async () =>
      (await home.cli('cluster', 'getkeysinslot', slot, '10000')).split('\n').filter(Boolean);
    const migrate = (keys) =>
      home.cli('migrate', '127.0.0.1', target.port, '', '0', '10000', 'keys', ...keys);
    await target.cli('cluster', 'setslot', slot, 'importing', homeId);
    await home.cli('cluster', 'setslot', slot, 'migrating', targetId);

    // The sessions go first and the revision last, which is the order in which a script would miss them.
    const sessions = (await keysLeft()).filter((key) => key.includes(':s:'));
    expect(await migrate(sessions)).toBe('OK');
    const name = sessions[0].slice(`${revisionKey}:`.length);
    expect((await runtime.store.shard('projector.0').maps([name]))[0].size).toBeGreaterThan(0);
    await send();
    await until(async () => (await metric('consumer_failures_total', projector)) > 0);
    await underLoad(running, async () => {
      for (let keys = await keysLeft(); keys.length > 0; keys = await keysLeft())
        await migrate(keys.slice(0, 5));
      for (const node of new Set([target, ...cluster.nodes]))
        await node.cli('cluster', 'setslot', slot, 'node', targetId);
    });
    await finish();
    expect(await keysLeft()).toEqual([]);
  });

  test('loses its last writes, and a revoked token stays revoked, a new one works, and a retired key stays retired', async () => {
    const redis = await startRedis({ forgetful: true });
    const env = kafkaEnv(redis.env);
    const { log, tokens, keys, directory } = await open(env);
    const grant = { tenant: 'acme', role: 'reader', name: 'dashboard' };
    const leaked = await tokens.create(grant);
    const key = await keys.create('probe', { tenant: 'acme', source: 'observer' });
    const gateway = await serve(['gateway'], env);
    const statusOf = async (token) => (await api(gateway.url, token).get('/v1/whoami')).status;
    expect(await statusOf(leaked)).toBe(200);
    await redis.cli('save');

    await tokens.revoke((await tokens.list())[0].id);
    await keys.retire(key.id);
    const fresh = await tokens.create(grant);
    const ends = JSON.stringify((await log.bounds('directory')).map(({ end }) => end));
    await until(
      async () =>
        (await redis.cli('hget', `${env.DEBTWATCH_KEY_PREFIX}{directory}:mirror`, 'reached')) ===
        ends,
    );
    await until(async () => (await statusOf(leaked)) === 401);

    async function expectMended() {
      const first = await until(async () => {
        const status = await statusOf(leaked);
        return status !== 503 && status;
      });
      expect([first, await statusOf(fresh)]).toEqual([401, 200]);
      expect(await until(() => directory.get('key', key.id))).toHaveProperty('retiredMs');
    }
    await redis.restart();
    await expectMended();

    await gateway.stop();
    await redis.restart();
    await gateway.start();
    await expectMended();
  });
});
