import type { Cluster } from 'kafkajs';
import { limits } from '../limits.ts';
import { GroupConsumer } from '../log/consumer.ts';
import {
  type Claimant,
  type Consumer,
  type Log,
  type NewRecord,
  type Topic,
  topics,
} from '../log/log.ts';
import { byPartition } from '../log/partition.ts';
import { type Reader, readRange, readTopic } from '../log/reader.ts';
import type { Logger } from '../logger.ts';
import type { Settings } from '../settings.ts';
import { ensureTopics } from './admin.ts';
import { brokerOf, clusterFactory, coordinatorOf, type NewCluster } from './client.ts';
import { KafkaConnection } from './connection.ts';
import { KafkaMembership } from './group.ts';
import { Producer } from './producer.ts';
import { KafkaReader } from './reader.ts';

const partitionsOf = (cluster: Cluster, topic: string) =>
  cluster.findTopicPartitionMetadata(topic).map((_, partition) => ({ partition }));

function inOrder(offsets: { partition: number; offset: string }[] = []): number[] {
  return offsets.toSorted((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset));
}

/** A broker answers one request at a time on a connection, so each producer, reader and member has a connection of its own. */
class KafkaLog implements Log {
  #settings: Settings;
  #logger: Logger;
  #newCluster: NewCluster;
  #shared: KafkaConnection;
  #producers = new Map<
    Topic,
    { connection: KafkaConnection; producer: Producer; count?: Promise<number> }
  >();
  #consumers = new Set<Consumer>();
  #closed = new AbortController();

  constructor(settings: Settings, logger: Logger) {
    this.#settings = settings;
    this.#logger = logger;
    this.#newCluster = clusterFactory(settings);
    this.#shared = this.#connection(...topics);
  }

  partitions(topic: Topic): Promise<number> {
    return this.#shared.call(
      async (cluster) => cluster.findTopicPartitionMetadata(this.#name(topic)).length,
    );
  }

  async append(topic: Topic, records: NewRecord[]): Promise<void> {
    if (records.length === 0) return;
    const lane = this.#lane(topic);
    // Calls that wait for the partition count share one wait, and so resume in the order in which they were made.
    lane.count ??= this.partitions(topic).finally(() => {
      lane.count = undefined;
    });
    await lane.producer.append(byPartition(records, await lane.count));
  }

  bounds(topic: Topic): Promise<{ first: number; end: number }[]> {
    const name = this.#name(topic);
    return this.#shared.call(async (cluster) => {
      await cluster.refreshMetadata();
      const offsets = async (fromBeginning: boolean) =>
        inOrder(
          (
            await cluster.fetchTopicsOffset([
              { topic: name, partitions: partitionsOf(cluster, name), fromBeginning },
            ])
          )[0]?.partitions,
        );
      const firsts = await offsets(true);
      return (await offsets(false)).map((end, partition) => ({
        first: firsts[partition] ?? 0,
        end,
      }));
    });
  }

  committed(topic: Topic, group: string): Promise<(number | undefined)[]> {
    const [name, groupId] = [this.#name(topic), this.#settings.groupPrefix + group];
    return this.#shared.call(async (cluster) => {
      const coordinator = await brokerOf(cluster, await coordinatorOf(cluster, groupId));
      const partitions = partitionsOf(cluster, name).map(({ partition }) => ({
        partition,
        offset: '',
      }));
      const { responses } = await coordinator.offsetFetch({
        groupId,
        topics: [{ topic: name, partitions }],
      });
      return inOrder(responses[0]?.partitions).map((offset) => (offset < 0 ? undefined : offset));
    });
  }

  async consume(
    topic: Topic,
    group: string,
    claimant: Claimant,
    onError?: (error: unknown) => void,
  ): Promise<Consumer> {
    const { groupPrefix, kafkaSessionTimeoutMs } = this.#settings;
    const logger = this.#logger;
    const membership = new KafkaMembership(
      this.#connection(topic),
      this.#name(topic),
      groupPrefix + group,
      kafkaSessionTimeoutMs,
      logger,
    );
    const consumer = new GroupConsumer({
      log: this,
      topic,
      group,
      reader: this.#reader(topic),
      membership,
      claimant,
      logger,
      onError,
    });
    this.#consumers.add(consumer);
    return consumer;
  }

  read(topic: Topic, follow?: { signal: AbortSignal; fromStart?: boolean }) {
    const untilClosed = follow && {
      ...follow,
      signal: AbortSignal.any([follow.signal, this.#closed.signal]),
    };
    return readTopic(this, topic, () => this.#reader(topic), this.#logger, untilClosed);
  }

  range(topic: Topic, partition: number, from: number, to: number) {
    return readRange(() => this.#reader(topic), partition, from, to);
  }

  members(_topic: Topic, group: string): Promise<number> {
    const groupId = this.#settings.groupPrefix + group;
    return this.#shared.call(async (cluster) => {
      const coordinator = await brokerOf(cluster, await coordinatorOf(cluster, groupId));
      return (
        (await coordinator.describeGroups({ groupIds: [groupId] })).groups[0]?.members.length ?? 0
      );
    });
  }

  ping(): Promise<void> {
    return this.#shared.call((cluster) => cluster.refreshMetadata(), limits.pingMs);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([...this.#consumers].map((consumer) => consumer.stop()));
    for (const { connection } of this.#producers.values()) connection.close();
    this.#shared.close();
  }

  #name(topic: Topic): string {
    return this.#settings.topicPrefix + topic;
  }

  #connection(...wanted: Topic[]): KafkaConnection {
    return new KafkaConnection(
      this.#newCluster,
      wanted.map((topic) => this.#name(topic)),
    );
  }

  #reader(topic: Topic): Reader {
    return new KafkaReader(this.#connection(topic), this.#name(topic), topic === 'directory');
  }

  #lane(topic: Topic) {
    let lane = this.#producers.get(topic);
    if (!lane) {
      const connection = this.#connection(topic);
      lane = { connection, producer: new Producer(connection, this.#name(topic)) };
      this.#producers.set(topic, lane);
    }
    return lane;
  }
}

export async function openKafka(settings: Settings, logger: Logger): Promise<Log> {
  const created = await ensureTopics(settings);
  if (created.length > 0) logger.info({ topics: created }, 'created topics');
  return new KafkaLog(settings, logger);
}
