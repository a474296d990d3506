import type { Action } from '../actions/action.ts';
import {
  deedsInTurn,
  facts,
  fits,
  follows,
  hasChanged,
  hasGap,
  isRunning,
} from '../actions/deeds.ts';
import { traitsOf } from '../actions/running.ts';
import { raise } from '../incidents.ts';
import type { Session } from '../session.ts';
import { tasks } from '../silence/work.ts';
import type { Step } from '../step.ts';
import { turn } from '../turns.ts';
import {
  forget,
  isGuess,
  type Owed,
  pendingOf,
  promiseCounts,
  type Reason,
  save,
  settle,
} from './records.ts';

const whyUnkept: Record<Reason, string> = {
  'no-call': 'no tool call followed',
  'cut-stream': 'its turn was cut before it acted',
  'only-read': 'it only read',
  'no-op': 'its only call did nothing',
  unrelated: 'its calls did something else',
  unfinished: 'its call never finished',
  'failure-unsaid': 'the attempt failed and it did not say so',
  stalled: 'it then did nothing',
  'maybe-done': 'nothing that followed is plainly that work',
  'maybe-waiting': 'no tool call followed, perhaps because it is waiting for other work',
  'unclear-words': 'no tool call followed, if its words were meant so',
};

function markUnkept(step: Step, promise: Owed, reason: Reason, events: string[]): void {
  Object.assign(promise, { state: 'unkept', reason, untoldSince: turn.of(step.session).number });
  save(step.session, promise);
  promiseCounts.of(step.session).unkept += 1;
  step.output.promises.push(isGuess(promise) ? 'doubtful' : 'unkept');
  const { event, receipt, calls = [] } = promise;
  raise(step, 'promise.unkept', promise.event, {
    summary: `The agent said that it was doing something, but ${whyUnkept[reason]}.`,
    quote: promise.quote,
    reason,
    events: [...new Set([event, ...(receipt ? [receipt.event] : []), ...calls, ...events])],
  });
}

/** How the time for keeping a promise ran out: its turn was completed or cut, or it hung. */
type Lapse = 'no-call' | 'cut-stream' | 'stalled';

/** The trace does not show when a background job ends, so "I'll check the result" may be meant for one of an earlier turn. */
function mayWait(session: Session, { work }: Owed): boolean {
  const since = work.needs === 'look' ? 0 : turn.of(session).seq;
  return tasks.size(session) > 0 || (facts.peek(session)?.backgroundSeq ?? -1) >= since;
}

/** Whether it takes no guess to say that the calls after a promise were not its work. */
function isPlainMiss(
  session: Session,
  { nearest, work, answer, handedOver }: Owed,
  lapse: Lapse,
): boolean {
  if (nearest === 'failure-unsaid') {
    // An agent that is cut off after a failure has had no chance to tell of it.
    const passedOver = answer === 'remark' || (lapse !== 'cut-stream' && !hasChanged(session));
    return handedOver === true || (work.needs !== 'look' && passedOver);
  }
  // An agent that has changed something may have announced it afterwards, or gone on by other means.
  if (lapse === 'stalled' || hasChanged(session)) return false;
  if (work.needs === 'change') return !work.figurative;
  // Any read can be a look or a run, so only a turn of nothing but no-ops is sure to lack them.
  return deedsInTurn(session).every(({ effect }) => effect === 'noop');
}

/** A turn is rarely cut right after its closing words, so there even doubtful ones were leading to work. */
const isCutShort = ({ nearest, answer }: Owed, lapse: Lapse) =>
  lapse === 'cut-stream' && !nearest && !answer;

/** Why a promise is unkept. Whatever rests on a guess has a reason of its own, which pages nobody. */
function reasonOf(step: Step, promise: Owed, lapse: Lapse): Reason {
  const { session } = step;
  const { nearest, work } = promise;
  const isAttempt = (action: Action) =>
    follows(action, promise) && fits(traitsOf(step, action), work);
  if (isRunning(session, isAttempt)) return 'unfinished';
  if (isCutShort(promise, lapse)) return lapse;
  if (promise.doubt) return 'unclear-words';
  if (nearest === 'unrelated') return nearest;
  if (promise.answer === 'explanation' || (nearest && !isPlainMiss(session, promise, lapse)))
    return 'maybe-done';
  if (promise.patient && !promise.receipt && mayWait(session, promise)) return 'maybe-waiting';
  return lapse === 'cut-stream' && !promise.receipt ? lapse : (nearest ?? lapse);
}

/** Gives up on the pending promises. */
export function callIn(step: Step, lapse: Lapse, events: string[]): void {
  for (const promise of pendingOf(step.session)) {
    const tried = promise.nearest === 'failure-unsaid' || promise.nearest === 'no-op';
    // What read as a closing report has turned out to be one.
    if (promise.doubt === 'report' && !isCutShort(promise, lapse)) forget(step.session, promise);
    else if (hasGap(step, promise.source)) settle(step, promise, 'unproven');
    // The user has watched one attempt after another come to nothing, so one more hides nothing.
    else if (tried && promise.retry) settle(step, promise, 'attempted');
    else markUnkept(step, promise, reasonOf(step, promise, lapse), events);
  }
}
