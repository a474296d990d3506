import { cues } from './roles.ts';
import { has, type Sentence, type Word } from './sentences.ts';

const spelt = new Map(
  Object.entries({
    ...{
      a: 1,
      an: 1,
      one: 1,
      two: 2,
      couple: 2,
      three: 3,
      few: 3,
      four: 4,
      five: 5,
      several: 5,
      six: 6,
      seven: 7,
      eight: 8,
      nine: 9,
    },
    ...{
      ten: 10,
      twelve: 12,
      fifteen: 15,
      twenty: 20,
      thirty: 30,
      forty: 40,
      'forty-five': 45,
      fifty: 50,
      sixty: 60,
      ninety: 90,
    },
    ...{
      一: 1,
      二: 2,
      两: 2,
      三: 3,
      几: 3,
      四: 4,
      五: 5,
      六: 6,
      七: 7,
      八: 8,
      九: 9,
      十: 10,
      半: 0.5,
    },
  }),
);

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
export function minutesIn({ words, question, cues: found }: Sentence): number | undefined {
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
