import { GenericContainer, getContainerRuntimeClient, Network, Wait } from 'testcontainers';
import type { SharedServers } from './shared.ts';
import { freePort } from './wait.ts';

/** The shared servers in containers, or undefined where no engine runs. Testcontainers removes them when the process ends. */
export async function startContainers(): Promise<SharedServers | undefined> {
  const runtime = await getContainerRuntimeClient().catch(() => undefined);
  if (!runtime) return undefined;
  const { host } = runtime.info.containerRuntime;
  const network = await new Network().start();
  // A broker tells clients its address, so the port has to be known before it starts.
  const port = await freePort();
  await new GenericContainer('apache/kafka:4.1.0')
    .withNetwork(network)
    .withNetworkAliases('kafka')
    .withExposedPorts({ container: 9092, host: port })
    .withEnvironment({
      KAFKA_NODE_ID: '1',
      KAFKA_PROCESS_ROLES: 'broker,controller',
      KAFKA_CONTROLLER_QUORUM_VOTERS: '1@localhost:9093',
      KAFKA_CONTROLLER_LISTENER_NAMES: 'CONTROLLER',
      KAFKA_LISTENERS: 'HOST://:9092,CONTROLLER://:9093,PLAINTEXT://:9094',
      KAFKA_ADVERTISED_LISTENERS: `HOST://${host}:${port},PLAINTEXT://kafka:9094`,
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP:
        'HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT',
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: '1',
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: '1',
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: '1',
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: '1',
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: '0',
      KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS: '1000',
    })
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .start();
  const [redis, registry] = await Promise.all([
    new GenericContainer('redis:7').withExposedPorts(6379).start(),
    new GenericContainer('confluentinc/cp-schema-registry:8.0.0')
      .withNetwork(network)
      .withExposedPorts(8081)
      .withEnvironment({
        SCHEMA_REGISTRY_HOST_NAME: 'registry',
        SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: 'kafka:9094',
      })
      .withHostname('registry')
      .withWaitStrategy(Wait.forHttp('/subjects', 8081))
      .withStartupTimeout(120_000)
      .start(),
  ]);
  return {
    KAFKA_BROKERS: `${host}:${port}`,
    REDIS_URL: `redis://${host}:${redis.getMappedPort(6379)}`,
    SCHEMA_REGISTRY_URL: `http://${host}:${registry.getMappedPort(8081)}`,
  };
}
