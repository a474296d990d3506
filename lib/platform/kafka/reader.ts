import type { KafkaMessage } from 'kafkajs';
import { limits } from '../../core/limits.ts';
import type { LogRecord } from '../log.ts';
import { type Fetched, OutOfBounds, type Reader } from '../reader.ts';
import { brokerOf, type FetchedPartition, rootOf, withoutAborted } from './client.ts';
import type { Link } from './link.ts';

const readCommitted = 1;

function recordOf({ offset, timestamp, key, value, headers }: KafkaMessage): LogRecord {
  const texts: Record<string, string> = {};
  for (const name in headers) {
    const header = headers[name];
    // Of a header that is repeated, the last counts.
    texts[name] = (Array.isArray(header) ? header.at(-1) : header)?.toString() ?? '';
  }
  return { offset: Number(offset), timeMs: Number(timestamp), key, value, headers: texts };
}

/** What one broker said, and the offsets that it was asked for. */
interface Answer {
  asked: Map<number, number>;
  partitions: FetchedPartition[];
  error?: unknown;
}

/** Keeps one fetch waiting at each broker, and returns with the first answer, so that a quiet broker delays no other. */
export class KafkaReader implements Reader {
  #link: Link;
  #topic: string;
  #compacted: boolean;
  #waiting = new Set<string>();
  #answers: Answer[] = [];
  #wake = () => {};

  constructor(link: Link, topic: string, compacted: boolean) {
    this.#link = link;
    this.#topic = topic;
    this.#compacted = compacted;
  }

  async fetch(offsets: Map<number, number>): Promise<Fetched[]> {
    if (this.#answers.length === 0) {
      const leaders = await this.#link.call(async (cluster) => cluster.findLeaderForPartitions(this.#topic, [...offsets.keys()]));
      for (const [leader, led] of Object.entries(leaders)) {
        if (!this.#waiting.has(leader))
          void this.#ask(leader, new Map([...offsets].filter(([partition]) => led.includes(partition))));
      }
      await this.#answered();
    }
    const answer = this.#answers.shift();
    return answer ? this.#accept(answer, offsets) : [];
  }

  close(): void {
    this.#link.close();
  }

  async #answered(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setTimeout(resolve, this.#answers.length > 0 ? 0 : limits.idleMs);
    });
    clearTimeout(timer);
  }

  async #ask(leader: string, asked: Map<number, number>): Promise<void> {
    const partitions = [...asked].map(([partition, offset]) => ({
      partition,
      fetchOffset: String(offset),
      maxBytes: limits.fetchBytes,
    }));
    const request = { isolationLevel: readCommitted, maxWaitTime: limits.idleMs, topics: [{ topic: this.#topic, partitions }] };
    this.#waiting.add(leader);
    try {
      const { responses }: { responses: { partitions: FetchedPartition[] }[] } = await this.#link.call(async (cluster) => {
        // After a change of leader there is nothing to ask of this broker, and the next fetch goes to the right one.
        const led = cluster.findLeaderForPartitions(this.#topic, [...asked.keys()])[leader];
        return led?.length === asked.size ? (await brokerOf(cluster, leader)).fetch(request) : { responses: [] };
      });
      this.#answers.push({ asked, partitions: responses.flatMap((response) => response.partitions) });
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
    return partitions.flatMap((fetched) => {
      const { partition, messages } = fetched;
      const from = offsets.get(partition);
      const end = Number(fetched.lastStableOffset);
      if (from === undefined || from !== asked.get(partition)) return [];
      // Compaction leaves batches that hold nothing at or after the offset, and the only way past one is a step at a time.
      if (messages.length === 0 && !(this.#compacted && from < end)) return [];
      const next = Math.max(from, Number(messages.at(-1)?.offset ?? from)) + 1;
      const records: LogRecord[] = [];
      for (const message of withoutAborted(fetched)) {
        if (message.isControlRecord) continue;
        const record = recordOf(message);
        if (record.offset >= from) records.push(record);
      }
      return [{ partition, records, next, end: Math.max(end, next) }];
    });
  }
}
