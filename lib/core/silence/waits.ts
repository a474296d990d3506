import type { Event } from '../../events/events.ts';
import type { Action } from '../actions/action.ts';
import { isRunning } from '../actions/deeds.ts';
import { delegates } from '../actions/running.ts';
import { isReview } from '../review.ts';
import type { Session } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { limits } from './limits.ts';
import { exchange, isWorking, owingOf, tasks, type Wait } from './work.ts';

export const isWait = (reason?: string): reason is Wait =>
  reason === 'maybe-permission' || reason === 'awaits-subagent' || reason === 'awaits-job';

const hasDelegated = (session: Session) => tasks.some(session, ({ delegated }) => delegated);

/** What the agent may be waiting for in the middle of its turn, after this event. */
function waitInTurn(step: Step, { type }: Event): Wait | undefined {
  const { session } = step;
  const ending = type === 'action.finished' ? step.action : undefined;
  const { hidesPrompts } = exchange.of(session);
  const explainsAny = hidesPrompts || hasDelegated(session);
  const explains = (action: Action) =>
    action !== ending && (explainsAny || delegates(step, action));
  if (!isRunning(session, explains)) return undefined;
  return hidesPrompts ? 'maybe-permission' : 'awaits-subagent';
}

/** What may explain a silence in the middle of a turn. An agent that polls its subagents waits between its calls too. */
export function excuseInTurn(session: Session): Wait | undefined {
  const { wait, polledMs } = exchange.of(session);
  const polling = polledMs !== undefined && session.head.clockMs - polledMs < limits.briefWaitMs;
  return wait?.reason ?? (polling ? 'awaits-subagent' : undefined);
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
    if (wait && working && hasDelegated(session)) state.polledMs = clockMs;
    const pauseEnded = wait && !reason && clockMs - wait.sinceMs >= limits.briefWaitMs;
    if (pauseEnded || (waiting && !state.waiting)) state.waitEndedSeq = step.seq;
  },
};
