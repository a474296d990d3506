import kafkajs, { type Cluster } from 'kafkajs';
import { limits } from '../limits.ts';
import type { Membership } from '../log/consumer.ts';
import type { Logger } from '../logger.ts';
import { brokerOf, coordinatorOf, type FullBroker, rootOf } from './client.ts';
import type { KafkaConnection } from './connection.ts';

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;
const userData = Buffer.alloc(0);

/** Answers that mean no more than "join again". */
const rejoin = ['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID'];

/** A member of a Kafka consumer group. It heartbeats on a timer, so a slow batch does not cost it its partitions. */
export class KafkaMembership implements Membership {
  #connection: KafkaConnection;
  #topic: string;
  #groupId: string;
  #sessionTimeoutMs: number;
  #logger: Logger;
  #coordinator?: number;
  #memberId = '';
  #generation = -1;
  #partitions = 0;
  #current = false;
  #heart?: NodeJS.Timeout;
  #beating?: Promise<void>;

  constructor(
    connection: KafkaConnection,
    topic: string,
    groupId: string,
    sessionTimeoutMs: number,
    logger: Logger,
  ) {
    this.#connection = connection;
    this.#topic = topic;
    this.#groupId = groupId;
    this.#sessionTimeoutMs = sessionTimeoutMs;
    this.#logger = logger;
  }

  async join(): Promise<number[]> {
    clearInterval(this.#heart);
    await this.#beating;
    let assigned: number[] | undefined;
    while (!assigned) {
      // The coordinator may be loading or moving, which passes, and the wait for other members is longer than a call's.
      await this.#ask(async () => {});
      assigned = await this.#connection
        .once(
          async (cluster) => this.#joinAndSync(cluster, await this.#broker(cluster)),
          limits.rebalanceMs + limits.serverTimeoutMs,
        )
        .catch((error: unknown) => {
          if (!this.#mustRejoin(error)) throw error;
          return undefined;
        });
    }
    this.#current = true;
    this.#heart = setInterval(
      () => {
        this.#beating ??= this.#beat().finally(() => {
          this.#beating = undefined;
        });
      },
      Math.min(limits.heartbeatMs, this.#sessionTimeoutMs / 3),
    );
    this.#logger.info({ group: this.#groupId, partitions: assigned }, 'joined the consumer group');
    return assigned;
  }

  current(): boolean {
    return this.#current;
  }

  async commit(offsets: Map<number, number>): Promise<void> {
    const partitions = [...offsets].map(([partition, offset]) => ({
      partition,
      offset: String(offset),
    }));
    const request = { ...this.#member(), topics: [{ topic: this.#topic, partitions }] };
    await this.#connection.once(async (cluster) =>
      (await this.#broker(cluster)).offsetCommit(request),
    );
  }

  async leave(): Promise<void> {
    this.#current = false;
    // Best effort: a member that could not say goodbye is dropped after its session timeout.
    const leaving = this.#memberId
      ? this.#ask((broker) => broker.leaveGroup(this.#member()), limits.retryPauseMs)
      : undefined;
    await leaving?.catch(() => {});
    this.#connection.close();
    clearInterval(this.#heart);
  }

  #member() {
    return {
      groupId: this.#groupId,
      memberId: this.#memberId,
      groupGenerationId: this.#generation,
    };
  }

  async #broker(cluster: Cluster): Promise<FullBroker> {
    this.#coordinator ??= await coordinatorOf(cluster, this.#groupId);
    return brokerOf(cluster, this.#coordinator);
  }

  #ask<T>(
    request: (coordinator: FullBroker, cluster: Cluster) => Promise<T>,
    timeoutMs?: number,
  ): Promise<T> {
    return this.#connection.call(async (cluster) => {
      try {
        return await request(await this.#broker(cluster), cluster);
      } catch (error) {
        this.#coordinator = undefined;
        throw error;
      }
    }, timeoutMs);
  }

  async #joinAndSync(cluster: Cluster, coordinator: FullBroker): Promise<number[]> {
    const joined = await coordinator.joinGroup({
      ...this.#member(),
      sessionTimeout: this.#sessionTimeoutMs,
      rebalanceTimeout: limits.rebalanceMs,
      groupProtocols: [
        {
          name: 'roundrobin',
          metadata: MemberMetadata.encode({ version: 0, topics: [this.#topic], userData }),
        },
      ],
    });
    this.#memberId = joined.memberId;
    this.#generation = joined.generationId;
    await cluster.refreshMetadata();
    this.#partitions = cluster.findTopicPartitionMetadata(this.#topic).length;
    const all = Array.from({ length: this.#partitions }, (_, partition) => partition);
    // Only the leader is told the members.
    const members = joined.members.map((member) => member.memberId).sort();
    const groupAssignment = members.map((memberId, index) => {
      const assignment = {
        [this.#topic]: all.filter((partition) => partition % members.length === index),
      };
      return {
        memberId,
        memberAssignment: MemberAssignment.encode({ version: 0, assignment, userData }),
      };
    });
    const synced = await coordinator.syncGroup({
      ...this.#member(),
      generationId: joined.generationId,
      groupAssignment,
    });
    return MemberAssignment.decode(synced.memberAssignment)?.assignment[this.#topic] ?? [];
  }

  async #beat(): Promise<void> {
    try {
      const partitions = await this.#ask(async (coordinator, cluster) => {
        await coordinator.heartbeat(this.#member());
        return cluster.findTopicPartitionMetadata(this.#topic).length;
      });
      if (partitions !== this.#partitions) this.#current = false;
    } catch (err) {
      if (!this.#mustRejoin(err) && this.#current)
        this.#logger.warn({ err, group: this.#groupId }, 'lost the consumer group');
      this.#current = false;
    }
  }

  #mustRejoin(error: unknown): boolean {
    const { type = '' } = rootOf(error);
    this.#coordinator = undefined;
    if (type === 'UNKNOWN_MEMBER_ID') this.#memberId = '';
    return rejoin.includes(type);
  }
}
