import type { Event } from '../../events/events.ts';
import type { Message } from '../../reading/readables.ts';
import { speaksIn } from '../../reading/speech/speakers.ts';
import { incidentOf, raise, resolve } from '../incidents.ts';
import type { Session } from '../session.ts';
import { arm, disarm, type Rule, type Step } from '../step.ts';
import { excuseInTurn, isWait, waitEndedAt } from './waits.ts';
import {
  exchange,
  isWorking,
  minuteMs,
  type Owing,
  owingOf,
  type Task,
  tasks,
  type Wait,
} from './work.ts';

type Reason = 'mid-turn' | Owing | Wait;

const situations: Record<Reason, string> = {
  'mid-turn': 'Work is open',
  'unkept-promise': 'A promise is unkept',
  'open-task': 'A task is open',
  'unreported-result': 'The work that it promised to report on has ended',
  'maybe-permission': 'A call is pending, perhaps on a permission,',
  'awaits-subagent': 'A subagent is at work',
  'awaits-job': 'A report is promised on work that may still be running,',
};

/** Ends the present silence, and its incident if it has one. */
function end(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.overdue) resolve(step, 'silence.overdue', state.overdue, resolution);
  state.overdue = state.quiet = undefined;
}

/** The session time at which a silence that began at `sinceMs` becomes overdue. */
function deadline({ session, rules: { thresholds } }: Step, sinceMs: number): number {
  let dueMs = sinceMs + thresholds.overdueMinutes * minuteMs;
  const { stated } = exchange.of(session);
  if (!stated && tasks.size(session) === 0) return dueMs;
  for (const { startedMs, estimateMs = 0 } of [
    ...tasks.all(session),
    ...(stated ? [stated] : []),
  ]) {
    if (
      estimateMs < thresholds.shortTaskMinutes * minuteMs ||
      estimateMs > thresholds.longTaskMinutes * minuteMs
    )
      continue;
    dueMs = Math.min(
      dueMs,
      Math.max(sinceMs, startedMs) + thresholds.shortTaskOverdueMinutes * minuteMs,
    );
  }
  return dueMs;
}

/** Keeps the timer in step with whatever the event did to the open work. */
function watch(step: Step, event: Event): void {
  const { session } = step;
  const { head } = session;
  const state = exchange.of(session);
  const working = event.type !== 'turn.ended' && isWorking(session);
  // An open incident stands for all that is owed. A new one needs a cause that has had none.
  const owing = working ? undefined : owingOf(session, state.overdue ? 0 : state.alarmedSeq);
  const open = head.phase !== 'ended' && (working || owing !== undefined);
  if (!open) end(step, 'the work closed');
  else if (waitEndedAt(step)) {
    const incident = state.overdue && incidentOf(session, 'silence.overdue', state.overdue);
    // A silence that was overdue before the wait began is still the same silence.
    if (!incident || isWait(incident.reason)) end(step, 'the wait ended');
  }
  if (!open || state.waiting) {
    state.quiet = undefined;
    disarm(step, 'overdue');
    return;
  }
  state.quiet ??= { event: event.id, sinceMs: head.clockMs };
  // A silence that began before the session had a time counts from its first one.
  state.quiet.sinceMs ||= head.startedMs;
  if (!state.overdue) arm(step, 'overdue', deadline(step, state.quiet.sinceMs) - head.clockMs);
}

function reasonNow(session: Session): Reason | undefined {
  const { alarmedSeq } = exchange.of(session);
  const reason = isWorking(session)
    ? (excuseInTurn(session) ?? 'mid-turn')
    : owingOf(session, alarmedSeq);
  const isLate = ({ startedMs, estimateMs }: Task) =>
    estimateMs !== undefined && startedMs + estimateMs <= session.head.clockMs;
  return reason === 'awaits-subagent' && tasks.all(session).some(isLate) ? 'open-task' : reason;
}

/** Work is open, and the agent has said nothing for long. */
export const overdue: Rule = {
  on: {
    'agent.message'(step) {
      if (speaksIn(step.message as Message)) end(step, 'the agent spoke');
    },
    'action.started'(step) {
      // Nobody reads a subagent's words until its last ones, so it is silent only when it stalls.
      if (step.session.head.parent) end(step, 'the subagent went on');
    },
    'session.ended': (step) => end(step, 'the session ended'),
  },
  after: watch,
  timers: {
    overdue(step) {
      const { session } = step;
      const state = exchange.of(session);
      const reason = reasonNow(session);
      if (!state.quiet || !reason) return;
      const { clockMs, startedMs } = session.head;
      const minutes = Math.round((clockMs - (state.quiet.sinceMs || startedMs)) / minuteMs);
      state.overdue = state.quiet.event;
      if (!isWorking(session)) state.alarmedSeq = step.seq;
      raise(step, 'silence.overdue', state.overdue, {
        summary: `${situations[reason]} and the agent has said nothing for ${minutes} minutes.`,
        reason,
        events: [state.overdue],
      });
    },
  },
};
