import { doubtOf } from '../../lib/core/debt/hypotheses.ts';
import { cited } from '../../lib/core/evidence.ts';
import {
  type Arrival,
  advance,
  type Context,
  expire,
  fold,
  nextDueLogMs,
  TimerFailed,
} from '../../lib/core/fold.ts';
import { incidentOf, incidents } from '../../lib/core/incidents.ts';
import { memories } from '../../lib/core/memory/verdicts.ts';
import type { Rules } from '../../lib/core/rules/rules.ts';
import type { Session } from '../../lib/core/session.ts';
import { Output } from '../../lib/core/step.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { Wakes } from '../../lib/platform/commit/wakes.ts';
import type { Settings } from '../../lib/platform/settings.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { keys, type Listed, listing, save } from '../../lib/state/sessions/layout.ts';
import type { Stored } from './cache.ts';
import { type Share, shareOf } from './gauges.ts';

export type Lifetimes = Pick<Settings, 'sessionIdleMs' | 'sessionEndedMs' | 'auditMs'>;

const deservesAudit = (session: Session) =>
  session.head.kept || incidents.size(session) > 0 || memories.size(session) > 0;
export const listedDoubt = (session: Session) =>
  session.head.phase === 'expired' ? 0 : doubtOf(session);

/** The writes that take all of a session out of its shard. */
export function erasure(key: string, session: Session): Write[] {
  const listed: Listed = [session.tenant, session.id, session.head.agent];
  const writes: Write[] = [
    ['drop', keys.state(key)],
    ['drop', keys.timeline(key)],
    ['unrank', keys.wakes, key],
  ];
  writes.push(...listing('sessions', listed), ...listing('indebted', listed));
  for (const { kind, subject } of incidents.all(session)) {
    const entry: Listed = [session.tenant, session.id, session.head.agent, kind, subject];
    writes.push(...listing('incidents', entry), ...listing('open', entry));
  }
  for (const hash of cited.all(session))
    writes.push(['unset', keys.vault(session.tenant, hash), session.id]);
  return writes;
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
    this.shareBefore = shareOf(this.savedEvents > 0 ? stored.session : undefined);
    const archive = (seq: number) =>
      seq < this.savedEvents ? citedEntries?.get(seq) : this.entries[seq - this.savedEvents];
    this.context = { rules, output: this.output, archive, failedTimers: failed.timers };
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
  save(writes: Write[], wakes: Wakes, woken: boolean): void {
    const { key, stored } = this;
    const { session } = stored;
    const listed: Listed = [session.tenant, session.id, session.head.agent];
    if (this.gone) {
      for (const write of erasure(key, session)) writes.push(write);
      return;
    }
    save(session, this.savedEvents, writes);
    if (this.entries.length > 0)
      writes.push([
        'push',
        keys.timeline(key),
        ...this.entries.map((entry) => JSON.stringify(entry)),
      ]);
    const wakeMs = Math.ceil(Math.min(nextDueLogMs(session), this.endOfPhaseMs()));
    if (woken || wakeMs < stored.wakeMs) {
      stored.wakeMs = wakeMs;
      writes.push(['set', keys.state(key), 'wake', `${wakeMs}`], wakes.set(key, wakeMs));
    }
    if (this.savedEvents === 0)
      writes.push(...listing('sessions', listed, session.head.firstLogMs));
    if (listedDoubt(session) !== this.savedDoubt)
      writes.push(...listing('indebted', listed, listedDoubt(session) || undefined));
    for (const { kind, subject, state, change } of this.output.signals) {
      if (change === 'updated') continue;
      const entry: Listed = [session.tenant, session.id, session.head.agent, kind, subject];
      const score = incidentOf(session, kind, subject)?.logMs;
      writes.push(
        ...listing('incidents', entry, score),
        ...listing('open', entry, state === 'open' ? score : undefined),
      );
    }
    for (const evidence of this.output.evidence) {
      writes.push([
        'set',
        keys.vault(session.tenant, evidence.hash),
        session.id,
        JSON.stringify(evidence),
      ]);
    }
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
