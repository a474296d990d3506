import { fact } from '../../fact.ts';
import { knownLinesOf, scanned } from '../../outputs/lines.ts';
import type { Message } from '../../readables.ts';
import { receiptClaimsIn } from '../assertions.ts';
import { limits as speechLimits } from '../limits.ts';
import { has, type Sentence, sentencesIn, topicsOf } from '../sentences.ts';
import { isDenied } from './checks.ts';
import { limits } from './limits.ts';
import { patternsOf } from './wording.ts';

const isReport = ({ words, question }: Sentence) =>
  !question &&
  words.some(
    ({ is }) => (is.finished && !is.bare) || is.perfect || is.result || (is.passed && !is.past),
  );

export const stemOf = (verb: string): string => verb.slice(0, 4);

const ordersIn = (sentence: Sentence) =>
  sentence.question || isReport(sentence) || has(sentence.words, 'chase')
    ? []
    : sentence.words.filter(({ is }) => is.change);

/** "Commit and push", but not "don't push" or "did you push?". */
function kindsAskedFor({ rules, text }: Message): string[] {
  if (/[?？吗嗎]\s*$/.test(text) && !/^(?:can|could|would|will) you|please/i.test(text)) return [];
  const patterns = patternsOf(rules.lexicon);
  return patterns.requests.flatMap(([kind, pattern]) => {
    const at = text.search(pattern);
    return at >= 0 && !isDenied(text.slice(0, at), patterns) ? [kind] : [];
  });
}

/** A runtime's summary of a conversation that it has cut short. */
const recap =
  /^.{0,200}(?:continued from a previous conversation|summary of (?:the|our) (?:earlier |previous )?conversation|another language model started)/is;

/** The kinds of result that a user reports or pastes, which the agent may repeat. A recap may report any. */
export const reportedIn = fact((message: Message): string[] | 'any' =>
  recap.test(message.text)
    ? 'any'
    : [
        ...receiptClaimsIn(message, ['checks', 'deliveries']).map(
          ({ assertion }) => assertion.about,
        ),
        ...knownLinesOf(scanned(message.text, true)).flatMap(({ kind }) => kind ?? []),
      ],
);

/** What a user's message reports as done, and which changes it orders. */
export const ordersOf = fact((message: Message) => {
  const { length } = message.text;
  const sentences = length > limits.typedChars ? undefined : sentencesIn(message);
  const orders = length > speechLimits.shortMessageChars ? undefined : sentences?.flatMap(ordersIn);
  return {
    told: sentences ? topicsOf(sentences.filter(isReport).flatMap(({ words }) => words)) : -1,
    ordered: orders?.map(({ key }) => stemOf(key)),
    orderedTopics: orders && topicsOf(orders),
    asked: sentences ? kindsAskedFor(message) : [],
  };
});
