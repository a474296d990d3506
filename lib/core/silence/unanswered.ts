import type { Message } from '../../reading/readables.ts';
import { remarkIn, speaksIn } from '../../reading/speech/speakers.ts';
import { raise, resolve } from '../incidents.ts';
import { arm, disarm, isArmed, type Rule, type Step } from '../step.ts';
import { exchange, minuteMs } from './work.ts';

function end(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.unanswered) resolve(step, 'silence.unanswered', state.unanswered, resolution);
  state.unanswered = undefined;
  disarm(step, 'unanswered');
}

/** A user's message has had no reply. */
export const unanswered: Rule = {
  on: {
    'user.message'(step, { id }) {
      const state = exchange.of(step.session);
      const remark = remarkIn(step.message as Message);
      if (remark === 'injected' || remark === 'thanks' || state.unanswered) return;
      state.unanswered = id;
      arm(step, 'unanswered', step.rules.thresholds.unansweredMinutes * minuteMs);
    },
    'agent.message'(step) {
      if (speaksIn(step.message as Message)) end(step, 'the agent spoke');
    },
    'turn.ended'(step, { how }) {
      if (how !== 'interrupted') return;
      // An incident that is open already stays so until the agent speaks.
      if (isArmed(step, 'unanswered')) exchange.of(step.session).unanswered = undefined;
      disarm(step, 'unanswered');
    },
    // A dismissal ends one silence, and the next is an incident of its own.
    'incident.dismissed'({ session }, { kind, subject }) {
      const state = exchange.of(session);
      if (kind === 'silence.unanswered' && state.unanswered === subject)
        state.unanswered = undefined;
    },
    'session.ended': (step) => end(step, 'the session ended'),
  },
  timers: {
    unanswered(step) {
      const { unanswered } = exchange.of(step.session);
      if (!unanswered) return;
      raise(step, 'silence.unanswered', unanswered, {
        summary: `The user has had no answer for ${step.rules.thresholds.unansweredMinutes} minutes.`,
        events: [unanswered],
      });
    },
  },
};
