import type { Event, EventType } from '../events/events.ts';
import { Message } from '../reading/readables.ts';
import { earlyResult, finishAction } from './actions/running.ts';
import { doubtOf } from './debt/hypotheses.ts';
import { lapseAll } from './incidents.ts';
import { limits } from './limits.ts';
import { isReview } from './review.ts';
import { allRules } from './rules/list.ts';
import type { Rules } from './rules/rules.ts';
import { type Session, Table } from './session.ts';
import { arm, disarm, type Output, type Step } from './step.ts';
import { type EarlierEntries, type Entry, trimmed } from './timeline.ts';
import { beginsTurn, beginTurn, endTurn, isLate, turn } from './turns.ts';

/** What the fold needs besides the session. */
export interface Context {
  rules: Rules;
  output: Output;
  earlier: EarlierEntries;
  /** Firings that are passed over, because they threw when these events were last folded. */
  failedTimers?: ReadonlySet<string>;
}

/** A timer's rule threw. The event that happened to bring its time is not to blame. */
export class TimerFailed extends Error {
  /** Names this one firing of the timer, for `failedTimers`. */
  readonly firing: string;

  constructor(firing: string, cause: unknown) {
    super(`the timer ${firing} failed`, { cause });
    this.firing = firing;
  }
}

/** An event as it reached the fold. Outside a log there is no `logMs`, and only `at` moves the clock. */
export interface Arrival {
  event: Event;
  logMs?: number;
  by?: string;
}

export const refusals = new Table<{ seq: number; event: string; reason: string }>('refusal');

type Handler<Result> = (step: Step, event: Event) => Result;

function byType<Result>(stage: 'refuse' | 'on'): Map<EventType, Handler<Result>[]> {
  const handlers = new Map<EventType, Handler<Result>[]>();
  for (const [type, handler] of allRules.flatMap((rule) => Object.entries(rule[stage] ?? {}))) {
    handlers.set(type as EventType, [
      ...(handlers.get(type as EventType) ?? []),
      handler as Handler<Result>,
    ]);
  }
  return handlers;
}

const checks = byType<string | undefined>('refuse');
const handlers = byType<void>('on');
const afterwards = allRules.flatMap((rule) => rule.after ?? []);
const timers = new Map(allRules.flatMap((rule) => Object.entries(rule.timers ?? {}))).set(
  'reopened',
  endAgain,
);

function stepOf(
  session: Session,
  { rules, output, earlier }: Context,
  logMs: number,
  by?: string,
): Step {
  const ruleset = rules.for(session.tenant, session.head.agent);
  return {
    session,
    rules: ruleset,
    output,
    earlier,
    seq: session.seen.count,
    logMs,
    by,
    notes: {},
    action: undefined,
    message: undefined,
    call: undefined,
    result: undefined,
  };
}

function nextTimer({ head }: Session): string | undefined {
  let next: string | undefined;
  let nextMs = Number.POSITIVE_INFINITY;
  for (const name in head.timers) {
    const dueMs = head.timers[name] as number;
    if (dueMs >= 0 && dueMs < nextMs) [next, nextMs] = [name, dueMs];
  }
  return next;
}

/** Fires the timers that are due by `untilMs` in session time, each at its own moment, but none later than `nowLogMs` in log time. */
function fireTimers(
  session: Session,
  context: Context,
  untilMs: number,
  nowLogMs = Number.POSITIVE_INFINITY,
): void {
  const { head } = session;
  for (
    let name = nextTimer(session);
    name && (head.timers[name] as number) <= untilMs;
    name = nextTimer(session)
  ) {
    head.clockMs = Math.max(head.clockMs, head.timers[name] as number);
    const logMs = head.backfill ? head.lastLogMs : head.clockMs + head.logAheadMs;
    const step = stepOf(session, context, Math.min(logMs, nowLogMs) || head.clockMs);
    const firing = `${name} at ${head.clockMs} before event ${step.seq}`;
    disarm(step, name);
    try {
      if (!context.failedTimers?.has(firing)) timers.get(name)?.(step);
    } catch (error) {
      throw new TimerFailed(firing, error);
    }
  }
}

/** The log time at which the session's next timer is due, if log time can bring it. */
export function nextDueLogMs(session: Session): number {
  const { head } = session;
  const name = head.backfill || head.phase === 'expired' ? undefined : nextTimer(session);
  return name ? (head.timers[name] as number) + head.logAheadMs : Number.POSITIVE_INFINITY;
}

/** Lets log time pass for a session that sends nothing. When this is called changes no result, only how soon it is known. */
export function advance(session: Session, context: Context, logMs: number): void {
  if (nextDueLogMs(session) <= logMs) fireTimers(session, context, logMs - session.head.logAheadMs);
}

