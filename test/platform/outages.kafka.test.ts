import { beforeAll, describe, expect, test } from 'vitest';
import { Fatal } from '../../lib/platform/log/log.ts';
import {
  canStartServers,
  kafkaEnv,
  startKafka,
  startRedis,
  startRedisCluster,
  startRegistry,
  until,
} from '../servers/index.ts';
import { open, readAll, record, texts, witness } from './fixture.ts';
import { storeContract } from './store-contract.ts';

const native = await canStartServers();
const succeeds = (call) => until(async () => (await call()) ?? true, call.toString());

describe.skipIf(!native)('Kafka', () => {
  test('while the broker is dead or frozen appends fail, and afterwards producer, consumer and follower all go on', async () => {
    const kafka = await startKafka();
    const { log } = await open(kafkaEnv(kafka.env));
    const { seen, claimant } = witness();
    const followed = [];
    await log.consume('events', 'g', claimant);
    void (async () => {
      const follow = { signal: new AbortController().signal, fromStart: true };
      for await (const { records } of log.read('events', follow)) followed.push(...texts(records));
    })();
    const deliver = async (text) => {
      await succeeds(() => log.append('events', [record(text)]));
      await until(() => texts(seen.records).includes(text) && followed.includes(text));
    };
    const refused = async () => {
      const results = await Promise.allSettled([
        log.append('events', [record('x')]),
        log.append('events', [record('y')]),
        log.ping(),
      ]);
      expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'rejected']);
    };

    await deliver('before');
    await kafka.kill();
    await refused();
    await kafka.start();
    await deliver('restarted');
    kafka.signal('SIGSTOP');
    await refused();
    kafka.signal('SIGCONT');
    await deliver('thawed');
    await kafka.kill();
  }, 240_000);

  test('on two brokers, nothing acknowledged is lost or reordered when one leaves', async () => {
    const first = await startKafka();
    // The group's offsets are not replicated, so they are made while there is only the broker that stays.
    await (await open(kafkaEnv(first.env))).log.committed('events', 'g');
    const second = await startKafka({ join: { first, nodeId: 2 } });
    const { log } = await open(
      kafkaEnv({
        DEBTWATCH_KAFKA_BROKERS: `${second.brokers},${first.brokers}`,
        DEBTWATCH_REPLICATION: '2',
      }),
    );
    const { seen, claimant } = witness();
    const sent = [];
    const send = async () => {
      const round = [0, 1, 2, 3].map((partition) =>
        record(`${partition}/${sent.length}`, partition),
      );
      await succeeds(() => log.append('events', round));
      sent.push(...texts(round));
    };
    await log.consume('events', 'g', claimant);
    await send();
    await until(() => seen.records.length >= 4);
    let stopped = false;
    void second.stop().then(() => {
      stopped = true;
    });
    while (!stopped) await send();
    await send();
    const inOrder = (all) => [...new Set(all)].sort((a, b) => a[0] - b[0]);
    await until(() => new Set(texts(seen.records)).size === sent.length);
    expect(inOrder(texts(seen.records))).toEqual(inOrder(sent));
    expect(inOrder(texts(await readAll(log)))).toEqual(inOrder(sent));
    await first.kill();
  }, 240_000);
});

