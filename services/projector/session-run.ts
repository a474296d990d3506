import { TimerFailed, whyFull } from '../../lib/core/fold.ts';
import type { Rules } from '../../lib/core/rules/rules.ts';
import { Session } from '../../lib/core/session.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { noIncidents } from '../../lib/state/sessions/listings.ts';
import type { SessionCache, Stored } from './cache.ts';
import type { Reading } from './inbox.ts';
import { ExpiryFailed, type Failed, type Lifetimes, SessionUpdate } from './session-update.ts';

export interface Arrived {
  /** It names its partition when that is not the shard's own, as after a change in the partition count. */
  record: LogRecord & { partition?: number };
  reading: Reading;
  /** The partition's log time when the record arrived. */
  logMs: number;
}

interface Needs {
  cache: SessionCache;
  rules: Rules;
  lifetimes: Lifetimes;
  logger: Logger;
}

/** A record of the session, or with a number, log time that passes without one. */
type Input = Arrived | number;

/**
 * All that one batch feeds to one session. A rule that throws may leave the session half changed, so
 * the run then starts again from the Store, without the one record or timer that failed.
 */
export class SessionRun {
  /** Usually one. A session that goes and begins anew within the batch has several. */
  updates: SessionUpdate[] = [];
  /** Records that become dead letters, each with the reason. */
  readonly rejected = new Map<Arrived, string>();
  private readonly key: string;
  private readonly needs: Needs;
  private readonly cited: Map<number, Entry> | undefined;
  private readonly inputs: Input[] = [];
  private readonly failed: Failed = {};

  constructor(key: string, needs: Needs, stored?: Stored, cited?: Map<number, Entry>) {
    this.key = key;
    this.needs = needs;
    this.cited = cited;
    if (stored) this.begin(stored, cited);
  }

  /** Signals, notices and pieces of evidence so far. */
  get outputs(): number {
    let count = 0;
    for (const { output } of this.updates)
      count += output.signals.length + output.memories.length + output.evidence.length;
    return count;
  }

  /** Gives a promise only when a rule has failed, which spares the usual record an `await`. */
  feed(input: Input): Promise<void> | undefined {
    this.inputs.push(input);
    return this.apply(input) ? undefined : this.startAgain();
  }

  private async startAgain(): Promise<void> {
    do {
      const stored = (await this.needs.cache.take([this.key])).get(this.key);
      this.updates = [];
      if (stored) this.begin(stored, this.cited);
    } while (!this.inputs.every((input) => this.apply(input)));
  }

  private begin(stored: Stored, cited?: Map<number, Entry>): SessionUpdate {
    const update = new SessionUpdate(this.key, stored, this.needs, this.failed, cited);
    this.updates.push(update);
    return update;
  }

  private get current(): SessionUpdate | undefined {
    const last = this.updates.at(-1);
    return last?.gone ? undefined : last;
  }

  /** False when a rule threw. What made it throw is then left out from here on. */
  private apply(input: Input): boolean {
    try {
      this.current?.passTime(typeof input === 'number' ? input : input.logMs);
      if (typeof input !== 'number' && !this.rejected.has(input)) this.take(input);
      return true;
    } catch (error) {
      this.needs.logger.error({ err: error, session: this.key }, 'a rule failed');
      this.blame(input, error as Error);
      return false;
    }
  }

  private take(arrived: Arrived): void {
    const { reading, logMs } = arrived;
    const { current } = this;
    if (reading.kind === 'deletion') current?.delete(logMs);
    if (reading.kind === 'keeping' && current) current.stored.session.head.kept = true;
    if (reading.kind !== 'event') return;
    const { tenant, event, by } = reading;
    const update =
      current ??
      this.begin({
        session: new Session(tenant, event.session, event.agent),
        wakeMs: Number.POSITIVE_INFINITY,
        tally: noIncidents,
        bytes: 0,
      });
    const full = whyFull(update.stored.session);
    if (full) this.rejected.set(arrived, full);
    else update.fold({ event, logMs, by });
  }

  private blame(input: Input, error: Error): void {
    const { failed } = this;
    if (error instanceof TimerFailed) failed.timers = new Set(failed.timers).add(error.firing);
    else if (error instanceof ExpiryFailed)
      failed.expiries = new Set(failed.expiries).add(error.logMs);
    else if (typeof input === 'number' || this.rejected.has(input)) throw error;
    else this.rejected.set(input, `a rule failed on it: ${error.message}`);
  }
}
