import { createRequire } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../lib/platform/limits.ts';
import { Backlog } from '../../lib/platform/log/backlog.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import { kafkaClient, kafkaEnv, program, run, until } from '../servers/index.ts';
import { open, readAll, record, texts, witness } from './fixture.ts';

const kcat = await program('kcat');
const nameOf = (env, topic) => env.DEBTWATCH_TOPIC_PREFIX + topic;

async function connected(client) {
  await client.connect();
  onTestFinished(() => client.disconnect());
  return client;
}

const adminOf = (env) => connected(kafkaClient(env.DEBTWATCH_KAFKA_BROKERS).admin());

function produce(env, input, ...args) {
  const running = run(kcat, [
    '-P',
    '-b',
    env.DEBTWATCH_KAFKA_BROKERS,
    '-t',
    nameOf(env, 'events'),
    ...args,
  ]);
  running.child.stdin.end(input);
  return running;
}

test('processes that start together on an empty Kafka all get the topics, with log time and a compacted directory', async () => {
  const env = kafkaEnv();
  const platforms = await Promise.all([open(env), open(env), open(env)]);
  await Promise.all(platforms.map(({ log }) => log.append('events', [record('a')])));
  const configNames = ['cleanup.policy', 'message.timestamp.type'];
  const resources = ['events', 'directory'].map((topic) => ({
    type: 2,
    name: nameOf(env, topic),
    configNames,
  }));
  const described = await (await adminOf(env)).describeConfigs({ resources });
  expect(
    described.resources
      .map(({ configEntries }) => configEntries.map(({ configValue }) => configValue).sort())
      .sort(),
  ).toEqual([
    ['LogAppendTime', 'compact'],
    ['LogAppendTime', 'delete'],
  ]);
});

test('a directory topic that would expire tokens is refused', async () => {
  const env = kafkaEnv();
  await (await adminOf(env)).createTopics({
    topics: [{ topic: nameOf(env, 'directory') }],
    waitForLeaders: false,
  });
  await expect(open(env)).rejects.toThrow(/directory has cleanup.policy=delete, and needs compact/);
});

test.skipIf(!kcat).each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
  'what kcat writes with the codec %s is read',
  async (codec) => {
    const env = kafkaEnv();
    const { log } = await open(env);
    const lines = Array.from(
      { length: 300 },
      (_, index) => `${index} ${'compressible '.repeat(50)}`,
    );
    await produce(
      env,
      `${lines.join('\n')}\n`,
      '-p',
      '0',
      '-z',
      codec,
      '-H',
      'twice=1',
      '-H',
      'twice=2',
      '-H',
      'bare',
    );
    const records = await readAll(log);
    expect(texts(records)).toEqual(lines);
    expect(records[0]).toMatchObject({ key: null, headers: { twice: '2', bare: '' } });
  },
);

test.skipIf(!kcat)("librdkafka's murmur2_random chooses the same partitions", async () => {
  const env = kafkaEnv();
  const { log } = await open(env);
  const keys = Array.from({ length: 40 }, (_, index) => `租户/${'s'.repeat(index)}`);
  await produce(
    env,
    keys.map((key) => `${key}:v\n`).join(''),
    '-K',
    ':',
    '-X',
    'partitioner=murmur2_random',
  );
  const found = (await readAll(log)).map(({ key, partition }) => [key.toString(), partition]);
  expect(new Map(found)).toEqual(new Map(keys.map((key) => [key, partitionOf(key, 4)])));
});

test("a batch that the broker compressed with Java's snappy framing is read", async () => {
  const env = kafkaEnv();
  const configEntries = Object.entries({
    'compression.type': 'snappy',
    'message.timestamp.type': 'LogAppendTime',
  }).map(([name, value]) => ({ name, value }));
  await (await adminOf(env)).createTopics({
    topics: [{ topic: nameOf(env, 'events'), configEntries }],
    waitForLeaders: false,
  });
  const { log } = await open(env);
  const lines = Array.from(
    { length: 200 },
    (_, index) => `${index} ${'several blocks '.repeat(100)}`,
  );
  await log.append(
    'events',
    lines.map((line) => record(line)),
  );
  expect(texts(await readAll(log))).toEqual(lines);
});