describe.skipIf(!native)('Redis', () => {
  test('calls fail while it is dead or frozen, and work when it is back', async () => {
    const redis = await startRedis();
    const { store } = await open(kafkaEnv(redis.env));
    const shard = store.shard('p-0');
    await shard.claim('r1');
    await redis.kill();
    await expect(shard.commit('r1', 'r2', [['push', 'list', 'lost']])).rejects.toThrow();
    await expect(store.ping()).rejects.toThrow('Redis cannot be reached');
    await redis.start();
    expect(await succeeds(() => shard.commit('r1', 'r3', [['push', 'list', 'kept']]))).toBe(true);
    redis.signal('SIGSTOP');
    await expect(store.ping()).rejects.toThrow();
    redis.signal('SIGCONT');
    expect(await succeeds(() => shard.slice('list', 0, 9))).toEqual(['kept']);
  });

  test('one that may evict keys is refused', async () => {
    const redis = await startRedis({ args: ['--maxmemory-policy', 'allkeys-lru'] });
    await expect(open(kafkaEnv(redis.env))).rejects.toThrow(
      'Redis has maxmemory-policy allkeys-lru, and Debtwatch needs noeviction',
    );
  });

  test('one that evicts only keys that expire is accepted, since no key does', async () => {
    const redis = await startRedis({ args: ['--maxmemory-policy', 'volatile-lru'] });
    const shard = (await open(kafkaEnv(redis.env))).store.shard('s');
    await shard.claim('first');
    await shard.commit('first', 'second', [['set', 'map', 'field', 'value']]);
    expect(await redis.cli('info', 'keyspace')).toContain('keys=2,expires=0');
  });

  test('over TLS it needs the right certificate and password', async () => {
    const { env } = await startRedis({ secure: true });
    await (await open(kafkaEnv(env))).store.ping();
    await expect(open(kafkaEnv({ ...env, DEBTWATCH_REDIS_PASSWORD: 'wrong' }))).rejects.toThrow(
      /Cannot reach Redis.*WRONGPASS/,
    );
    await expect(open(kafkaEnv({ ...env, DEBTWATCH_REDIS_CA_FILE: undefined }))).rejects.toThrow(
      /self.signed/,
    );
  });

  test('the ACL in the manual is enough', async () => {
    const redis = await startRedis();
    await redis.cli(
      'acl',
      'setuser',
      'dw',
      'on',
      '>p@ss',
      '~debtwatch:*',
      '+@read',
      '+@write',
      '+@connection',
      '+eval',
      '+info',
    );
    const url = redis.url.replace('//', '//dw:p%40ss@');
    const shard = (
      await open(kafkaEnv({ DEBTWATCH_REDIS_URL: url, DEBTWATCH_KEY_PREFIX: undefined }))
    ).store.shard('p-0');
    await shard.claim('r1');
    expect(await shard.commit('r1', 'r2', [['set', 'map', 'f', 'v']])).toBe(true);
    expect(await redis.cli('hget', 'debtwatch:{p-0}:map', 'f')).toBe('v');
    await shard.clear();
    expect(await redis.cli('dbsize')).toBe('0');
  });
});

describe.skipIf(!native)('a Redis Cluster', () => {
  let cluster = null;
  beforeAll(async () => {
    cluster = await startRedisCluster();
  });

  storeContract(() => kafkaEnv(cluster.env));

  test('is refused unless the settings call it one', async () => {
    await expect(open(kafkaEnv(cluster.nodes[0].env))).rejects.toThrow(
      'Set DEBTWATCH_REDIS_CLUSTER=true',
    );
  });

  test('fails for the shards of a dead node, and serves them again when it is back', async () => {
    const { store } = await open(kafkaEnv(cluster.env));
    const shards = Array.from({ length: 12 }, (_, index) => store.shard(`p-${index}`));
    await Promise.all(shards.map((shard) => shard.claim('r1')));
    const commitAll = () =>
      Promise.all(shards.map((shard) => shard.commit('r1', 'r2', [['push', 'list', 'once']])));
    await cluster.nodes[1].kill();
    await expect(commitAll()).rejects.toThrow();
    await cluster.nodes[1].start();
    await succeeds(commitAll);
    expect(await Promise.all(shards.map((shard) => shard.slice('list', 0, 9)))).toEqual(
      shards.map(() => ['once']),
    );
  });
});

test.skipIf(!native)(
  'a registry that is down rejects, where an unknown id does not, and it serves again when it is back',
  async () => {
    const server = await startRegistry();
    const { registry } = await open(kafkaEnv(server.env));
    const schema = { type: 'record', name: 'A', fields: [] };
    const id = await registry.register('events', schema);
    await server.stop();
    const error = await registry.schema(id).catch((thrown) => thrown);
    expect([error.message, error instanceof Fatal]).toEqual([
      expect.stringContaining('Cannot reach the schema registry'),
      false,
    ]);
    await server.start();
    expect(await registry.schema(id)).toEqual(schema);
  },
);
