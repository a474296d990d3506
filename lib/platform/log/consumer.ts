import { setImmediate } from 'node:timers/promises';
import { limits } from '../limits.ts';
import type { Logger } from '../logger.ts';
import { type Claimant, type Consumer, Fatal, type Log, type Topic } from './log.ts';
import { type Fetched, OutOfBounds, pause, type Reader } from './reader.ts';

/** A place in a consumer group. */
export interface Membership {
  /** The partitions that are this member's for as long as `current` holds. */
  join(): Promise<number[]>;
  current(): boolean;
  commit(offsets: Map<number, number>): Promise<void>;
  leave(): Promise<void>;
}

interface Parts {
  log: Log;
  topic: Topic;
  group: string;
  reader: Reader;
  membership: Membership;
  claimant: Claimant;
  logger: Logger;
  onError?: (error: unknown) => void;
}

/** `Log.consume`, for both logs. One loop makes every call on the claimant, so those for a partition cannot overlap. */
export class GroupConsumer implements Consumer {
  done: Promise<void>;
  #parts: Parts;
  #stopping = new AbortController();
  #fatal?: Fatal;
  /** Undefined between two terms of membership. */
  #assigned?: number[];
  /** The next offset of each claimed partition. */
  #offsets = new Map<number, number>();
  #failures = new Map<number, { count: number; retryAtMs: number }>();
  #uncommitted = new Map<number, number>();
  #committing?: Promise<void>;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.done = this.#run();
    // The owner may look at `done` late, or never.
    this.done.catch(() => {});
  }

  ready(): boolean {
    return this.#active() && this.#offsets.size === this.#assigned?.length;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.done.catch(() => {});
  }

  #active(): boolean {
    return !this.#stopping.signal.aborted && this.#parts.membership.current();
  }

  async #run(): Promise<void> {
    const { membership, reader } = this.#parts;
    // This ends a fetch that is waiting for records or for a broker.
    this.#stopping.signal.addEventListener('abort', () => reader.close());
    while (!this.#stopping.signal.aborted) {
      await this.#term().catch((error: unknown) => this.#backOff(error));
    }
    await membership.leave().catch((error: unknown) => this.#report(error));
    if (this.#fatal) throw this.#fatal;
  }

  /** From joining the group until it rebalances or the consumer stops. */
  async #term(): Promise<void> {
    const { claimant } = this.#parts;
    const assigned = await this.#join();
    this.#assigned = assigned;
    let idleAtMs = 0;
    while (this.#active()) {
      await this.#claim(assigned).catch((error: unknown) => this.#backOff(error));
      await this.#handleAll(await this.#fetch());
      if (performance.now() < idleAtMs || !this.#active()) continue;
      // A little early, so that a fetch which waited its full time is always followed by a call.
      idleAtMs = performance.now() + limits.idleMs * 0.8;
      void this.#commit();
      await Promise.all(
        [...this.#offsets.keys()].map((partition) =>
          this.#attempt(partition, () => claimant.idle?.(partition)),
        ),
      );
    }
    await this.#flush();
    this.#assigned = undefined;
    this.#offsets.clear();
    this.#failures.clear();
    this.#uncommitted.clear();
    for (const partition of assigned) claimant.release?.(partition);
  }

  /** Joining waits for the group's other members, and a stop does not. */
  #join(): Promise<number[]> {
    const { signal } = this.#stopping;
    return new Promise((resolve, reject) => {
      const giveUp = () => resolve([]);
      signal.addEventListener('abort', giveUp);
      this.#parts.membership
        .join()
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', giveUp));
    });
  }

  async #claim(assigned: number[]): Promise<void> {
    const { log, topic, group, claimant, logger } = this.#parts;
    const due = assigned.filter(
      (partition) =>
        !this.#offsets.has(partition) &&
        (this.#failures.get(partition)?.retryAtMs ?? 0) <= performance.now(),
    );
    if (due.length === 0) return;
    await this.#flush();
    const claimed = new Map<number, number | undefined>();
    await Promise.all(
      due.map((partition) =>
        this.#attempt(partition, async () =>
          claimed.set(partition, await claimant.claim(partition)),
        ),
      ),
    );
    // Bounds are read after the claim: until then an earlier owner could still move the stored offset.
    const [bounds, committed] = await Promise.all([log.bounds(topic), log.committed(topic, group)]);
    for (const [partition, stored] of claimed) {
      const { first = 0, end = 0 } = bounds[partition] ?? {};
      const offset = stored ?? committed[partition] ?? first;
      const held = offset >= first && offset <= end;
      if (!held) {
        const gap = `${group} has to read partition ${partition} of ${topic} from offset ${offset}, but the log holds ${first} to ${end}`;
        if (stored !== undefined)
          throw new Fatal(
            `${gap}. Records expired unread, or the topic was replaced. Run "debtwatch rebuild".`,
          );
        logger.warn(`${gap}. It goes on from ${first}.`);
      }
      this.#offsets.set(partition, held ? offset : first);
      // A rebuild goes by the group's offset, so it must not stay behind on a quiet partition.
      if (stored !== undefined && stored > (committed[partition] ?? 0))
        this.#uncommitted.set(partition, stored);
    }
  }

  async #fetch(): Promise<Fetched[]> {
    try {
      if (this.#offsets.size > 0 && this.#active())
        return await this.#parts.reader.fetch(this.#offsets);
      await pause(limits.idleMs, this.#stopping.signal);
    } catch (error) {
      if (error instanceof OutOfBounds) this.#unclaim(error.partition, error);
      else if (!this.#stopping.signal.aborted) await this.#backOff(error);
    }
    return [];
  }

  /** Each partition starts a turn of the event loop after the last, so the Store works on one's commit during the next one's fold. */
  async #handleAll(batches: Fetched[]): Promise<void> {
    const handling: Promise<void>[] = [];
    for (const batch of batches) {
      if (handling.length > 0) await setImmediate();
      handling.push(this.#attempt(batch.partition, () => this.#handle(batch)));
    }
    await Promise.all(handling);
  }

  async #handle({ partition, records, next, end }: Fetched): Promise<void> {
    let from = 0;
    do {
      if (!this.#active()) return;
      const batch = records.slice(from, from + limits.batchRecords);
      if (batch.length > 0) await this.#parts.claimant.handle(partition, batch, end);
      from += limits.batchRecords;
      const offset = records[from]?.offset ?? next;
      this.#offsets.set(partition, offset);
      this.#uncommitted.set(partition, offset);
      this.#failures.delete(partition);
    } while (from < records.length);
  }

  /** A partition whose work fails is set aside and claimed anew, while the others go on. */
  async #attempt(partition: number, work: () => Promise<unknown> | undefined): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#unclaim(partition, error);
    }
  }

  #unclaim(partition: number, error: unknown): void {
    const count = this.#failures.get(partition)?.count ?? 0;
    const pauseMs = Math.min(limits.idleMs * 2 ** count, limits.reclaimPauseMs);
    this.#failures.set(partition, { count: count + 1, retryAtMs: performance.now() + pauseMs });
    this.#offsets.delete(partition);
    this.#report(error, partition);
  }

  /** Offsets are committed beside the loop, so that no batch waits for one. */
  #commit(): Promise<void> | undefined {
    if (this.#committing || this.#uncommitted.size === 0) return this.#committing;
    const { membership, logger, group } = this.#parts;
    const offsets = new Map(this.#uncommitted);
    this.#committing = membership
      .commit(offsets)
      .then(() => {
        for (const [partition, offset] of offsets)
          if (this.#uncommitted.get(partition) === offset) this.#uncommitted.delete(partition);
      })
      .catch((err: unknown) => logger.warn({ err, group }, 'could not commit offsets'))
      .finally(() => {
        this.#committing = undefined;
      });
    return this.#committing;
  }

  async #flush(): Promise<void> {
    await this.#committing;
    await this.#commit();
  }

  async #backOff(error: unknown): Promise<void> {
    this.#report(error);
    await pause(limits.retryPauseMs, this.#stopping.signal);
  }

  #report(err: unknown, partition?: number): void {
    const { logger, group, onError } = this.#parts;
    if (err instanceof Fatal) {
      this.#fatal ??= err;
      this.#stopping.abort();
    } else {
      logger.warn({ err, group, partition }, 'consuming failed, will try again');
      onError?.(err);
    }
  }
}
