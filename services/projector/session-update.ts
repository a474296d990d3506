import {
  type Arrival,
  advance,
  type Context,
  expire,
  fold,
  nextDueLogMs,
  TimerFailed,
} from '../../lib/core/fold.ts';
import { incidents } from '../../lib/core/incidents.ts';
import { memories } from '../../lib/core/memory/records.ts';
import type { Rules } from '../../lib/core/rules/rules.ts';
import type { Session } from '../../lib/core/session.ts';
import { Output } from '../../lib/core/step.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { Wakes } from '../../lib/platform/commit/wakes.ts';
import type { Settings } from '../../lib/platform/settings.ts';
import type { ShardReader, Write } from '../../lib/platform/store/store.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import {
  incidentListing,
  listedDoubt,
  placingOf,
  sessionListing,
  standing,
  tallyOf,
  titleListing,
} from '../../lib/state/sessions/listings.ts';
import { isDueForPacking, pack, save } from '../../lib/state/sessions/state.ts';
import { discarding, erasure } from '../../lib/state/sessions/stub.ts';
import { appended, emptiesTail, sealed } from '../../lib/state/sessions/timeline.ts';
import type { Stored } from './cache.ts';
import { type Share, shareOf } from './gauges.ts';

export type Lifetimes = Pick<Settings, 'sessionIdleMs' | 'sessionEndedMs' | 'auditMs'>;

const deservesAudit = (session: Session) =>
  session.head.kept || incidents.size(session) > 0 || memories.size(session) > 0;

/** The commit that a session is saved into. */
export interface Saving {
  shard: ShardReader;
  wakes: Wakes;
  /** Whether the installation has an archive. */
  archives: boolean;
  writes: Write[];
  /** Writes that follow all the others, since they need what the Store has of a timeline's last page. */
  sealing: (() => Promise<Write[]>)[];
}

/** What threw when the same records were last folded into a session, and is now passed over. */
export interface Failed {
  timers?: Set<string>;
  /** By log time. Such a session still expires, but its incidents do not lapse. */
  expiries?: Set<number>;
}

export class ExpiryFailed extends Error {
  readonly logMs: number;

  constructor(logMs: number, cause: unknown) {
    super('the session could not expire', { cause });
    this.logMs = logMs;
  }
}

/** One session's part in one batch: what is folded into it, and the writes that follow. It does no I/O. */
export class SessionUpdate {
  readonly stored: Stored;
  readonly output = new Output();
  readonly entries: Entry[] = [];
  readonly shareBefore: Share;
  /** The session is deleted, or has outlived its audit period. */
  gone = false;
  private readonly key: string;
  private readonly lifetimes: Lifetimes;
  private readonly context: Context;
  private readonly failed: Failed;
  private readonly savedEvents: number;
  private readonly savedDoubt: number;
  private readonly hadTitle: boolean;
  private readonly wasExpired: boolean;

  /** `citedEntries` are those from the Store that the batch's events cite, by `seq`. */
  constructor(
    key: string,
    stored: Stored,
    { rules, lifetimes }: { rules: Rules; lifetimes: Lifetimes },
    failed: Failed,
    citedEntries?: Map<number, Entry>,
  ) {
    this.failed = failed;
    this.key = key;
    this.stored = stored;
    this.lifetimes = lifetimes;
    this.savedEvents = stored.session.seen.count;
    this.savedDoubt = listedDoubt(stored.session);
    this.hadTitle = stored.session.head.title !== undefined;
    this.wasExpired = stored.session.head.phase === 'expired';
    this.shareBefore = shareOf(this.savedEvents > 0 ? stored.session : undefined);
    const earlier = (seq: number) =>
      seq < this.savedEvents ? citedEntries?.get(seq) : this.entries[seq - this.savedEvents];
    this.context = { rules, output: this.output, earlier, failedTimers: failed.timers };
  }

