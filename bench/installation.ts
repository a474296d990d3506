import { randomBytes } from 'node:crypto';
import { Redis } from 'ioredis';
import type { Event } from '../lib/events/events.ts';
import { topics } from '../lib/platform/log/log.ts';
import { createLogger } from '../lib/platform/logger.ts';
import { openPlatform } from '../lib/platform/open.ts';
import { readSettings } from '../lib/platform/settings.ts';
import { runtimeOf } from '../lib/state/runtime.ts';
import { kafkaClient } from '../test/servers/kafka.ts';
import { type SharedServers, sharedServers } from '../test/servers/shared.ts';
import { until } from '../test/servers/wait.ts';
import { Child, type Env } from './child.ts';
import { take } from './fleet.ts';

export const tenant = 'bench';

let starting: Promise<SharedServers | undefined> | undefined;

/** Fresh topics and keys, on servers that start when they are first needed. */
async function open(partitions: number) {
  starting ??= sharedServers();
  const servers = await starting;
  if (!servers)
    throw new Error(
      'Kafka, Redis and a schema registry could not be started. docs/testing.md says where they come from.',
    );
  const prefix = `bench${randomBytes(4).toString('hex')}.`;
  const env: Env = {
    ...Object.fromEntries(
      Object.entries(servers).map(([name, value]) => [`DEBTWATCH_${name}`, value]),
    ),
    DEBTWATCH_TOPIC_PREFIX: prefix,
    DEBTWATCH_GROUP_PREFIX: prefix,
    DEBTWATCH_KEY_PREFIX: prefix,
    DEBTWATCH_PARTITIONS: `${partitions}`,
    DEBTWATCH_PROJECTOR_THREADS: '1',
    DEBTWATCH_TENANT_EVENTS_PER_SECOND: '100000000',
    DEBTWATCH_LOG_LEVEL: 'warn',
  };
  await new Child('debtwatch', ['setup'], env).ended;
  const runtime = runtimeOf(await openPlatform(readSettings(env), createLogger('warn')));
  const redis = new Redis(servers.REDIS_URL);
  const keys = (pattern: string): AsyncIterable<string[]> =>
    redis.scanStream({ match: prefix + pattern, count: 5000 });
  let recordBytes = 0;
  let records = 0;

  return {
    env,
    runtime,
    partitions,
    meanRecordBytes: () => recordBytes / records,

    /** Puts events on the log as the gateway would: redacted and signed. */
    async fill(events: Iterator<Event>, count: number) {
      for (let left = count; left > 0; left -= 2000) {
        const batch = await runtime.publisher.records(
          tenant,
          take(events, Math.min(left, 2000)),
          'hooks',
        );
        for (const { key, value, headers } of batch)
          recordBytes += key.length + (value?.length ?? 0) + JSON.stringify(headers).length;
        records += batch.length;
        await runtime.log.append('events', batch);
      }
    },

    /** Resolves once a projector has folded all that is on the log. */
    async folded() {
      const [shards, bounds] = await Promise.all([
        runtime.sessions.shards(),
        runtime.log.bounds('events'),
      ]);
      for (const [partition, shard] of shards.entries()) {
        const offset = async () => Number((await shard.fields('position', ['offset']))[0] ?? 0);
        await until(
          async () => (await offset()) >= (bounds[partition]?.end ?? 0),
          'the projector',
          300_000,
        );
      }
    },

    /** What Redis says that the keys take. */
    async redisBytes(pattern: string) {
      let bytes = 0;
      for await (const page of keys(pattern)) {
        for (const size of await Promise.all(
          page.map((key) => redis.memory('USAGE', key, 'SAMPLES', 0)),
        ))
          bytes += size ?? 0;
      }
      return bytes;
    },

    /** Processor time that Redis has used so far. */
    redisCpuMs: async () =>
      [...(await redis.info('cpu')).matchAll(/^used_cpu_(?:sys|user):([\d.]+)/gm)].reduce(
        (ms, [, seconds]) => ms + 1000 * Number(seconds),
        0,
      ),

    async close() {
      await runtime.close();
      for await (const page of keys('*')) if (page.length > 0) await redis.del(page);
      redis.disconnect();
      const admin = kafkaClient(servers.KAFKA_BROKERS).admin();
      await admin
        .deleteTopics({ topics: topics.map((topic) => prefix + topic) })
        .finally(() => admin.disconnect());
    },
  };
}

export type Installation = Awaited<ReturnType<typeof open>>;

export async function withInstallation<T>(
  use: (installation: Installation) => Promise<T>,
  partitions = 8,
): Promise<T> {
  const installation = await open(partitions);
  return use(installation).finally(installation.close);
}
