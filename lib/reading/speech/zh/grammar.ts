import { holding, isAnothers, workAfter } from '../clauses.ts';
import { openerOf } from '../deferral.ts';
import type { Grammar, Opening, Place, Tone } from '../grammar.ts';
import { has, type Sentence, type Word } from '../sentences.ts';
import { isHan, isPadding, isQuote, isWork, skip } from '../work.ts';
import { amountBefore } from './numbers.ts';
import { subjectless } from './subjectless.ts';
import { isAdverb, isReported, isSoftened, judges, predicateOf, verbAt } from './verbs.ts';

/** A word that makes a clause a statement of fact or opinion. */
const isRemark = ({ is }: Word) =>
  is.talk || is.negation || is.finite || is.past || is.perfect || is.passed || is.lapse;

/** "让我查一下". In "这让我想起" and "你让我改的", someone else does the letting. */
function afterIntent(words: Word[], at: number): Opening | undefined {
  const before = words[at - 1];
  if (before && !isAdverb(before) && !before.is.joint && !before.is.hold) return undefined;
  const found = verbAt(words, at + 1);
  const first = words[skip(words, at + 1, isAdverb)];
  const light = words.findLast(({ is }) => is.light);
  const isOpen = found === -1 && !words.slice(at + 1).some(isRemark);
  const verb = isOpen ? (first ?? light) : words[found];
  return verb && !verb.is.finite ? { verb, tone: 'firm' } : undefined;
}

/** In "要我改就说" and "是我写的", 我 follows a word of which it is the object. */
const isObject = (before?: Word) =>
  before !== undefined &&
  !isAdverb(before) &&
  (before.is.will || before.is.finite || before.is.talk || before.is.you || before.is.relays);

/** "我需要改配置" is a step only in the middle of work, and "我得先改配置" anywhere. */
function toneOf(adverbs: Word[], isSoft: boolean): Tone {
  const isLed = adverbs.some(({ is }) => is.lead || is.step);
  if (has(adverbs, 'necessity') && !isSoft) return isLed ? 'future' : 'lone';
  return isSoft || isLed ? 'firm' : 'future';
}

/** "我先查一下", "我会补上", and "我重发", but not "我看", which is as often an opinion. */
function afterSelf(words: Word[], at: number): Opening | undefined {
  const first = skip(words, at + 1, (word) => isAdverb(word) || word.is.will || word.is.necessity);
  const between = words.slice(at + 1, first);
  const head = words[first];
  // "我是…", "我写的注释".
  const describes = head?.is.finite || head?.is.attributive || words[first + 1]?.is.attributive;
  if (isObject(words[at - 1]) || (describes && !has(between, 'will'))) return undefined;
  const isSoft = isSoftened(words, first);
  // In "接下来我检查" the opener comes before the speaker.
  const adverbs = words.slice(0, at).every(isAdverb) ? words.slice(0, first) : between;
  // "我们先定需求" includes the user.
  const tone = words[at]?.phrase.endsWith('们') && !isSoft ? 'faint' : toneOf(adverbs, isSoft);
  const isOpened =
    toneOf(adverbs, isSoft) === 'firm' || between.some(({ is }) => !is.filler || is.will);
  const found = verbAt(words, at + 1);
  const isDirect =
    words[at]?.is.doer &&
    found >= 0 &&
    found - first <= 2 &&
    words[found]?.key !== '看' &&
    words.slice(0, at).every(isAdverb) &&
    !has(words, 'finite') &&
    // "我这边测试没问题".
    !predicateOf(words, found, false).some(judges);
  if (found === -2 || !(isOpened || isDirect)) return undefined;

  // "我在查" is under way, and in "我在配置里加了一行" 在 gives a place.
  const isAtIt =
    between.at(-1)?.phrase === '在' &&
    found === first &&
    !words.slice(first).some(({ key }) => /^[里中上内]$/.test(key));
  const begun = has(between, 'underway') || isAtIt;
  // "我在抓了" and "我马上就改了" are not over, despite their 了.
  const isAtHand = has(between, 'lead') || begun;
  if (found >= 0)
    return !isAtHand && isReported(words, at, found, tone === 'firm')
      ? undefined
      : { verb: words[found], tone, begun };
  // In "我现在 rebase" and "我来捣鼓一下", even an unknown word is work.
  const takesAnyVerb =
    (isSoft || between.some(({ is }) => is.lead || is.step || is.fronts)) &&
    !words.slice(first).some(isRemark);
  const verb = head ?? between.findLast(({ is }) => is.light);
  return takesAnyVerb && verb
    ? { verb, tone: tone === 'faint' || tone === 'lone' ? 'faint' : 'future', begun }
    : undefined;
}

/** Openers that name the speaker, wherever they stand in the clause. */
function personal(words: Word[]): Opening | undefined {
  for (let at = 0; at < words.length; at += 1) {
    const { is } = words[at] as Word;
    const found = is.intent ? afterIntent(words, at) : is.self && afterSelf(words, at);
    if (found) return found;
  }
  return undefined;
}

/**
 * An agent with a persona says its name for "I": "小助来查", "让团团看一下". The name is a word or two that
 * no list has, so only 来 or 让 can show it to be the speaker.
 */
