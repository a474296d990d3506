import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../limits.ts';
import type { Logger } from '../logger.ts';
import { Fatal, type Log, type LogRecord, type Topic } from './log.ts';

export interface Fetched {
  partition: number;
  /** May be empty, where offsets hold nothing that a consumer gets to see. */
  records: LogRecord[];
  /** Where to fetch from after these. */
  next: number;
  end: number;
}

/** Fetches from one topic. Each Log has its own, and the loops over it are shared. */
export interface Reader {
  /** What follows each partition's offset. It waits for records, but no longer than `waitMs`, by default `limits.idleMs`. */
  fetch(offsets: Map<number, number>, waitMs?: number): Promise<Fetched[]>;
  close(): void;
}

/** The log does not hold the offset that a fetch asked for. */
export class OutOfBounds extends Error {
  partition: number;

  constructor(partition: number) {
    super(`The log no longer holds the next record of partition ${partition}`);
    this.partition = partition;
  }
}

/** Waits, but not past an abort. */
export const pause = (ms: number, signal?: AbortSignal) =>
  sleep(ms, undefined, { signal }).catch(() => {});

/** `Log.read`. Following outlasts an outage, and skips what retention has taken meanwhile. */
export async function* readTopic(
  log: Log,
  topic: Topic,
  openReader: () => Reader,
  logger: Logger,
  follow?: { signal: AbortSignal; fromStart?: boolean },
): AsyncGenerator<{ partition: number; records: LogRecord[] }> {
  const bounds = await log.bounds(topic);
  const offsets = new Map(
    bounds.map(({ first, end }, partition) => [
      partition,
      follow && !follow.fromStart ? end : first,
    ]),
  );
  const endOf = (partition: number) =>
    follow ? Number.POSITIVE_INFINITY : (bounds[partition]?.end ?? 0);
  const reader = openReader();
  const close = () => reader.close();
  follow?.signal.addEventListener('abort', close);

  const fetch = () =>
    reader.fetch(offsets).catch(async (error: unknown) => {
      if (!(error instanceof OutOfBounds)) throw error;
      offsets.set(error.partition, (await log.bounds(topic))[error.partition]?.first ?? 0);
      return [];
    });

  try {
    while (!follow?.signal.aborted) {
      for (const [partition, offset] of offsets)
        if (offset >= endOf(partition)) offsets.delete(partition);
      if (offsets.size === 0) return;
      const batches = await fetch().catch(async (err: unknown) => {
        if (!follow || err instanceof Fatal) throw err;
        if (!follow.signal.aborted)
          logger.warn({ err, topic }, 'cannot read the log, will try again');
        await pause(limits.retryPauseMs, follow.signal);
        return [];
      });
      for (const batch of batches) {
        offsets.set(batch.partition, batch.next);
        const records = batch.records.filter((record) => record.offset < endOf(batch.partition));
        if (records.length > 0) yield { partition: batch.partition, records };
      }
    }
  } finally {
    follow?.signal.removeEventListener('abort', close);
    close();
  }
}

/** `Log.range`. */
export async function* readRange(
  openReader: () => Reader,
  partition: number,
  from: number,
  to: number,
): AsyncGenerator<LogRecord[]> {
  const reader = openReader();
  try {
    for (let offset = from; offset < to; ) {
      for (const batch of await reader.fetch(new Map([[partition, offset]]))) {
        offset = batch.next;
        const records = batch.records.filter((record) => record.offset < to);
        if (records.length > 0) yield records;
      }
    }
  } finally {
    reader.close();
  }
}
