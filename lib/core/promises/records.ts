import type { Source } from '../../events/events.ts';
import type { Work } from '../../reading/speech/work.ts';
import type { Deed, Moment } from '../actions/deeds.ts';
import { incidentOf, resolve } from '../incidents.ts';
import { isoTime, part, type Session, Table } from '../session.ts';
import type { Step } from '../step.ts';
import { kinds } from './kinds.ts';
import { limits } from './limits.ts';

export type Reason = keyof (typeof kinds)['promise.unkept']['reasons'];

/** A promise as a report lists it. */
export interface Listed {
  /** The id of the agent's message. */
  event: string;
  seq: number;
  at?: string;
  quote: string;
  /** docs/promises.md says what each means. */
  state:
    | 'pending'
    | 'kept'
    | 'unkept'
    | 'cancelled'
    | 'withdrawn'
    | 'replaced'
    | 'attempted'
    | 'dismissed'
    | 'unproven';
  /** What kept it. A promise that the message itself delivered has none. */
  receipt?: { action: string; tool: string; event: string; external: boolean; failed: boolean };
  /** Why it is, or once was, unkept. */
  reason?: Reason;
}

/** A promise that later events can still change. */
export interface Owed extends Listed, Moment {
  work: Work;
  source: Source;
  turn: number;
  /** It was made while call after call was coming to nothing, or is a look that has failed more than once. */
  retry?: boolean;
  /** Its words may as well be advice, or stand in a closing report. */
  doubt?: 'wording' | 'report';
  /** Its words may be meant for when a subagent or a job has finished. */
  patient?: boolean;
  /** Its words say "I, now", so it takes no guess to call them a promise. */
  firm?: boolean;
  /** The results of the latest calls that followed it. */
  calls?: string[];
  /** What the agent has said since the promise, or since the latest call that followed it. */
  answer?: 'remark' | 'explanation';
  /** The nearest that an action has come to keeping it. */
  nearest?: Reason;
  /** The turn in which it was found unkept, until the agent has had its chance to own up. */
  untoldSince?: number;
  /** The `at` of an admission that arrived while an action was running, and so perhaps ahead of the failure. */
  admittedMs?: number;
  /** The delegated task that keeps it, unless that fails. */
  task?: string;
  /** That task failed. */
  handedOver?: boolean;
}

export const owed = new Table<Owed>('owed');
const settled = new Table<Listed>('promise');
export const promiseCounts = part('promises', () => ({ settled: 0, unkept: 0 }));

export const owedOf = (session: Session): Owed[] => owed.all(session).sort((a, b) => a.seq - b.seq);
export const pendingOf = (session: Session): Owed[] =>
  owed.size(session) ? owedOf(session).filter(({ state }) => state === 'pending') : [];
export const save = (session: Session, promise: Owed): void =>
  owed.put(session, `${promise.seq}`, promise);

export const receiptOf = ({ action, tool, event, external, failed }: Deed): Listed['receipt'] => ({
  action,
  tool,
  event,
  external,
  failed,
});

function listed(session: Session, promise: Owed): Listed {
  const { event, seq, atMs, at, quote, state, receipt, reason } = promise;
  const dismissed = state === 'unkept' && incidentOf(session, 'promise.unkept', event)?.dismissal;
  return {
    event,
    seq,
    at: at ?? isoTime(atMs ?? 0),
    quote,
    state: dismissed ? 'dismissed' : state,
    receipt,
    reason,
  };
}

/** The latest promises of a session, oldest first. */
export const promisesOf = (session: Session): Listed[] =>
  [...settled.all(session), ...owed.all(session).map((promise) => listed(session, promise))].sort(
    (a, b) => a.seq - b.seq,
  );

/** Whether somebody has been told of the unkept promise, and has not dismissed it. Only then can it cause another finding. */
export function stands(session: Session, { state, event }: Owed): boolean {
  const incident = state === 'unkept' ? incidentOf(session, 'promise.unkept', event) : undefined;
  return incident?.mode === 'notify' && !incident.dismissal;
}

export const isGuess = ({ reason }: Listed): boolean =>
  reason !== undefined && kinds['promise.unkept'].reasons[reason] === 'shadow';

/** Drops words that were followed in case they were a promise, and were none. */
export const forget = (session: Session, { seq }: Owed): void => owed.delete(session, `${seq}`);

/** Stops following a promise, and lists it as it stands. */
export function shelve(session: Session, promise: Owed): void {
  const counts = promiseCounts.of(session);
  if (promise.state === 'unkept') counts.unkept -= 1;
  owed.delete(session, `${promise.seq}`);
  settled.put(session, `${counts.settled++ % limits.listedPromises}`, listed(session, promise));
}

/** Ends a promise, and its incident if it has one. With a `task` it is followed until that finishes. */
export function settle(
  step: Step,
  promise: Owed,
  state: Exclude<Listed['state'], 'pending' | 'unkept' | 'dismissed'>,
): void {
  if (promise.state === 'unkept') {
    promiseCounts.of(step.session).unkept -= 1;
    resolve(step, 'promise.unkept', promise.event, `the promise was ${state}`);
  }
  const isLate = promise.state === 'unkept' && state === 'kept' && !isGuess(promise);
  if (promise.state !== state) step.output.promises.push(isLate ? 'kept_late' : state);
  promise.state = state;
  if (promise.task) save(step.session, promise);
  else shelve(step.session, promise);
}
