import type { Event } from '../../events/events.ts';
import { traitsIn } from '../../reading/calls/classes.ts';
import { callOf, running } from '../actions/running.ts';

import { isReview } from '../review.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { exchange, isWorking, owingOf, tasks, type Wait } from './work.ts';

export const isWait = (reason?: string): reason is Wait =>
  reason === 'maybe-permission' || reason === 'awaits-subagent' || reason === 'awaits-job';

/** What the calls that are pending after this event may be waiting for, if anything but their own work. */
function waitInTurn(step: Step, { type }: Event): Wait | undefined {
  const { session } = step;
  const ending = type === 'action.finished' ? step.action : undefined;
  if (running.size(session) === (ending ? 1 : 0) && !ending?.settled) return undefined;
  const { seq: turnSeq } = turn.of(session);
  const pending = running
    .all(session)
    .filter((action) => action !== ending && !action.settled && action.seq >= turnSeq);
  if (pending.length === 0) return undefined;
  if (exchange.of(session).hidesPrompts) return 'maybe-permission';
  const delegated =
    tasks.all(session).some((task) => task.delegated) ||
    pending.some((action) => traitsIn(callOf(step, action)).effect === 'delegation');
  return delegated ? 'awaits-subagent' : undefined;
}

/** Whether this event ended a wait. A silence is then counted afresh: that time was not the agent's. */
export const waitEndedAt = ({ session, seq }: Step): boolean =>
  exchange.of(session).waitEndedSeq === seq;

/** Keeps track of what the agent is waiting for, or may be. It raises nothing. */
export const waits: Rule = {
  after(step, event) {
    if (isReview(event)) return;
    const { session } = step;
    const { clockMs } = session.head;
    const state = exchange.of(session);
    const working = event.type !== 'turn.ended' && isWorking(session);
    const found = working
      ? waitInTurn(step, event)
      : owingOf(session, state.overdue ? 0 : state.alarmedSeq);
    const reason = isWait(found) ? found : undefined;
    const { wait, waiting } = state;
    state.waiting = event.type === 'turn.waiting' || undefined;
    state.wait = reason && { reason, sinceMs: wait?.sinceMs ?? clockMs };
    const pauseEnded = wait && !reason && clockMs - wait.sinceMs >= limits.briefWaitMs;
    if (pauseEnded || (waiting && !state.waiting)) state.waitEndedSeq = step.seq;
  },
};
