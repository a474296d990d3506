import { has, type Word } from '../sentences.ts';
import { isHan, isPadding, isWork } from '../work.ts';

/** A word that can stand between a speaker and the verb: 先, 再, 马上, 帮你. */
export const isAdverb = (word: Word): boolean =>
  (isPadding(word) || word.is.step || word.is.lead) && !word.is.you;

/** In "上次的提交" and "task list", a word that can be a verb is the end of a name. */
function isNoun(words: Word[], at: number): boolean {
  const [before, word] = [words[at - 1] as Word, words[at] as Word];
  if (!isWork(word) || words[at + 1]?.is.soft) return false;
  return isHan(word)
    ? before.is.attributive
    : !isHan(before) && !before.is.filler && !before.key.startsWith('`');
}

/**
 * The position of the verb that follows an opener, or -1 if there is none. Objects and adverbs can
 * come in between. It is -2 where talk or a negation comes first, as in "我来解释" and "我先不改".
 */
export function verbAt(words: Word[], from: number): number {
  for (let at = from; at < words.length; at += 1) {
    const word = words[at] as Word;
    // In "导出的文件" the verb only describes a thing.
    if (words[at + 1]?.is.attributive && at + 2 < words.length) continue;
    if (at > from && isNoun(words, at)) continue;
    // An English word such as "plan" or "note" is a term here, and no talk.
    const halts =
      isHan(word) && (word.is.negation || (word.is.talk && !word.is.necessity) || word.is.awaiting);
    if (!halts && !isWork(word)) continue;
    // In "把说明改掉" the object comes first, and may itself look like a verb.
    const isObject = !word.is.change && !word.is.negation && has(words.slice(from, at), 'fronts');
    const later = isObject ? words.findIndex(({ is }, n) => n > at && is.change) : -1;
    if (later >= 0) return later;
    return halts ? -2 : at;
  }
  return -1;
}

/**
 * The words that say something of the verb at `at`. What is to be found out is left off, since it can be
 * in any tense: "看一下哪里错了", "跑一遍确认没坏", and once the clause is `opened`, "先确认没坏".
 */
export function predicateOf(words: Word[], at: number, opened: boolean): Word[] {
  const inquires = (word: Word, n: number) =>
    word.is.look &&
    (isHan(word) || n === at) &&
    !words[n + 1]?.is.past &&
    (word.is.soft ||
      words[n + 1]?.is.soft === true ||
      (n === at && !word.topics && words.slice(at).some(({ is }) => is.whether)) ||
      (!word.topics && (opened || n > at) && !words[n + 1]?.is.result));
  const end = words.findIndex((word, n) => n >= at && (word.is.whether || inquires(word, n)));
  return words
    .slice(at + 1, end < 0 ? undefined : end)
    .filter((word, n) => isHan(word) && !words[at + n + 2]?.is.attributive);
}

/** A word that judges how things stand: "测试通过", "配置没问题", "改动很小". */
export const judges = ({ is }: Word): boolean =>
  is.passed ||
  is.success ||
  is.result ||
  is.failed ||
  is.perfect ||
  is.finite ||
  is.verdict ||
  is.underway;

/** "我改了配置", "已经在表里加好": the work is behind the speaker. */
export const isReported = (words: Word[], from: number, at: number, opened: boolean): boolean =>
  has(words.slice(from, at), 'perfect') ||
  predicateOf(words, at, opened).some(({ is }) => is.past || is.result);

/** "查一下", "看看", "再跑一遍": only work that is still to come is softened so. */
export const isSoftened = (words: Word[], from: number): boolean =>
  words.some(({ is }, at) => at >= from && is.soft && !is.measure);