test('aborted transactions and their markers are passed over', async () => {
  const env = kafkaEnv();
  const { log } = await open(env);
  const options = {
    transactionalId: nameOf(env, 'tx'),
    createPartitioner: () => () => 0,
    retry: { retries: 20, maxRetryTime: 500 },
  };
  const producer = await connected(kafkaClient(env.DEBTWATCH_KAFKA_BROKERS).producer(options));
  for (const outcome of ['abort', 'commit']) {
    const transaction = await producer.transaction();
    await transaction.send({ topic: nameOf(env, 'events'), messages: [{ value: outcome }] });
    await transaction[outcome]();
  }
  await until(async () => (await log.bounds('events'))[0].end === 4);
  expect(texts(await readAll(log))).toEqual(['commit']);
});

test('records that expire under a running consumer stop one that stores its offset, and are skipped by one that does not', async () => {
  const env = kafkaEnv();
  const { log } = await open(env);
  const admin = await adminOf(env);
  // kafkajs cannot delete records of a topic that it has not looked at.
  await admin.fetchTopicOffsets(nameOf(env, 'events'));
  await log.append('events', [record('a', 0)]);
  let resume = () => {};
  let waiting = 0;
  const truncated = new Promise((resolve) => {
    resume = resolve;
  });
  const handle = () => {
    waiting += 1;
    return truncated;
  };
  const stored = witness({
    handle,
    claim: (partition) => (partition === 0 ? stored.seen.records.length : 0),
  });
  const plain = witness({ handle });
  const [{ done }] = await Promise.all([
    log.consume('events', 'g', stored.claimant),
    log.consume('events', 'h', plain.claimant),
  ]);
  await until(() => waiting === 2);
  // A consumer fetches ahead until its backlog is full, and only then can records expire unread.
  const asked = new Map();
  const isFull = vi.spyOn(Backlog.prototype, 'isFull', 'get').mockImplementation(function () {
    asked.set(this, (asked.get(this) ?? 0) + 1);
    return true;
  });
  // By the third look, the fetch that was under way has ended.
  const backlogs = 2 * (await log.partitions('events'));
  await until(() => [...asked.values()].filter((looks) => looks > 2).length === backlogs);
  await log.append('events', [record('expired', 0), record('c', 0)]);
  await admin
    .deleteTopicRecords({
      topic: nameOf(env, 'events'),
      partitions: [{ partition: 0, offset: '2' }],
    })
    .finally(() => [isFull.mockRestore(), resume()]);
  await expect(done).rejects.toThrow(
    'g has to read partition 0 of events from offset 1, but the log holds 2 to 3',
  );
  await until(() => plain.seen.records.length === 2);
  expect([texts(stored.seen.records), texts(plain.seen.records)]).toEqual([['a'], ['a', 'c']]);
});

test('a batch that outlasts the session timeout costs the consumer nothing', async () => {
  const { log } = await open(kafkaEnv({ DEBTWATCH_KAFKA_SESSION_TIMEOUT_MS: '4000' }));
  const { seen, claimant } = witness({
    handle: () => new Promise((resolve) => setTimeout(resolve, 6000)),
  });
  await log.append('events', [record('slow', 0)]);
  await log.consume('events', 'g', claimant);
  await until(async () => (await log.committed('events', 'g'))[0] === 1);
  expect([seen.claims.length, seen.records.length]).toEqual([4, 1]);
});

test('added partitions are noticed and claimed', async () => {
  const env = kafkaEnv();
  const { log } = await open(env);
  const { seen, claimant } = witness();
  const consumer = await log.consume('events', 'g', claimant);
  await until(() => consumer.ready());
  await (await adminOf(env)).createPartitions({
    topicPartitions: [{ topic: nameOf(env, 'events'), count: 6 }],
  });
  await until(() => seen.owned.size === 6);
  await until(async () => (await log.partitions('events')) === 6);
});

test('an idle connection sets no timer spinning', async () => {
  const { log } = await open(kafkaEnv());
  const queue = createRequire(import.meta.url)('kafkajs/src/network/requestQueue').prototype;
  await log.ping();
  const checks = vi.spyOn(queue, 'checkPendingRequests');
  onTestFinished(() => checks.mockRestore());
  await new Promise((resolve) => setTimeout(resolve, limits.idleMs));
  expect(checks).not.toHaveBeenCalled();
});
