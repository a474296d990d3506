import type { Refutation } from '../../../reading/outputs/errors/refutations.ts';
import { suspectIn } from '../../../reading/outputs/errors/unlisted.ts';
import { mayChangeAnything } from '../../../reading/premises/others.ts';
import type { Result } from '../../../reading/readables.ts';
import { usesIn } from '../../../reading/shell/uses.ts';
import type { Action } from '../../actions/action.ts';
import type { Step } from '../../step.ts';
import { limits } from '../limits.ts';
import { premises } from './premise.ts';

/** An error of no known wording refutes a premise once it names the same thing twice, with nothing changed in between. */
export function repeatedIn({ session, seq }: Step, action: Action, result: Result): Refutation[] {
  const state = premises.peek(session);
  const earlier = state?.suspect;
  const hasLapsed =
    earlier &&
    (seq - earlier.seq > limits.repeatEvents || usesIn(result.call).some(mayChangeAnything));
  if (state && hasLapsed) state.suspect = undefined;

  const suspect = suspectIn(result);
  if (!suspect) return [];
  const { key, ...found } = suspect;
  // A call that started before the last error came back could not know of it.
  const isRepeat = state?.suspect?.key === key && action.seq > state.suspect.seq;
  premises.of(session).suspect = { key, seq };
  return isRepeat ? [{ kind: 'thing', ...found, by: [...usesIn(result.call)] }] : [];
}
