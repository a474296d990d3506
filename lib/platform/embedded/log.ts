import { limits } from '../limits.ts';
import { GroupConsumer } from '../log/consumer.ts';
import type { Claimant, Consumer, Log, LogRecord, NewRecord, Topic } from '../log/log.ts';
import { byPartition } from '../log/partition.ts';
import { type Fetched, OutOfBounds, type Reader, readRange, readTopic } from '../log/reader.ts';
import type { Logger } from '../logger.ts';
import type { DataFile } from './file.ts';
import { leaseMembership, stands } from './lease.ts';
import { sweep } from './retention.ts';

export class EmbeddedLog implements Log {
  #file: DataFile;
  #logger: Logger;
  #retentionMs: number;
  #closed = new AbortController();
  #consumers = new Set<Consumer>();
  #waiting = new Map<() => void, Topic>();
  #sweeper?: NodeJS.Timeout;
  #sweeping?: Promise<void>;

  constructor(file: DataFile, retentionMs: number, logger: Logger) {
    this.#file = file;
    this.#retentionMs = retentionMs;
    this.#logger = logger;
  }

  async partitions(topic: Topic): Promise<number> {
    return this.#count(topic);
  }

  async append(topic: Topic, records: NewRecord[]): Promise<void> {
    if (records.length === 0) return;
    const groups = byPartition(records, this.#count(topic));
    await this.#file.write(() => {
      const timeMs = Date.now();
      for (const [partition, group] of groups) {
        let { first, end } = this.#boundsOf(topic, partition);
        for (const { key, value, headers = {} } of group) {
          this.#file.records.putSync(
            [topic, partition, end++],
            [timeMs, key, value, Object.entries(headers)],
          );
        }
        this.#file.bounds.putSync([topic, partition], { first, end });
      }
    });
    for (const [wake, awaited] of this.#waiting) if (awaited === topic) wake();
  }

  async bounds(topic: Topic): Promise<{ first: number; end: number }[]> {
    // A snapshot lasts a turn of the event loop, and may predate what another process has just acknowledged.
    this.#file.root.resetReadTxn();
    return Array.from({ length: this.#count(topic) }, (_, partition) =>
      this.#boundsOf(topic, partition),
    );
  }

  async committed(topic: Topic, group: string): Promise<(number | undefined)[]> {
    return Array.from({ length: this.#count(topic) }, (_, partition) =>
      this.#file.offsets.get([topic, partition, group]),
    );
  }

  async consume(
    topic: Topic,
    group: string,
    claimant: Claimant,
    onError?: (error: unknown) => void,
  ): Promise<Consumer> {
    const membership = leaseMembership(this.#file, topic, group, this.#count(topic));
    const reader = this.#reader(topic);
    const consumer = new GroupConsumer({
      log: this,
      topic,
      group,
      reader,
      membership,
      claimant,
      logger: this.#logger,
      onError,
    });
    this.#consumers.add(consumer);
    // Only a process that consumes applies retention, so a short command with other settings removes nothing.
    this.#sweeper ??= setInterval(() => {
      this.#sweeping = sweep(this.#file, this.#retentionMs, Date.now()).catch((err) =>
        this.#logger.warn({ err }, 'retention failed'),
      );
    }, limits.sweepMs);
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

  async members(topic: Topic, group: string): Promise<number> {
    return Number(stands(this.#file.leases.get([topic, group])));
  }

  async ping(): Promise<void> {
    await this.bounds('directory');
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    await Promise.all([this.#sweeping, ...[...this.#consumers].map((consumer) => consumer.stop())]);
    this.#closed.abort();
  }

  #count(topic: Topic): number {
    return topic === 'directory' ? 1 : this.#file.partitions;
  }

  #boundsOf(topic: Topic, partition: number): { first: number; end: number } {
    return this.#file.bounds.get([topic, partition]) ?? { first: 0, end: 0 };
  }

  #reader(topic: Topic): Reader {
    const fetch = async (offsets: Map<number, number>, waitMs: number = limits.idleMs) => {
      const untilMs = performance.now() + waitMs;
      // Reads are synchronous, so a long backlog would otherwise keep everything else from running.
      await new Promise(setImmediate);
      while (true) {
        this.#closed.signal.throwIfAborted();
        const batches = [...offsets].flatMap(([partition, offset]) =>
          this.#batch(topic, partition, offset),
        );
        if (batches.length > 0 || performance.now() >= untilMs) return batches;
        await this.#appended(topic, Math.min(waitMs, limits.pollMs));
      }
    };
    return { fetch, close: () => {} };
  }

  /** An append in this process ends the wait at once. Those of other processes are found by polling. */
  #appended(topic: Topic, waitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, waitMs);
      this.#waiting.set(wake, topic);
    });
  }

  #batch(topic: Topic, partition: number, from: number): Fetched[] {
    const { first, end } = this.#boundsOf(topic, partition);
    if (from < first || from > end) throw new OutOfBounds(partition);
    if (from === end) return [];
    const records: LogRecord[] = [];
    let bytes = 0;
    for (const entry of this.#file.records.getRange({
      start: [topic, partition, from],
      end: [topic, partition, end],
    })) {
      const offset = entry.key[2];
      if (records.length >= limits.batchRecords || bytes >= limits.fetchBytes)
        return [{ partition, records, next: offset, end }];
      const [timeMs, key, value, headers] = entry.value;
      records.push({
        offset,
        timeMs,
        key: Buffer.from(key),
        value,
        headers: Object.fromEntries(headers),
      });
      bytes += value?.length ?? 0;
    }
    return [{ partition, records, next: end, end }];
  }
}
