import type { Word } from '../sentences.ts';

const spelt = new Map<string, number>([
  ...[...'一二三四五六七八九'].map((name, n) => [name, n + 1] as const),
  ...Object.entries({ 半: 0.5, 两: 2, 几: 3 }),
]);

/** "半", "二十", "四十五". */
export function amountBefore(words: Word[], end: number): number | undefined {
  const [third = '', second = '', first = ''] = [3, 2, 1].map((back) => words[end - back]?.key);
  if (first === '十') return (spelt.get(second) ?? 1) * 10;
  if (second === '十') return (spelt.get(third) ?? 1) * 10 + (spelt.get(first) ?? 0);
  return spelt.get(first);
}
