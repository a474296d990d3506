import { install, installKafka, installRegistry, orSkip } from './install.ts';
import { startKafka, startRegistry } from './kafka.ts';
import { startRedis } from './redis.ts';

/** After `DEBTWATCH_TEST_` these name running servers to the tests, and after `DEBTWATCH_` to the product. */
export type SharedServers = Record<'KAFKA_BROKERS' | 'REDIS_URL' | 'SCHEMA_REGISTRY_URL', string>;

async function installAll(): Promise<boolean> {
  for (const name of ['java', 'redis-server', 'redis-cli'] as const) await install(name);
  await installKafka();
  await installRegistry();
  return true;
}

/** Whether private servers can start here, for `describe.skipIf`. They are always native, since tests signal them. */
export const canStartServers = async () => (await orSkip(installAll())) ?? false;

/** Servers that already run, or else containers, or else native ones. Undefined where none can be had. */
export async function sharedServers(env = process.env): Promise<SharedServers | undefined> {
  const {
    DEBTWATCH_TEST_KAFKA_BROKERS: brokers,
    DEBTWATCH_TEST_REDIS_URL: redisUrl,
    DEBTWATCH_TEST_SCHEMA_REGISTRY_URL: registryUrl,
  } = env;
  if (brokers && redisUrl && registryUrl)
    return { KAFKA_BROKERS: brokers, REDIS_URL: redisUrl, SCHEMA_REGISTRY_URL: registryUrl };
  const containers = env.DEBTWATCH_TEST_NATIVE
    ? undefined
    : await (await import('./containers.ts')).startContainers();
  if (containers || !(await canStartServers())) return containers;
  const [kafka, redis, registry] = await Promise.all([
    startKafka(),
    startRedis({ forgetful: true }),
    startRegistry(),
  ]);
  return { KAFKA_BROKERS: kafka.brokers, REDIS_URL: redis.url, SCHEMA_REGISTRY_URL: registry.url };
}