function byName({ words, sentence, index }: Place): Opening | undefined {
  const start = skip(words, 0, isAdverb);
  const lets = words[start]?.key === '让';
  const from = start + Number(lets);
  const end = skip(words, from, (word) => !word.known && isHan(word));
  if (end - from !== 2) return undefined;
  // A doubled syllable is a pet name wherever it stands.
  const isPetName = words[from]?.key === words[from + 1]?.key;
  // In "跟团团的改动无关" it is no subject.
  if (words[end]?.is.attributive) return undefined;
  if (isPetName)
    return lets ? afterIntent(words.slice(end - 1), 0) : afterSelf(words.slice(end - 1), 0);
  // In "加一个开关，让脚本先检查" 让 gives a purpose.
  const opens = index === 0 || sentence.clauses[index - 1]?.mark === '-';
  const isOpened = lets
    ? opens && (words[end]?.is.step || has(words, 'soft'))
    : words[end]?.key === '来';
  const found = isOpened ? afterSelf(words.slice(end - 1), 0) : undefined;
  return found && { ...found, tone: 'bare' };
}

/** "合并中", "后台正在跑", "报告马上发你". */
function impersonal({ words, sentence, index }: Place): Opening | undefined {
  if (has(sentence.clauses[index - 1]?.words ?? [], 'others')) return undefined;
  const ongoing = { begun: true, impersonal: true, tone: 'future' } as const;
  const [deed, end] = words.slice(-2);
  // In "写在配置中" the 中 is a place.
  const isPlace = words.some(({ is }) => is.will || is.goal || is.others || is.you || is.finite);
  if (end?.is.amid && deed && isWork(deed) && !isPlace) return { verb: deed, ...ongoing };
  const at = words.findIndex(({ is }) => is.underway || is.lead);
  const word = words[at];
  if (!word || isAnothers(words, at) || has(words, 'negation')) return undefined;
  const [verb, rest] = [workAfter(words, at), words.slice(at + 1)];
  // Work that is done "for you" is the speaker's own.
  const isForYou = rest[0]?.is.forYou
    ? !has(words, 'talk')
    : verb && rest.some(({ is }) => is.you || is.forYou);
  if (word.is.lead && isForYou && word.key !== '已')
    return { verb, begun: word.is.underway, tone: 'future' };
  const namesWork =
    !word.is.lead ||
    words.at(-1)?.is.underway ||
    (word.key === '已' ? verb && rest[0] === verb : verb);
  return word.is.underway && namesWork && !has(rest.slice(0, 2), 'attributive')
    ? { verb, ...ongoing }
    : undefined;
}

/** "拿到授权之后我马上部署", "我会在它跑完后汇总". */
const followsAnEvent = ({ sentence: { clauses }, index, words }: Place) =>
  has(words.slice(0, Math.max(openerOf(words), 0)), 'after') ||
  clauses[index - 1]?.words.at(-1)?.is.after ||
  words.some(({ is }, at) => (is.result || is.success || is.completes) && words[at + 1]?.is.after);

const isThen = (word?: Word) => word?.key === '再' || word?.key === '就';

/** Chinese needs no word for a condition: "你点头我就发", "写完了我帮你看", "回复「确认」，我就办". */
function followsTheUser({ words, sentence, index }: Place): boolean {
  const self = words.findIndex(({ is }) => is.self);
  const premise = words.slice(0, Math.max(self, 0));
  const isDeed = (word: Word) => isWork(word) && !word.topics;
  if (premise.some(({ is }) => is.past || is.result || is.success || is.completes)) return true;
  if (isThen(words[self + 1]) && premise.some((word) => word.is.you || isDeed(word))) return true;
  const lead = sentence.clauses[index - 1]?.words ?? [];
  const prompts =
    lead[0]?.is.you &&
    !lead.some(({ is }) => is.hold || is.past || is.finite || is.attributive) &&
    !lead[0].is.filler &&
    lead.slice(1).some((word) => !isPadding(word));
  const isSequel = words
    .slice(1, 3)
    .some((word) => isThen(word) || word.is.forYou || word.phrase === '来');
  // "你跑一下，我看看输出".
  if (prompts && self === 0 && (isSequel || lead.slice(1, 3).some(isWork))) return true;
  return lead.some(
    ({ is }, at) =>
      is.relays && !lead[at + 1]?.is.attributive && lead.slice(at + 1, at + 3).some(isQuote),
  );
}

/** "跑完告诉你", "有结果我再向您汇报". */
function promisesReport({ words }: Sentence): boolean {
  const waits = words.findIndex(
    ({ is }) => is.completes || is.result || is.success || is.after || is.awaiting,
  );
  if (waits < 0 || words[skip(words, 0, isPadding)]?.is.you) return false;
  const isUser = (word?: Word) => word?.is.you || word?.is.forYou;
  return words.some(
    ({ is }, at) =>
      at > waits &&
      is.tells &&
      (isUser(words[at - 1]) || isUser(words[at + 1]) || has(words.slice(waits, at), 'self')) &&
      !words.slice(waits + 1).some(({ is }) => is.perfect || is.negation || is.others) &&
      !words.at(-1)?.is.past,
  );
}

/** Chinese, in either script, with the English words that developers mix into it. */
export const chinese: Grammar = {
  opening: (place) =>
    personal(place.words) ??
    byName(place) ??
    subjectless(place) ??
    impersonal(place) ??
    holding(place.words),
  defers: (place) => followsAnEvent(place) || followsTheUser(place),
  amountBefore,
  promisesReport,
};
