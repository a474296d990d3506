import { traitsOf } from '../../reading/calls/classes.ts';
import { asks } from '../../reading/speech/announcements.ts';
import { minutesIn } from '../../reading/speech/durations.ts';
import { quoteOf, sentencesOf } from '../../reading/speech/sentences.ts';
import { deedOf } from '../actions/deeds.ts';
import { raise } from '../incidents.ts';
import { owed } from '../promises/records.ts';
import { part } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { exchange, tasks } from './work.ts';

/** This turn's writes to outside systems, and the start of the first. */
const outsideWrites = part('outside', () => ({ count: 0, first: '' }));

const isLong = ({ session, rules }: Step, estimateMs = 0) =>
  !session.head.parent && estimateMs > rules.thresholds.longTaskMinutes * 60_000;

function keptLongTask(step: Step, subject: string, estimateMs: number, quote?: string): void {
  raise(step, 'delegation.missing', subject, {
    summary: `The agent kept a task of about ${Math.round(estimateMs / 60_000)} minutes instead of delegating it.`,
    reason: 'long-task',
    quote,
    events: [subject],
  });
}

export const delegation: Rule = {
  on: {
    'task.started'(step, { id, task, estimateMs = 0, delegatedTo }) {
      if (delegatedTo) exchange.of(step.session).stated = undefined;
      else if (isLong(step, estimateMs) && !tasks.get(step.session, task)?.delegated)
        keptLongTask(step, id, estimateMs);
    },
    'agent.message'(step, { id, text }) {
      const { session } = step;
      const state = exchange.of(session);
      const { clockMs } = session.head;
      if (state.stated && clockMs >= state.stated.startedMs + state.stated.estimateMs)
        state.stated = undefined;
      const sentences = sentencesOf(step.rules.lexicon, text);
      for (const sentence of sentences) {
        const minutes = minutesIn(sentence);
        if (!minutes) continue;
        // A duration is the agent's own estimate when it comes with a promise, or is all that the message says.
        if (!owed.get(session, `${step.seq}`) && (sentences.length > 2 || sentences.some(asks)))
          return;
        const estimateMs = minutes * 60_000;
        state.stated = {
          event: id,
          startedMs: clockMs,
          estimateMs,
          quote: isLong(step, estimateMs) ? quoteOf(sentence) : undefined,
        };
        return;
      }
    },
    'action.started'(step) {
      const state = exchange.peek(step.session);
      if (!state?.stated?.quote || !step.action) return;
      // Until it starts on the work itself, the agent may still mean to delegate.
      const { effect } = traitsOf(step.rules, step.action.tool, step.action.input);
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
