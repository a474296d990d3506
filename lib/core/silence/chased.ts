import { clip } from '../../events/text.ts';
import type { Message } from '../../reading/readables.ts';
import { remarkIn, speaksIn } from '../../reading/speech/speakers.ts';
import { raise, resolve } from '../incidents.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { exchange, isOwing } from './work.ts';

function end(step: Step, resolution: string): void {
  const state = exchange.of(step.session);
  if (state.chased) resolve(step, 'silence.chased', state.chased, resolution);
  state.chased = undefined;
}

/** The user had to ask how the work is going. */
export const chased: Rule = {
  on: {
    'user.message'(step, { id, text }) {
      const { session } = step;
      if (session.head.parent || remarkIn(step.message as Message) !== 'chase') return;
      const state = exchange.of(session);
      const wasInTurn = turn.of(session).seq < step.seq && !state.idle;
      if (!wasInTurn && !isOwing(session)) return;
      state.chased ??= id;
      raise(step, 'silence.chased', state.chased, {
        summary: `The user had to ask how the work is going: “${clip(text.trim(), limits.quotedChars)}”`,
        events: [...new Set([state.chased, id])],
      });
    },
    'agent.message'(step) {
      if (speaksIn(step.message as Message)) end(step, 'the agent spoke');
    },
    // A dismissal ends one silence, and the next is an incident of its own.
    'incident.dismissed'({ session }, { kind, subject }) {
      const state = exchange.of(session);
      if (kind === 'silence.chased' && state.chased === subject) state.chased = undefined;
    },
    'session.ended': (step) => end(step, 'the session ended'),
  },
};
