import { traitsIn } from '../../reading/calls/classes.ts';
import type { Message } from '../../reading/readables.ts';
import { estimateIn } from '../../reading/speech/durations.ts';
import { deedOf } from '../actions/deeds.ts';
import { raise } from '../incidents.ts';
import { owed } from '../promises/records.ts';
import { part } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { exchange, minuteMs, tasks } from './work.ts';

/** This turn's writes to outside systems, and the start of the first. */
const outsideWrites = part('outside', () => ({ count: 0, first: '' }));

const isLong = ({ session, rules }: Step, estimateMs = 0) =>
  !session.head.parent && estimateMs > rules.thresholds.longTaskMinutes * minuteMs;

function keptLongTask(step: Step, subject: string, estimateMs: number, quote?: string): void {
  raise(step, 'delegation.missing', subject, {
    summary: `The agent kept a task of about ${Math.round(estimateMs / minuteMs)} minutes instead of delegating it.`,
    reason: 'long-task',
    quote,
    events: [subject],
  });
}

/** The agent keeps work that belongs with a subagent. */
export const delegationMissing: Rule = {
  on: {
    'task.started'(step, { id, task, estimateMs = 0, delegatedTo }) {
      if (delegatedTo) exchange.of(step.session).stated = undefined;
      else if (isLong(step, estimateMs) && !tasks.get(step.session, task)?.delegated)
        keptLongTask(step, id, estimateMs);
    },
    'agent.message'(step, { id }) {
      const { session } = step;
      const state = exchange.of(session);
      const { clockMs } = session.head;
      if (state.stated && clockMs >= state.stated.startedMs + state.stated.estimateMs)
        state.stated = undefined;
      const estimate = estimateIn(step.message as Message);
      // A duration is the agent's own estimate when it is all that it says, or comes with a promise.
      if (!estimate || !(estimate.standsAlone || owed.get(session, `${step.seq}`))) return;
      const estimateMs = estimate.minutes * minuteMs;
      const quote = isLong(step, estimateMs) ? estimate.quote : undefined;
      state.stated = { event: id, startedMs: clockMs, estimateMs, quote };
    },
    'action.started'(step) {
      const state = exchange.peek(step.session);
      if (!state?.stated?.quote || !step.call) return;
      // Until it starts on the work itself, the agent may still mean to delegate.
      const { effect } = traitsIn(step.call);
      if (effect === 'noop' || effect === 'read') return;
      if (effect !== 'delegation')
        keptLongTask(step, state.stated.event, state.stated.estimateMs, state.stated.quote);
      state.stated = undefined;
    },
    'action.finished'(step, event) {
      const { session, action } = step;
      if (
        !action ||
        action.settled ||
        session.head.parent ||
        event.outcome === 'failed' ||
        !deedOf(step, event, action).outside
      )
        return;
      const writes = outsideWrites.of(session);
      writes.first ||= action.event;
      writes.count += 1;
      if (writes.count < step.rules.thresholds.outsideWrites) return;
      raise(step, 'delegation.missing', writes.first, {
        summary: `The agent made ${writes.count} writes to outside systems in one turn instead of delegating them.`,
        reason: 'many-writes',
        events: [writes.first, action.event],
      });
    },
    'turn.ended'({ session }) {
      exchange.of(session).stated = undefined;
      if (outsideWrites.peek(session))
        Object.assign(outsideWrites.of(session), { count: 0, first: '' });
    },
  },
};
