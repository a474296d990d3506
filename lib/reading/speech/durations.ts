import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { asksIn } from './announcements.ts';
import { cues } from './roles.ts';
import { has, quoteOf, type Sentence, sentencesIn, type Word } from './sentences.ts';

const counting = (names: string) => names.split(' ').map((name, n) => [name, n + 1] as const);

const spelt = new Map<string, number>([
  ...counting('one two three four five six seven eight nine ten eleven twelve'),
  ...counting('一 二 三 四 五 六 七 八 九 十'),
  ...counting('ten twenty thirty forty fifty sixty seventy eighty ninety').map(
    ([name, tens]) => [name, tens * 10] as const,
  ),
  ...Object.entries({ a: 1, an: 1, couple: 2, few: 3, several: 5, fifteen: 15, 'forty-five': 45 }),
  ...Object.entries({ 半: 0.5, 两: 2, 几: 3 }),
]);

/** The number that ends just before `end`. Of a range, its upper end. */
function amountBefore(words: Word[], end: number): number | undefined {
  const [third = '', second = '', first = ''] = [3, 2, 1].map((back) => words[end - back]?.key);
  if (second === 'half' || first === 'half') return 0.5;
  if (first === 'of') return spelt.get(second);
  if (first === '十') return (spelt.get(second) ?? 1) * 10;
  if (second === '十') return (spelt.get(third) ?? 1) * 10 + (spelt.get(first) ?? 0);
  return spelt.get(first) ?? (Number(first.slice(first.lastIndexOf('-') + 1)) || undefined);
}

/** How long the sentence says that work will take, in minutes. */
function minutesIn({ words, question, cues: found }: Sentence): number | undefined {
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
  const amount = amountBefore(words, unit);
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
