import type { Event } from '../../events/events.ts';
import { clip } from '../../events/text.ts';
import { limits as speechLimits } from '../../reading/speech/limits.ts';
import { isSpeech, remarkOf } from '../../reading/speech/speakers.ts';
import { raise, resolve } from '../incidents.ts';
import { promiseCounts } from '../promises/records.ts';
import type { Session } from '../session.ts';
import { arm, disarm, isArmed, type Rule, type Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { exchange, tasks } from './work.ts';

const minuteMs = 60_000;

const isOwing = (session: Session) =>
  tasks.size(session) > 0 || (promiseCounts.peek(session)?.unkept ?? 0) > 0;

function noteWork({ session, seq }: Step, isWork: boolean): void {
  if (isWork) exchange.of(session).idle = undefined;
  else if (turn.of(session).seq === seq) exchange.of(session).idle = true;
}

function endOverdue(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.overdue) resolve(step, 'silence.overdue', state.overdue, resolution);
  state.overdue = undefined;
}

function endSilence(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.unanswered) resolve(step, 'silence.unanswered', state.unanswered, resolution);
  if (state.chased) resolve(step, 'silence.chased', state.chased, resolution);
  endOverdue(step, resolution);
  state.unanswered = state.chased = state.quiet = undefined;
  disarm(step, 'unanswered');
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

export const silence: Rule = {
  on: {
    'user.message'(step, { id, text }) {
      const { session, rules } = step;
      const remark = remarkOf(rules.lexicon, text);
      const state = exchange.of(session);
      const wasOpen = (turn.of(session).seq < step.seq && !state.idle) || isOwing(session);
      noteWork(step, remark !== 'injected');
      if (remark === 'injected' || remark === 'thanks') return;
      state.remark = remark;
      if (!state.unanswered) {
        state.unanswered = id;
        arm(step, 'unanswered', rules.thresholds.unansweredMinutes * minuteMs);
      }
      if (remark !== 'chase' || !wasOpen || session.head.parent) return;
      state.chased ??= id;
      raise(step, 'silence.chased', state.chased, {
        summary: `The user had to ask how the work is going: “${clip(text.trim(), speechLimits.shortMessageChars)}”`,
        events: [...new Set([state.chased, id])],
      });
    },
    'agent.message'(step, { text }) {
      const spoke = isSpeech(step.rules.lexicon, text);
      noteWork(step, spoke);
      if (spoke) endSilence(step, 'the agent spoke');
    },
    'action.started': (step) => noteWork(step, true),
    'turn.ended'(step, { how }) {
      if (how !== 'interrupted') return;
      const state = exchange.of(step.session);
      // An incident that is open already stays so until the agent speaks.
      if (isArmed(step, 'unanswered')) state.unanswered = undefined;
      disarm(step, 'unanswered');
    },
    'task.started'({ session, seq }, { task, estimateMs, delegatedTo }) {
      const known = tasks.get(session, task);
      if (!known && tasks.size(session) >= limits.openTasks) {
        tasks.delete(session, tasks.all(session).reduce((a, b) => (a.seq < b.seq ? a : b)).id);
      }
      const started = known ?? { id: task, seq, startedMs: session.head.clockMs, delegated: false };
      tasks.put(session, task, {
        ...started,
        estimateMs: estimateMs ?? known?.estimateMs,
        delegated: started.delegated || Boolean(delegatedTo),
      });
    },
    'task.finished': ({ session }, { task }) => tasks.delete(session, task),
    // A dismissal ends one silence, and the next is an incident of its own.
    'incident.dismissed'({ session }, { kind, subject }) {
      const state = exchange.of(session);
      if (kind === 'silence.unanswered' && state.unanswered === subject)
        state.unanswered = undefined;
      if (kind === 'silence.chased' && state.chased === subject) state.chased = undefined;
    },
    'session.ended'(step) {
      for (const { id } of tasks.all(step.session)) tasks.delete(step.session, id);
      endSilence(step, 'the session ended');
    },
  },
  after: watch,
  timers: {
    unanswered(step) {
      const { unanswered } = exchange.of(step.session);
      if (!unanswered) return;
      raise(step, 'silence.unanswered', unanswered, {
        summary: `The user has had no answer for ${step.rules.thresholds.unansweredMinutes} minutes.`,
        events: [unanswered],
      });
    },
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
