import kafkajs from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { plannedAcls } from '../../lib/platform/kafka/plan.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import {
  canStartServers,
  debtwatch,
  kafkaClient,
  kafkaEnv,
  startKafka,
  until,
} from '../servers/index.ts';
import { open, readAll, record, texts, witness } from './fixture.ts';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
const native = await canStartServers();
const check = (env) => debtwatch(['setup', '--check'], env);

test('--print lists topics, ACLs and subjects under the chosen prefixes, with no server', async () => {
  const env = {
    DEBTWATCH_TOPIC_PREFIX: 'ml.',
    DEBTWATCH_GROUP_PREFIX: 'ml-',
    DEBTWATCH_PARTITIONS: '24',
    DEBTWATCH_RETENTION_MS: '5000',
  };
  const { code, stdout } = await debtwatch(['setup', '--print'], env);
  expect(code).toBe(0);
  for (const line of [
    /^ml\.events +24 +3 .*LogAppendTime.*retention.ms=5000/m,
    /^ml\.directory +1 .*compact/m,
    /^group +ml- +Read/m,
    /^ml\.signals-value$/m,
  ]) {
    expect(stdout).toMatch(line);
  }
});

test('--check names what is missing and creates nothing, and passes after setup, which can be repeated', async () => {
  const env = kafkaEnv();
  const before = await check(env);
  expect(before.code).toBe(1);
  expect(before.stdout).toMatch(/events does not exist.*Redis: ok.*events-value lacks/s);
  expect(await debtwatch(['setup'], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('events: created'),
  });
  expect(await debtwatch(['setup'], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('events: exists'),
  });
  expect(await check(env)).toMatchObject({
    code: 0,
    stdout: 'Kafka: ok\nRedis: ok\nSchema registry: ok\n',
  });
  expect((await check({ ...env, DEBTWATCH_PARTITIONS: '8' })).stdout).toContain(
    'events has 4 partitions, and should have 8',
  );
  expect(await readAll((await open(env)).log)).toEqual([]);
});

test.skipIf(!native)(
  'on a shared Kafka with TLS and SASL, the printed ACLs are needed and are enough',
  async () => {
    const kafka = await startKafka({ secure: true, acls: true });
    const env = kafkaEnv(kafka.env);
    const admin = kafkaClient(kafka.brokers).admin();
    await admin.connect();
    onTestFinished(() => admin.disconnect());
    const grant = (wanted) => {
      const acl = plannedAcls(readSettings(env)).flatMap(({ resource, prefix, operations }) =>
        operations.filter(wanted).map((operation) => ({
          resourceType: AclResourceTypes[resource.toUpperCase()],
          resourceName: prefix,
          resourcePatternType: ResourcePatternTypes.PREFIXED,
          principal: 'User:debtwatch',
          host: '*',
          operation: AclOperationTypes[operation.replace(/\B[A-Z]/, '_$&').toUpperCase()],
          permissionType: AclPermissionTypes.ALLOW,
        })),
      );
      return admin.createAcls({ acl });
    };

    await expect(open({ ...env, DEBTWATCH_KAFKA_PASSWORD: 'wrong' })).rejects.toThrow(
      'Kafka refused the login',
    );
    await expect(open({ ...env, DEBTWATCH_KAFKA_CA_FILE: undefined })).rejects.toThrow(
      /Cannot reach Kafka.*self.signed/,
    );
    await expect(open(env)).rejects.toThrow(/refused to create it.*setup --print/);

    const asAdmin = Object.fromEntries(
      Object.entries(env).filter(([name]) => !(name in kafka.env)),
    );
    expect(
      (await debtwatch(['setup'], { ...asAdmin, DEBTWATCH_KAFKA_BROKERS: kafka.brokers })).code,
    ).toBe(0);
    await grant((operation) => operation === 'Describe');
    const lacking =
      /events needs the DescribeConfigs ACL.*events needs the Read ACL.*events needs the Write ACL.*Groups that start/s;
    await until(async () => lacking.test((await check(env)).stdout));
    const { log } = await open(env);
    await expect((await log.consume('events', 'g', witness().claimant)).done).rejects.toThrow(
      /GROUP_AUTHORIZATION_FAILED.*setup --print/,
    );

    await grant(() => true);
    await until(async () => (await check(env)).code === 0);
    const { seen, claimant } = witness();
    await log.append('events', [record('over TLS')]);
    const consumer = await log.consume('events', 'g', claimant);
    await until(() => seen.records.length > 0);
    await consumer.stop();
    expect(texts(seen.records)).toEqual(['over TLS']);
  },
  240_000,
);
