import type { Message } from '../../reading/readables.ts';
import { remarkIn, speaksIn } from '../../reading/speech/speakers.ts';
import { incidentOf, raise, resolve } from '../incidents.ts';
import { arm, disarm, type Rule, type Step } from '../step.ts';
import { excuseInTurn, isWait, waitEndedAt } from './waits.ts';
import { exchange, isForAgent, isWorking, minuteMs } from './work.ts';

function end(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.unanswered) resolve(step, 'silence.unanswered', state.unanswered, resolution);
  state.unanswered = undefined;
  disarm(step, 'unanswered');
}

function incidentNow({ session }: Step) {
  const { unanswered } = exchange.of(session);
  return unanswered ? incidentOf(session, 'silence.unanswered', unanswered) : undefined;
}

/** Starts the count for the message that is unanswered, or starts it afresh after a wait. */
function countUnanswered(step: Step): void {
  if (exchange.of(step.session).unanswered && !incidentNow(step))
    arm(step, 'unanswered', step.rules.thresholds.unansweredMinutes * minuteMs);
}

/** A user's message has had no reply. */
export const unanswered: Rule = {
  on: {
    'user.message'(step, event) {
      if (!isForAgent(step, event) || remarkIn(step.message as Message) === 'thanks') return;
      const state = exchange.of(step.session);
      // An incident that nobody is watching must not stand in for a new message.
      const incident = incidentNow(step);
      if (incident?.dismissal || isWait(incident?.reason)) end(step, 'the user wrote again');
      if (state.unanswered) return;
      state.unanswered = event.id;
      countUnanswered(step);
    },
    'agent.message'(step) {
      if (speaksIn(step.message as Message)) end(step, 'the agent spoke');
    },
    'turn.ended'(step, { how }) {
      // An incident that is open already stays so until the agent speaks.
      if (how === 'interrupted' && !incidentNow(step)) end(step, 'the user interrupted');
    },
    'session.ended': (step) => end(step, 'the session ended'),
  },
  after(step) {
    if (waitEndedAt(step)) countUnanswered(step);
  },
  timers: {
    unanswered(step) {
      const { unanswered, waiting } = exchange.of(step.session);
      if (!unanswered || waiting) return;
      const inTurn = isWorking(step.session);
      raise(step, 'silence.unanswered', unanswered, {
        summary: `The user has had no answer for ${step.rules.thresholds.unansweredMinutes} minutes.`,
        reason: (inTurn && excuseInTurn(step.session)) || 'no-reply',
        events: [unanswered],
      });
    },
  },
};