/** Ends an idle session at log time `logMs`: open incidents lapse and timers stop. A late event brings it back. */
export function expire(session: Session, context: Context, logMs: number): void {
  advance(session, context, logMs);
  const { head } = session;
  if (!head.backfill) head.clockMs = Math.max(head.clockMs, logMs - head.logAheadMs);
  lapseAll(stepOf(session, context, logMs));
  head.timers = {};
  head.phase = 'expired';
}

function moveClock(session: Session, context: Context, { event, logMs }: Arrival): void {
  const { head } = session;
  // A review leaves history as history, or the clock would jump to the present and find silence there.
  const backfill =
    (event.backfill === true && event.source !== 'agent') || (head.backfill && isReview(event));
  let timeMs = Math.max(
    head.clockMs,
    event.at ? Math.min(Date.parse(event.at), logMs ?? Number.POSITIVE_INFINITY) : 0,
  );
  if (logMs !== undefined && !backfill) {
    if (head.clockMs) timeMs = Math.max(timeMs, logMs - head.logAheadMs);
    else timeMs ||= logMs;
  }
  if (!head.clockMs) {
    // Timers armed before the session had a time count from its first one.
    for (const [name, dueMs] of Object.entries(head.timers))
      if (dueMs >= 0) head.timers[name] = dueMs + timeMs;
    head.startedMs = timeMs;
  }
  if (logMs !== undefined) advance(session, context, logMs);
  // An event that is less late than the one before moves session time on faster than log time.
  fireTimers(session, context, timeMs, logMs);
  head.clockMs = Math.max(head.clockMs, timeMs);
  head.backfill = backfill;
  if (logMs === undefined) return;
  head.firstLogMs ||= logMs;
  head.lastLogMs = logMs;
  head.logAheadMs = logMs - head.clockMs;
}

function refusalOf(step: Step, event: Event): string | undefined {
  for (const check of checks.get(event.type) ?? []) {
    const reason = check(step, event);
    if (reason) return reason;
  }
  return undefined;
}

/** Ends a turn that late events have reopened, as it ended the first time. */
function endAgain(step: Step): void {
  const { open, ending } = turn.of(step.session);
  if (open && ending)
    apply(step, {
      type: 'turn.ended',
      session: step.session.id,
      agent: step.session.head.agent,
      ...ending,
    });
}

/** A late event reopens its turn for a moment, since more may be behind it. */
function enterTurn(step: Step, event: Event): void {
  if (isLate(step.session, event)) {
    turn.of(step.session).open = true;
    arm(step, 'reopened', limits.lateEventMs);
    return;
  }
  endAgain(step);
  beginTurn(step.session, step.seq);
}

function apply(step: Step, event: Event): void {
  const { session } = step;
  if (event.type === 'session.ended') {
    if (turn.peek(session)?.open) apply(step, { ...event, type: 'turn.ended', how: 'cut' });
    session.head.phase = 'ended';
  } else if (event.type === 'session.started' || event.type === 'user.message')
    session.head.phase = 'live';
  if (beginsTurn(event)) enterTurn(step, event);
  const speaks = event.type === 'user.message' || event.type === 'agent.message';
  step.message = speaks ? new Message(step.rules, event.text) : undefined;
  for (const handle of handlers.get(event.type) ?? []) handle(step, event);
  for (const after of afterwards) after(step, event);
  if (event.type === 'turn.ended') endTurn(session, event);
  else if (event.type === 'action.finished') finishAction(step, event);
  const result = event.type === 'action.started' && earlyResult(step, event);
  if (result) apply(step, result);
}

/** Why the session can take no more events. `fold` throws it. */
export const whyFull = (session: Session): string | undefined =>
  session.seen.count < limits.sessionEvents
    ? undefined
    : `a session holds at most ${limits.sessionEvents} events`;

/** Folds one event into its session, and gives its timeline entry. A repeat gives undefined and changes nothing. */
export function fold(session: Session, context: Context, arrival: Arrival): Entry | undefined {
  const { event, by } = arrival;
  if (session.seen.seqOf(event.source, event.id) >= 0) return undefined;
  if (whyFull(session)) throw new RangeError(whyFull(session));
  if (session.seen.count === 0) session.head.openedBy = by;
  if (session.head.phase !== 'expired' || !isReview(event)) {
    moveClock(session, context, arrival);
    if (session.head.phase === 'expired') session.head.phase = 'live';
  }

  const step = stepOf(session, context, arrival.logMs ?? session.head.clockMs, by);
  const doubt = doubtOf(session);
  const reason = refusalOf(step, event);
  if (reason) {
    step.notes.refused = reason;
    if (refusals.size(session) < limits.sessionRefusals)
      refusals.put(session, `${step.seq}`, { seq: step.seq, event: event.id, reason });
  } else apply(step, event);
  if (doubtOf(session) !== doubt) step.notes.doubt = doubtOf(session);
  session.seen.add(event.source, event.id);
  return { seq: step.seq, timeMs: session.head.clockMs, by, event: trimmed(event), ...step.notes };
}