  /** Lets log time pass: timers fire, the session expires, and at last it is gone. */
  passTime(logMs: number): void {
    const { session } = this.stored;
    if (session.seen.count === 0) return;
    if (session.head.phase !== 'expired' && this.endOfPhaseMs() <= logMs)
      this.expire(this.endOfPhaseMs());
    this.gone = session.head.phase === 'expired' && this.endOfPhaseMs() <= logMs;
    advance(session, this.context, logMs);
  }

  fold(arrival: Arrival): void {
    const entry = fold(this.stored.session, this.context, arrival);
    if (entry) this.entries.push(entry);
  }

  delete(logMs: number): void {
    this.expire(logMs);
    this.gone = true;
  }

  /**
   * `woken` says that the session's wake has come, and has to be set anew. A wake that has not come is only
   * ever moved earlier: most events put it off, and a needless wake costs less than a write for each of them.
   */
  save(into: Saving, woken: boolean): void {
    const { key, stored } = this;
    const { session } = stored;
    const { writes, wakes } = into;
    if (this.gone) {
      for (const write of erasure(key, session)) writes.push(write);
      if (into.archives && deservesAudit(session)) writes.push(discarding(key, session.head));
      return;
    }
    this.saveListings(into);
    const wakeMs = Math.ceil(Math.min(nextDueLogMs(session), this.endOfPhaseMs()));
    if (woken || wakeMs < stored.wakeMs) {
      stored.wakeMs = wakeMs;
      writes.push(['set', keys.state(key), 'wake', `${wakeMs}`], wakes.set(key, wakeMs));
    }
    if (isDueForPacking(session, this.savedEvents)) {
      const others = ['wake', `${stored.wakeMs}`, 'tally', JSON.stringify(stored.tally)];
      writes.push(...pack(session, others));
    } else save(session, this.savedEvents, writes);
    const lines = this.entries.map((entry) => JSON.stringify(entry));
    if (emptiesTail(this.savedEvents, lines.length))
      into.sealing.push(() => sealed(into.shard, key, lines));
    else if (lines.length > 0) writes.push(appended(key, lines));
    if (session.head.phase === 'expired')
      writes.push(['rank', keys.toArchive, session.head.lastLogMs, key]);
    for (const evidence of this.output.evidence) {
      writes.push([
        'set',
        keys.vault(session.tenant, evidence.hash),
        session.id,
        JSON.stringify(evidence),
      ]);
    }
  }

  private saveListings({ writes, wakes }: Saving): void {
    const { stored } = this;
    const { session } = stored;
    const changed = session.changed?.get(incidents.name);
    if (this.savedEvents === 0) writes.push(...sessionListing(session, session.head.firstLogMs));
    if (!this.hadTitle) writes.push(...titleListing(session, wakes.logMs));
    for (const id of changed?.keys() ?? []) {
      const incident = incidents.get(session, id);
      if (incident) writes.push(...incidentListing(session, placingOf(incident)));
    }
    if (changed) {
      stored.tally = tallyOf(session);
      writes.push(['set', keys.state(this.key), 'tally', JSON.stringify(stored.tally)]);
    }
    const expiryChanged = this.wasExpired !== (session.head.phase === 'expired');
    if (changed || expiryChanged || listedDoubt(session) !== this.savedDoubt)
      writes.push(...standing(session, stored.tally));
  }

  private expire(logMs: number): void {
    const { session } = this.stored;
    if (this.failed.expiries?.has(logMs)) {
      advance(session, this.context, logMs);
      Object.assign(session.head, { timers: {}, phase: 'expired' });
      return;
    }
    try {
      expire(session, this.context, logMs);
    } catch (error) {
      throw error instanceof TimerFailed ? error : new ExpiryFailed(logMs, error);
    }
  }

  /** When a live or ended session expires, or an expired one goes. */
  private endOfPhaseMs(): number {
    const { session } = this.stored;
    const { phase, lastLogMs } = session.head;
    const { sessionIdleMs, sessionEndedMs, auditMs } = this.lifetimes;
    if (phase === 'expired') return lastLogMs + (deservesAudit(session) ? auditMs : 0);
    return lastLogMs + (phase === 'ended' ? sessionEndedMs : sessionIdleMs);
  }
}
