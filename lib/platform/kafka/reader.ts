import { limits } from '../limits.ts';
import { type Fetched, OutOfBounds, type Reader } from '../log/reader.ts';
import { recordsOf } from './batches.ts';
import { brokerOf, rootOf } from './client.ts';
import type { KafkaConnection } from './connection.ts';
import { type FetchedPartition, fetchBatches } from './fetch.ts';

/** What one broker said, and the offsets that it was asked for. */
interface Answer {
  asked: Map<number, number>;
  partitions: FetchedPartition[];
  error?: unknown;
}

/** Keeps one fetch waiting at each broker, and returns with the first answer, so that a quiet broker delays no other. */
export class KafkaReader implements Reader {
  #connection: KafkaConnection;
  #topic: string;
  #compacted: boolean;
  #waiting = new Set<string>();
  #answers: Answer[] = [];
  #wake = () => {};

  constructor(connection: KafkaConnection, topic: string, compacted: boolean) {
    this.#connection = connection;
    this.#topic = topic;
    this.#compacted = compacted;
  }

  async fetch(offsets: Map<number, number>, waitMs: number = limits.idleMs): Promise<Fetched[]> {
    if (this.#answers.length === 0) {
      const leaders = await this.#connection.call(async (cluster) =>
        cluster.findLeaderForPartitions(this.#topic, [...offsets.keys()]),
      );
      for (const [leader, led] of Object.entries(leaders)) {
        if (!this.#waiting.has(leader))
          void this.#ask(
            leader,
            new Map([...offsets].filter(([partition]) => led.includes(partition))),
            waitMs,
          );
      }
      await this.#answered();
    }
    const answer = this.#answers.shift();
    return answer ? this.#accept(answer, offsets) : [];
  }

  close(): void {
    this.#connection.close();
  }

  async #answered(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setTimeout(resolve, this.#answers.length > 0 ? 0 : limits.idleMs);
    });
    clearTimeout(timer);
  }

  async #ask(leader: string, asked: Map<number, number>, waitMs: number): Promise<void> {
    this.#waiting.add(leader);
    try {
      const partitions = await this.#connection.call(async (cluster) => {
        // After a change of leader there is nothing to ask of this broker, and the next fetch goes to the right one.
        const led = cluster.findLeaderForPartitions(this.#topic, [...asked.keys()])[leader];
        return led?.length === asked.size
          ? fetchBatches(await brokerOf(cluster, leader), this.#topic, asked, waitMs)
          : [];
      });
      this.#answers.push({ asked, partitions });
    } catch (error) {
      this.#answers.push({ asked, partitions: [], error });
    }
    this.#waiting.delete(leader);
    this.#wake();
  }

  /** An answer counts only for the partitions that are still at the offset it was asked for. */
  #accept({ asked, partitions, error }: Answer, offsets: Map<number, number>): Fetched[] {
    if (error) {
      const { name, partition = 0 } = rootOf(error);
      if (name !== 'KafkaJSOffsetOutOfRange') throw error;
      if (asked.get(partition) === offsets.get(partition)) throw new OutOfBounds(partition);
    }
    return partitions.flatMap(({ partition, batches, aborted, lastStableOffset }) => {
      const from = offsets.get(partition);
      if (from === undefined || from !== asked.get(partition)) return [];
      const { records, next } = recordsOf(batches, from, aborted);
      if (next > from) return [{ partition, records, next, end: Math.max(lastStableOffset, next) }];
      // Compaction can leave nothing at all between the offset and the end, and the only way past is a step at a time.
      return this.#compacted && from < lastStableOffset
        ? [{ partition, records, next: from + 1, end: lastStableOffset }]
        : [];
    });
  }
}
