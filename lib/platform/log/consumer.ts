import { setImmediate } from 'node:timers/promises';
import { limits } from '../limits.ts';
import type { Logger } from '../logger.ts';
import { Backlog } from './backlog.ts';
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

/** A partition that this member has claimed. */
interface Claimed {
  backlog: Backlog;
  idleIsDue: boolean;
  /** Its calls on the claimant, one after another, while there are any to make. */
  working?: Promise<void>;
}

/**
 * `Log.consume`, for both logs. One loop claims and fetches, and each partition works through its own backlog meanwhile.
 * So a slow partition holds up no other, and the next batch is at hand when the last is committed.
 */
export class GroupConsumer implements Consumer {
  done: Promise<void>;
  #parts: Parts;
  #stopping = new AbortController();
  #fatal?: Fatal;
  /** Undefined between two terms of membership. */
  #assigned?: number[];
  #claimed = new Map<number, Claimed>();
  #lastTurn: Promise<void> = Promise.resolve();
  /** Ends the loop's wait for a backlog to have room. */
  #madeRoom = () => {};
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
    return this.#active() && this.#claimed.size === this.#assigned?.length;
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
      for (const fetched of await this.#fetch()) {
        this.#claimed.get(fetched.partition)?.backlog.add(fetched);
        this.#startWork(fetched.partition);
      }
      if (performance.now() < idleAtMs) continue;
      // A little early, so that a fetch which waited its full time is always followed by a call.
      idleAtMs = performance.now() + limits.idleMs * 0.8;
      void this.#commit();
      for (const [partition, claimed] of this.#claimed) {
        claimed.idleIsDue = true;
        this.#startWork(partition);
      }
    }
    await Promise.all([...this.#claimed.values()].map(({ working }) => working));
    await this.#flush();
    this.#assigned = undefined;
    this.#claimed.clear();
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
        !this.#claimed.has(partition) &&
        (this.#failures.get(partition)?.retryAtMs ?? 0) <= performance.now(),
    );
    if (due.length === 0) return;
    await this.#flush();
    const claims = new Map<number, number | undefined>();
    await Promise.all(
      due.map((partition) =>
        this.#attempt(partition, async () =>
          claims.set(partition, await claimant.claim(partition)),
        ),
      ),
    );
    // Bounds are read after the claim: until then an earlier owner could still move the stored offset.
    const [bounds, committed] = await Promise.all([log.bounds(topic), log.committed(topic, group)]);
    for (const [partition, stored] of claims) {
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
      this.#claimed.set(partition, {
        backlog: new Backlog(held ? offset : first),
        idleIsDue: false,
      });
      // A rebuild goes by the group's offset, so it must not stay behind on a quiet partition.
      if (stored !== undefined && stored > (committed[partition] ?? 0))
        this.#uncommitted.set(partition, stored);
    }
  }

  async #fetch(): Promise<Fetched[]> {
    const offsets = new Map<number, number>();
    for (const [partition, { backlog }] of this.#claimed)
      if (!backlog.isFull) offsets.set(partition, backlog.next);
    const waitMs = offsets.size < this.#claimed.size ? limits.busyFetchMs : limits.idleMs;
    try {
      if (!this.#active()) return [];
      if (offsets.size > 0) return await this.#parts.reader.fetch(offsets, waitMs);
      await this.#room();
    } catch (error) {
      if (error instanceof OutOfBounds) {
        await this.#claimed.get(error.partition)?.working;
        this.#unclaim(error.partition, error);
      } else if (!this.#stopping.signal.aborted) await this.#backOff(error);
    }
    return [];
  }

  /** Waits until a partition takes a batch from its backlog, or for as long as a fetch would. */
  async #room(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#madeRoom = resolve;
      timer = setTimeout(resolve, limits.idleMs);
    });
    clearTimeout(timer);
  }

  #startWork(partition: number): void {
    const claimed = this.#claimed.get(partition);
    if (claimed) claimed.working ??= this.#attempt(partition, () => this.#work(partition, claimed));
  }

  async #work(partition: number, claimed: Claimed): Promise<void> {
    const { claimant } = this.#parts;
    do {
      await this.#turn();
      if (!claimed.backlog.isEmpty && this.#active()) {
        const { records, offset, end } = claimed.backlog.take();
        this.#madeRoom();
        if (records.length > 0) await claimant.handle(partition, records, end);
        this.#uncommitted.set(partition, offset);
        this.#failures.delete(partition);
      }
      if (claimed.idleIsDue && this.#active()) {
        claimed.idleIsDue = false;
        await claimant.idle?.(partition);
      }
    } while (!claimed.backlog.isEmpty && this.#active());
    claimed.working = undefined;
  }

  /** Each batch starts a turn of the event loop after the last, so the Store works on one's commit during the next one's fold. */
  #turn(): Promise<void> {
    this.#lastTurn = this.#lastTurn.then(() => setImmediate());
    return this.#lastTurn;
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
    this.#claimed.delete(partition);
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
