import { limits } from '../limits.ts';
import type { ShardReader, Write } from '../store/store.ts';

export interface WakesOptions {
  /** The ranking that holds the wakes. */
  key: string;
  /** The most that `takeDue` gives at once, which bounds the commit that follows. */
  limit: number;
  /** The log time that the worker had reached, if it stores that. */
  logMs?: number;
  /** Appends a record that means nothing to the worker's partition. */
  tick?(): Promise<void>;
  /** Only decides when to tick. No worker's result depends on it. */
  wallClockMs?(): number;
}

/**
 * A worker's timers: names, ranked in its shard by the log time at which to look at each again.
 * They come due only as records bring that time, so a worker that lags never acts too early.
 */
export class Wakes {
  /** The partition's log time. It never runs backwards, even if a broker's clock does. */
  logMs: number;
  /** No wake is earlier, so until then the Store need not be asked. */
  private earliestMs = 0;
  private tickedAtMs = Number.NEGATIVE_INFINITY;
  private readonly shard: ShardReader;
  private readonly options: WakesOptions;

  constructor(shard: ShardReader, options: WakesOptions) {
    this.shard = shard;
    this.options = options;
    this.logMs = options.logMs ?? 0;
  }

  get anyDue(): boolean {
    return this.earliestMs <= this.logMs;
  }

  /** Moves log time on to a record's time, and gives it. */
  passTo(timeMs: number): number {
    this.logMs = Math.max(this.logMs, timeMs);
    return this.logMs;
  }

  /** The write that sets or moves a wake. */
  set(name: string, atMs: number): Write {
    this.earliestMs = Math.min(this.earliestMs, atMs);
    return ['rank', this.options.key, atMs, name];
  }

  cancel(name: string): Write {
    return ['unrank', this.options.key, name];
  }

  /** The next names whose time has come. The next commit has to `set` or `cancel` each. */
  async takeDue(): Promise<string[]> {
    if (!this.anyDue) return [];
    const { key, limit } = this.options;
    const earliest = await this.shard.ranking(key, { limit: limit + 1 });
    const due = earliest.slice(0, limit).filter(({ score }) => score <= this.logMs);
    this.earliestMs = earliest[due.length]?.score ?? Number.POSITIVE_INFINITY;
    return due.map(({ member }) => member);
  }

  /** Has `settle` commit one page of due names after another, until none is left. */
  async settleDue(settle: (due: string[]) => Promise<void>): Promise<void> {
    while (this.anyDue) {
      const due = await this.takeDue();
      if (due.length > 0) await settle(due);
    }
  }

  /**
   * For an idle partition, where no record would bring the time. The tick queues behind any backlog,
   * so all that happened before a timer is folded before it fires.
   */
  async tickIfDue(): Promise<void> {
    const wallMs = (this.options.wallClockMs ?? Date.now)();
    if (wallMs < Math.max(this.earliestMs, this.tickedAtMs + limits.tickRetryMs)) return;
    this.tickedAtMs = wallMs;
    await this.options.tick?.();
  }
}
