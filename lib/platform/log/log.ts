/** Topics by their short name. On Kafka each has a prefix, `debtwatch.` by default. `directory` is compacted. */
export const topics = [
  'events',
  'signals',
  'memory',
  'traces',
  'dead-letters',
  'directory',
] as const;
export type Topic = (typeof topics)[number];

export interface NewRecord {
  key: string;
  /** Null is a tombstone. */
  value: Buffer | null;
  headers?: Record<string, string>;
  /** By default `partitionOf(key)`. */
  partition?: number;
}

export interface LogRecord {
  offset: number;
  /** When the log took the record, by the log's clock. */
  timeMs: number;
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, string>;
  /** Set on a record without a value that stands for a whole batch which could not be read. */
  problem?: string;
}

/** What a member of a consumer group does with its partitions. Calls for one partition never overlap. */
export interface Claimant {
  /**
   * Called when a partition is assigned, idle or not, and again after `handle` or `idle` throws.
   * Gives the offset to read from, or undefined for the group's committed offset (the log's start if it has none).
   */
  claim(partition: number): Promise<number | undefined>;
  /** A bounded batch, in order and never empty. `end` is the offset that the partition's next record will get. */
  handle(partition: number, records: LogRecord[], end: number): Promise<void>;
  /** Called about four times a second for each claimed partition, between batches. */
  idle?(partition: number): Promise<void>;
  /** The partition has gone to another member, or the consumer has stopped. */
  release?(partition: number): void;
}

export interface Consumer {
  /** Whether it has joined its group and claimed all that it was assigned. */
  ready(): boolean;
  /** Resolves after `stop`. Rejects when a `Fatal` error, or a failure that retries cannot mend, ends the consumer. */
  done: Promise<void>;
  /** Finishes the batch in hand, then leaves the group. */
  stop(): Promise<void>;
}

/** An ordered, partitioned, durable log: Kafka, or the embedded one. */
export interface Log {
  partitions(topic: Topic): Promise<number>;
  /** Resolves once every record is durable. Records of one partition keep their order, also across calls. A retry may repeat some. */
  append(topic: Topic, records: NewRecord[]): Promise<void>;
  /** For each partition, the first offset still held and the one that the next record will get. */
  bounds(topic: Topic): Promise<{ first: number; end: number }[]>;
  /** For each partition, the offset that the group would read next, if it ever committed one. */
  committed(topic: Topic, group: string): Promise<(number | undefined)[]>;
  /**
   * Joins a group. An offset is committed after `handle` resolves. Any other error than `Fatal` is logged, and leads to a
   * pause and a new claim. A claimed offset outside the log's bounds is `Fatal`.
   */
  consume(
    topic: Topic,
    group: string,
    claimant: Claimant,
    onError?: (error: unknown) => void,
  ): Promise<Consumer>;
  /** Reads outside any lasting group: all that the topic holds now, or with `follow`, what arrives until the signal aborts. */
  read(
    topic: Topic,
    follow?: { signal: AbortSignal; fromStart?: boolean },
  ): AsyncIterable<{ partition: number; records: LogRecord[] }>;
  /** One partition's records from offset `from` up to, but without, `to`. Rejects when the log does not hold `from`. */
  range(topic: Topic, partition: number, from: number, to: number): AsyncIterable<LogRecord[]>;
  /** How many consumers the group has. One that was killed counts until the group has noticed. */
  members(topic: Topic, group: string): Promise<number>;
  /** Rejects when the log cannot be reached. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

/** A failure that no retry can mend. It stops the service, and its message says what to do. */
export class Fatal extends Error {}
