import { fact } from '../../fact.ts';
import type { Message } from '../../readables.ts';
import { limits } from '../limits.ts';
import { has, type Sentence, sentencesIn, topicsOf } from '../sentences.ts';

/** A longer message holds pasted text, which may report anything. */
const typedChars = 600;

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

/** What a user's message reports as done, and which changes it orders. */
export const ordersOf = fact((message: Message) => {
  const { length } = message.text;
  const sentences = length > typedChars ? undefined : sentencesIn(message);
  const orders = length > limits.shortMessageChars ? undefined : sentences?.flatMap(ordersIn);
  return {
    told: sentences ? topicsOf(sentences.filter(isReport).flatMap(({ words }) => words)) : -1,
    ordered: orders?.map(({ key }) => stemOf(key)),
    orderedTopics: orders && topicsOf(orders),
  };
});
