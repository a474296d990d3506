import type { Opening } from './grammar.ts';
import { limits } from './limits.ts';
import { type Clause, has, type Sentence } from './sentences.ts';
import { isQuote, isWork, skip, workOf } from './work.ts';

/** How many words the sentences hold, apart from those that only ask for patience or announce more. */
const substanceOf = (sentences: readonly Sentence[]) =>
  sentences.reduce(
    (count, { words }) =>
      count + (words.some(({ is }) => is.hold || is.intent || is.estimate) ? 0 : words.length),
    0,
  );

function isStep({ words }: Clause): boolean {
  const head = words[skip(words, 0, ({ is }) => is.filler || is.step)];
  if (!head || has(words, 'whether')) return head !== undefined;
  return isWork(head) && (!head.is.finished || head.is.bare) && !has(words, 'finite');
}

/** Whether what follows the announcing clause, in its sentence or the `later` ones, is the work itself. */
export function delivers(
  sentence: Sentence,
  index: number,
  later: readonly Sentence[],
  { verb, begun }: Opening,
): boolean {
  const { clauses } = sentence;
  const { inWords } = workOf(verb, []);
  if (sentence.beforeCode || later[0]?.beforeCode) return inWords;
  const colon = clauses.findIndex(({ mark }, at) => at >= index && mark === ':');
  const afterColon = colon < 0 ? undefined : (clauses[colon + 1] ?? later[0]);
  if (afterColon) {
    // "Let me verify it: run the suite, then the linter" goes on with a plan, and not with a result.
    const inline = clauses.slice(colon + 1);
    if (inline.length > 0 && verb && !verb.is.rewords && (begun || inline.some(isStep)))
      return false;
    // Whatever the verb, a quotation after a colon is the reworded text.
    const quoted = isQuote(afterColon.words[0]) && !verb?.topics;
    // "Let's reset it:" and a list gives the user steps to follow.
    const steps = later[0]?.listed === true && has(sentence.words, 'proposal');
    return inWords || quoted || steps;
  }
  if (later.some(({ words }) => has(words, 'shown'))) return inWords;
  // Work that is said to be under way is followed by its reasons, and not by its result.
  const said = begun && verb ? 0 : substanceOf(later);
  if (verb?.is.rewords) return said > limits.rewordingWords;
  if (verb) return inWords && said > (verb.is.compose ? limits.draftWords : limits.findingWords);
  // "Hold on, that figure includes tax…" asks for no time.
  const rest = clauses
    .slice(index + 1)
    .flatMap(({ words }) => (begun || has(words, 'self') ? [] : words));
  return said + rest.length > limits.objectionWords && !has(sentence.words, 'estimate');
}
