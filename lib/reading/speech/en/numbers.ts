import type { Word } from '../sentences.ts';

const counting = (names: string, by: number) =>
  names.split(' ').map((name, n) => [name, (n + 1) * by] as const);

const spelt = new Map<string, number>([
  ...counting('one two three four five six seven eight nine ten eleven twelve', 1),
  ...counting('ten twenty thirty forty fifty sixty seventy eighty ninety', 10),
  ...Object.entries({ a: 1, an: 1, couple: 2, few: 3, several: 5, fifteen: 15, 'forty-five': 45 }),
]);

/** "twenty", "a couple of", "half an". */
export function amountBefore(words: Word[], end: number): number | undefined {
  const [second = '', first = ''] = [2, 1].map((back) => words[end - back]?.key);
  if (second === 'half' || first === 'half') return 0.5;
  return spelt.get(first === 'of' ? second : first);
}
