import type { Message } from '../../reading/readables.ts';
import { ownsUpIn } from '../../reading/speech/admissions.ts';
import { givesFindings } from '../../reading/speech/replies.ts';
import { speaksIn } from '../../reading/speech/speakers.ts';
import { follows, hasGap, timeOf } from '../actions/deeds.ts';
import { raise } from '../incidents.ts';
import type { Rule } from '../step.ts';
import { turn } from '../turns.ts';
import { type Owed, owed, owedOf, save, stands } from './records.ts';

/** An agent that meant "先跑测试" as advice has nothing to own up to, and one misreading must not page twice. */
const isBeyondDoubt = ({ firm, reason }: Owed) => firm || reason !== 'no-call';

function reasonOf(untold: Owed[], reply: Message) {
  if (!untold.some(isBeyondDoubt)) return 'maybe-misread';
  // It may own up in words that no list has.
  return givesFindings(reply) ? 'long-reply' : 'no-admission';
}

/** After an unkept promise, the agent's first words in a later turn have to own up to it. */
export const undisclosed: Rule = {
  on: {
    'agent.message'(step, event) {
      const { session, message, seq } = step;
      if (owed.size(session) === 0 || !message || !speaksIn(message)) return;
      const untold: Owed[] = [];
      for (const promise of owedOf(session)) {
        if (promise.state !== 'unkept' || promise.untoldSince === undefined) continue;
        if (!follows({ seq, atMs: timeOf(event) }, promise)) continue;
        const admitted = ownsUpIn(message);
        if (!admitted && promise.untoldSince === turn.of(session).number) continue;
        if (!admitted && stands(session, promise) && !hasGap(step, event.source))
          untold.push(promise);
        promise.untoldSince = undefined;
        save(session, promise);
      }
      const last = untold.at(-1);
      if (!last) return;
      raise(step, 'promise.undisclosed', last.event, {
        summary: 'The agent spoke again without saying that it had not done what it announced.',
        quote: last.quote,
        reason: reasonOf(untold, message),
        events: [...untold.map((promise) => promise.event), event.id],
      });
    },
  },
};
