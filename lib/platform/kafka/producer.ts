import type { Cluster } from 'kafkajs';
import { limits } from '../limits.ts';
import type { NewRecord } from '../log/log.ts';
import { bytesOf } from '../log/partition.ts';
import { brokerOf } from './client.ts';
import type { KafkaConnection } from './connection.ts';

/** Records of one append that fit one Kafka batch. */
interface Piece {
  records: NewRecord[];
  bytes: number;
  resolve(): void;
  reject(error: unknown): void;
}

function split(records: NewRecord[]): { records: NewRecord[]; bytes: number }[] {
  let piece = { records: [] as NewRecord[], bytes: 0 };
  const pieces = [piece];
  for (const record of records) {
    const bytes = bytesOf(record);
    if (piece.bytes + bytes > limits.recordBytes) {
      piece = { records: [], bytes: 0 };
      pieces.push(piece);
    }
    piece.records.push(record);
    piece.bytes += bytes;
  }
  return pieces;
}

/** Takes from the front of the queue as much as fits one batch. */
function take(queue: Piece[]): Piece[] {
  let bytes = 0;
  const over = queue.findIndex((piece) => {
    bytes += piece.bytes;
    return bytes > limits.recordBytes;
  });
  return queue.splice(0, over < 0 ? queue.length : over);
}

/** Appends to one topic. A partition has one send in flight, which keeps its order; what arrives meanwhile shares the next. */
export class Producer {
  #connection: KafkaConnection;
  #topic: string;
  #queues = new Map<number, Piece[]>();
  #sending = new Set<number>();

  constructor(connection: KafkaConnection, topic: string) {
    this.#connection = connection;
    this.#topic = topic;
  }

  async append(partitions: Map<number, NewRecord[]>): Promise<void> {
    const acks: Promise<void>[] = [];
    for (const [partition, records] of partitions) {
      const queue = this.#queues.get(partition) ?? [];
      this.#queues.set(partition, queue);
      for (const piece of split(records))
        acks.push(new Promise((resolve, reject) => queue.push({ resolve, reject, ...piece })));
    }
    queueMicrotask(() => this.#pump());
    await Promise.all(acks);
  }

  #pump(): void {
    const free = [...this.#queues].filter(
      ([partition, queue]) => queue.length > 0 && !this.#sending.has(partition),
    );
    for (const [partition] of free) this.#sending.add(partition);
    while (free.length > 0) {
      void this.#send(
        new Map(
          free
            .splice(0, limits.requestPartitions)
            .map(([partition, queue]) => [partition, take(queue)]),
        ),
      );
    }
  }

  async #send(unacked: Map<number, Piece[]>): Promise<void> {
    try {
      await this.#connection.call(async (cluster) => {
        const leaders = Object.entries(
          cluster.findLeaderForPartitions(this.#topic, [...unacked.keys()]),
        );
        // Every broker has answered before a retry starts, or a partition would have two sends in flight.
        const results = await Promise.allSettled(
          leaders.map(([leader, led]) => this.#produce(cluster, leader, led, unacked)),
        );
        for (const result of results) if (result.status === 'rejected') throw result.reason;
        if (unacked.size > 0)
          throw new Error(`${this.#topic} has no partition ${[...unacked.keys()]}`);
      });
    } catch (error) {
      // What waits behind a failed send fails with it, so no append waits out two timeouts.
      for (const [partition, pieces] of unacked) {
        for (const piece of [...pieces, ...(this.#queues.get(partition)?.splice(0) ?? [])])
          piece.reject(error);
        this.#sending.delete(partition);
      }
      unacked.clear();
    }
  }

  async #produce(
    cluster: Cluster,
    leader: string,
    led: number[],
    unacked: Map<number, Piece[]>,
  ): Promise<void> {
    const broker = await brokerOf(cluster, leader);
    const batches = [...unacked].filter(([partition]) => led.includes(partition));
    if (batches.length === 0) return;
    const partitions = batches.map(([partition, pieces]) => ({
      partition,
      messages: pieces.flatMap((piece) => piece.records),
    }));
    await broker.produce({
      acks: -1,
      timeout: limits.serverTimeoutMs,
      topicData: [{ topic: this.#topic, partitions }],
    });
    for (const [partition, pieces] of batches) {
      if (unacked.delete(partition)) this.#sending.delete(partition);
      for (const piece of pieces) piece.resolve();
    }
    this.#pump();
  }
}
