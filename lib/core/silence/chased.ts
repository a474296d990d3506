import { clip } from '../../events/text.ts';
import type { Message } from '../../reading/readables.ts';
import { remarkIn, speaksIn } from '../../reading/speech/speakers.ts';
import { incidentOf, raise, resolve } from '../incidents.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { exchange, owingOf } from './work.ts';

function end(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.chased) resolve(step, 'silence.chased', state.chased, resolution);
  state.chased = undefined;
}

/** The user had to ask how the work is going. */
export const chased: Rule = {
  on: {
    'user.message'(step, { id, text, overheard }) {
      const { session } = step;
      if (overheard || session.head.parent || remarkIn(step.message as Message) !== 'chase') return;
      const state = exchange.of(session);
      const wasWorking = turn.of(session).seq < step.seq && !state.idle;
      const reason = wasWorking ? 'mid-turn' : owingOf(session);
      if (!reason) return;
      if (state.chased && incidentOf(session, 'silence.chased', state.chased)?.dismissal)
        end(step, 'the user asked again');
      state.chased ??= id;
      raise(step, 'silence.chased', state.chased, {
        summary: `The user had to ask how the work is going: “${clip(text.trim(), limits.quotedChars)}”`,
        reason,
        events: [...new Set([state.chased, id])],
      });
    },
    'agent.message'(step) {
      if (speaksIn(step.message as Message)) end(step, 'the agent spoke');
    },
    'session.ended': (step) => end(step, 'the session ended'),
  },
};
