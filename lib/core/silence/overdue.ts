import type { Event } from '../../events/events.ts';
import type { Message } from '../../reading/readables.ts';
import { speaksIn } from '../../reading/speech/speakers.ts';
import { raise, resolve } from '../incidents.ts';
import { arm, disarm, type Rule, type Step } from '../step.ts';
import { turn } from '../turns.ts';
import { exchange, isOwing, minuteMs, tasks } from './work.ts';

function endOverdue(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.overdue) resolve(step, 'silence.overdue', state.overdue, resolution);
  state.overdue = undefined;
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

/** Keeps the overdue timer in step with whatever the event did to the open work. */
function watch(step: Step, event: Event): void {
  const { session } = step;
  const { head } = session;
  const state = exchange.of(session);
  state.waiting = event.type === 'turn.waiting' || undefined;
  const inTurn = event.type !== 'turn.ended' && turn.peek(session)?.open && !state.idle;
  const open = head.phase !== 'ended' && (inTurn || isOwing(session));
  if (!open) endOverdue(step, 'the work closed');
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

/** Work is open, and the agent has said nothing for long. */
export const overdue: Rule = {
  on: {
    'agent.message'(step) {
      if (!speaksIn(step.message as Message)) return;
      endOverdue(step, 'the agent spoke');
      exchange.of(step.session).quiet = undefined;
    },
    'session.ended': (step) => endOverdue(step, 'the session ended'),
  },
  after: watch,
  timers: {
    overdue(step) {
      const state = exchange.of(step.session);
      if (!state.quiet) return;
      const { clockMs, startedMs } = step.session.head;
      state.overdue = state.quiet.event;
      raise(step, 'silence.overdue', state.overdue, {
        summary: `Work is open and the agent has said nothing for ${Math.round((clockMs - (state.quiet.sinceMs || startedMs)) / minuteMs)} minutes.`,
        events: [state.overdue],
      });
    },
  },
};
