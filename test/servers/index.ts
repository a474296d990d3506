// What tests import. docs/testing.md describes it.
export { api, createToken, openRuntime } from './api.ts';
export { debtwatch, type Env, embeddedEnv, kafkaEnv, serve, spawnDebtwatch } from './cli.ts';
export { program } from './install.ts';
export { kafkaClient, startKafka, startRegistry } from './kafka.ts';
export { root, run, tempDir } from './process.ts';
export { startAlertmanager, startPrometheus } from './prometheus.ts';
export { startRedis, startRedisCluster } from './redis.ts';
export { startS3 } from './s3.ts';
export { canStartServers } from './shared.ts';
export { freePort, until } from './wait.ts';
