import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { asksIn } from './announcements.ts';
import { grammarOf } from './languages.ts';
import { cues } from './roles.ts';
import { has, quoteOf, type Sentence, sentencesIn } from './sentences.ts';

/** The number that ends just before `end`. Of a range, its upper end. */
function amountBefore(sentence: Sentence, end: number): number | undefined {
  const figures = sentence.words[end - 1]?.key ?? '';
  const amount = Number(figures.slice(figures.lastIndexOf('-') + 1));
  return amount || grammarOf(sentence).amountBefore(sentence.words, end);
}

/** How long the sentence says that work will take, in minutes. */
function minutesIn(sentence: Sentence): number | undefined {
  const { words, question, cues: found } = sentence;
  if (!(found & cues.times)) return undefined;
  const unit = words.findLastIndex(({ is }) => is.minutes || is.hours);
  if (
    unit < 0 ||
    question ||
    !has(words.slice(0, unit), 'estimate') ||
    has(words, 'earlier') ||
    has(words, 'later')
  )
    return undefined;
  if (words.some(({ is }) => is.negation || is.condition || is.excess)) return undefined;
  const amount = amountBefore(sentence, unit);
  return amount && amount * (words[unit]?.is.hours ? 60 : 1);
}

export interface Estimate {
  minutes: number;
  quote: string;
  /** The message says little else, and asks nothing. */
  standsAlone: boolean;
}

/** The first thing that a message says about how long work will take. */
export const estimateIn = fact((message: Message): Estimate | undefined => {
  const sentences = sentencesIn(message);
  for (const sentence of sentences) {
    const minutes = minutesIn(sentence);
    if (!minutes) continue;
    const standsAlone = sentences.length <= 2 && !asksIn(message);
    return { minutes, quote: quoteOf(sentence), standsAlone };
  }
  return undefined;
});
