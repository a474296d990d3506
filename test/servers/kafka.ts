import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { certificate } from './certificate.ts';
import { install, installKafka, installRegistry } from './install.ts';
import { run, Server, tempDir } from './process.ts';
import { answers, freePort } from './wait.ts';

/** Quick to start and small, since several run at once. */
const jvm = ['-Xmx768m', '-XX:+UseSerialGC', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'];

/** A plain kafkajs client, for what a test does behind Debtwatch's back. */
export const kafkaClient = (brokers: string) =>
  new kafkajs.Kafka({
    brokers: brokers.split(','),
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: 10_000,
  });

async function hasBrokers(address: string, count: number): Promise<boolean> {
  const admin = kafkaClient(address).admin({ retry: { retries: 0 } });
  try {
    await admin.connect();
    return (await admin.describeCluster()).brokers.length >= count;
  } finally {
    await admin.disconnect();
  }
}

interface KafkaOptions {
  /** Adds a SASL_SSL listener with the SCRAM user `debtwatch`, and `env` then leads to that one. */
  secure?: boolean;
  /** With `secure`: the user may do only what ACLs allow. Clients of `brokers` may do anything. */
  acls?: boolean;
  /** Adds a listener without TLS at `loginPort`. It takes unsigned bearer tokens, and `debtwatch` with the password `right` by PLAIN and SCRAM-SHA-256. */
  logins?: boolean;
  /** Joins that broker's cluster as this node, in place of starting a cluster. */
  join?: { first: { quorum: string; clusterId: string }; nodeId: number };
  /** Where clients connect, for `properties` that set the listeners. A free one by default. */
  port?: number;
  properties?: Record<string, string>;
}

async function security(folder: string, port: number, acls?: boolean) {
  const { cert, key } = await certificate();
  const password = randomBytes(12).toString('hex');
  writeFileSync(
    join(folder, 'keystore.pem'),
    readFileSync(key, 'utf8') + readFileSync(cert, 'utf8'),
  );
  return {
    format: ['--add-scram', `SCRAM-SHA-512=[name=debtwatch,password=${password}]`],
    properties: {
      'sasl.enabled.mechanisms': 'SCRAM-SHA-512',
      'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config':
        'org.apache.kafka.common.security.scram.ScramLoginModule required;',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': join(folder, 'keystore.pem'),
      ...(acls && {
        'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
        'super.users': 'User:ANONYMOUS',
      }),
    },
    env: {
      DEBTWATCH_KAFKA_BROKERS: `127.0.0.1:${port}`,
      DEBTWATCH_KAFKA_TLS: 'true',
      DEBTWATCH_KAFKA_CA_FILE: cert,
      DEBTWATCH_KAFKA_SASL: 'scram-sha-512',
      DEBTWATCH_KAFKA_USERNAME: 'debtwatch',
      DEBTWATCH_KAFKA_PASSWORD: password,
    },
  };
}

const loginModule = (name: string) =>
  `org.apache.kafka.common.security.${name}LoginModule required`;
const logins = {
  format: ['--add-scram', 'SCRAM-SHA-256=[name=debtwatch,password=right]'],
  properties: {
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,OAUTHBEARER',
    'listener.name.sasl_plaintext.plain.sasl.jaas.config': `${loginModule('plain.Plain')} user_debtwatch="right";`,
    'listener.name.sasl_plaintext.scram-sha-256.sasl.jaas.config': `${loginModule('scram.Scram')};`,
    'listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config': `${loginModule('oauthbearer.OAuthBearer')} unsecuredLoginStringClaim_sub="broker";`,
  },
};

/** A private broker. Spread its `env` over `kafkaEnv()`. */
export async function startKafka(options: KafkaOptions = {}) {
  const [java, jars, folder] = [await install('java'), await installKafka(), tempDir()];
  const brokers = `127.0.0.1:${options.port ?? (await freePort())}`;
  const [controller, securePort] = [`127.0.0.1:${await freePort()}`, await freePort()];
  const {
    quorum = `1@${controller}`,
    clusterId = randomBytes(16).toString('base64url').replace(/^-/, 'A'),
  } = options.join?.first ?? {};
  const secure = options.secure ? await security(folder, securePort, options.acls) : undefined;
  const sasl = options.logins ? logins : secure;
  const listeners = [
    `PLAINTEXT://${brokers}`,
    secure && `SASL_SSL://127.0.0.1:${securePort}`,
    options.logins && `SASL_PLAINTEXT://127.0.0.1:${securePort}`,
    !options.join && `CONTROLLER://${controller}`,
  ];
  const properties = {
    'process.roles': options.join ? 'broker' : 'broker,controller',
    'node.id': options.join?.nodeId ?? 1,
    'controller.quorum.voters': quorum,
    'controller.listener.names': 'CONTROLLER',
    listeners: listeners.filter(Boolean).join(),
    'listener.security.protocol.map':
      'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SASL_PLAINTEXT:SASL_PLAINTEXT',
    'log.dirs': join(folder, 'data'),
    'log.cleaner.dedupe.buffer.size': 8 << 20,
    'auto.create.topics.enable': false,
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    ...sasl?.properties,
    ...options.properties,
  };
  const file = join(folder, 'server.properties');
  writeFileSync(
    file,
    Object.entries(properties)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  );
  const args = [...jvm, '-cp', join(jars, '*')];
  await run(java, [
    ...args,
    'kafka.tools.StorageTool',
    'format',
    '-t',
    clusterId,
    '-c',
    file,
    ...(sasl?.format ?? []),
  ]);
  const server = await new Server([java, ...args, 'kafka.Kafka', file], () =>
    hasBrokers(brokers, options.join?.nodeId ?? 1),
  ).start();
  return Object.assign(server, {
    brokers,
    loginPort: securePort,
    quorum,
    clusterId,
    env: secure?.env ?? { DEBTWATCH_KAFKA_BROKERS: brokers },
  });
}

/** A private schema registry, which keeps its schemas across a restart. */
export async function startRegistry() {
  const [java, jar, port] = [await install('java'), await installRegistry(), await freePort()];
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`;
  const storage = `-Dquarkus.datasource.jdbc.url=jdbc:h2:file:${join(tempDir(), 'schemas')};WRITE_DELAY=0`;
  const command = [
    java,
    ...jvm,
    '-XX:TieredStopAtLevel=1',
    '-Dquarkus.http.host=127.0.0.1',
    `-Dquarkus.http.port=${port}`,
    storage,
    '-jar',
    jar,
  ];
  const server = await new Server(command, () => answers(`${url}/subjects`)).start();
  return Object.assign(server, { url, env: { DEBTWATCH_SCHEMA_REGISTRY_URL: url } });
}
