import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { has, sentencesIn, type Word } from './sentences.ts';
import { isWork } from './work.ts';

/** "It timed out", but not "no errors", "没有报错" or "the error is fixed". */
const namesAFailure = (words: Word[]) =>
  words.some(
    ({ is }, at) =>
      (is.lapse || is.failed) &&
      !words.slice(Math.max(at - 2, 0), at).some(({ is, key }) => is.negation || key === '0'),
  ) && !has(words, 'mended');

/** "I couldn't", "没有权限". */
const namesAnInability = (words: Word[]) =>
  words.some(({ is }) => is.negation && is.retraction) && !has(words, 'you');

const isDeed = (word: Word) =>
  isWork(word) ||
  word.is.finished ||
  word.is.light ||
  word.is.success ||
  word.is.passed ||
  word.is.result;

/** "Nothing was written", "还没重启", but not "nothing for you to do", "no restart needed" or "不用改". */
function deniesWork(words: Word[]): boolean {
  const at = words.findIndex(({ is }) => is.undone);
  if (at < 0 || words.some(({ is }) => is.you || is.needless)) return false;
  // In Chinese the verb can come first: "重启还没好".
  const rest = words.slice(at + 1, at + 5);
  return rest.some(isDeed) || (rest.length <= 1 && !has(rest, 'lapse'));
}

/** Whether a message says that something went wrong or was not done. A negation alone does not. */
export const ownsUpIn = fact((message: Message) =>
  sentencesIn(message).some(({ clauses }) =>
    clauses.some(
      ({ words }) => namesAFailure(words) || namesAnInability(words) || deniesWork(words),
    ),
  ),
);
