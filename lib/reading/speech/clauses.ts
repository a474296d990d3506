import type { Opening } from './grammar.ts';
import { has, type Word } from './sentences.ts';
import { isPadding, isWork, skip } from './work.ts';

/** A few words such as "good call" or "one sec", which give the next clause no subject. */
export const isAside = (words: Word[]): boolean =>
  words.every((word) => isPadding(word) || word.is.hold) ||
  (words.length <= 3 &&
    !words.some(
      ({ is, key }) => is.finite || is.finished || is.passed || is.others || key[0] === '`',
    ));

/** "One moment", "请稍等": the clause says no more than that the user should hold on. */
export function holding(words: Word[]): Opening | undefined {
  if (!has(words, 'hold')) return undefined;
  const end = skip(
    words,
    0,
    (word) =>
      word.is.hold || word.is.you || (isPadding(word) && (!word.is.joint || word === words[0])),
  );
  const whole = end === words.length || words[end]?.is.joint;
  return whole && has(words.slice(0, end), 'hold') ? { tone: 'future' } : undefined;
}

/** In "the courier is loading it" and "你正在升级", the work at `at` is not the speaker's. */
export const isAnothers = (words: Word[], at: number): boolean =>
  has(words, 'others') || words.slice(0, at).some(({ is }) => is.you || is.relays);

export const workAfter = (words: Word[], at: number): Word | undefined =>
  words.slice(at + 1).find(isWork);
