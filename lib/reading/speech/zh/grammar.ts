import { headOf, holding, isAnothers, isAside, workAfter } from '../clauses.ts';
import type { Grammar, Opening, Place } from '../grammar.ts';
import { type Clause, has, type Sentence, type Word } from '../sentences.ts';
import { isPadding, isQuote, isWork, skip } from '../work.ts';

/** A word that makes a clause a statement of fact or opinion. */
const isRemark = ({ is }: Word) => is.talk || is.negation || is.finite || is.past || is.perfect;

/** The first known verb after an opener. Objects and adverbs can come in between. */
function verbFrom(words: Word[], from: number, firm: boolean): Word | undefined {
  let light: Word | undefined;
  for (let at = from; at < words.length; at += 1) {
    const word = words[at] as Word;
    // In "导出的文件" the verb only describes a thing.
    if (words[at + 1]?.is.attributive && (at + 2 < words.length || !word.is.talk)) continue;
    const [before, rest] = [words.slice(from, at), words.slice(at + 1)];
    // In "把说明改掉" the object comes first, and may itself look like a verb.
    const isObject = has(before, 'fronts') && has(rest, 'change') && !word.is.change;
    if (word.is.negation || (word.is.talk && !isObject) || (word.is.perfect && !firm))
      return undefined;
    if (word.is.light) light = word;
    if (!isWork(word)) continue;
    const verb = isObject ? rest.find(({ is }) => is.change) : word;
    // After "看一下" comes what is to be found out, in any tense.
    if (firm || (word.is.look && (word.is.soft || rest[0]?.is.soft))) return verb;
    const reports = rest.some(({ is }) => is.past || is.result) || has(rest.slice(0, 2), 'finite');
    return reports ? undefined : verb;
  }
  // "继续第二批" names its work by the object alone.
  const isBrief = words.length - from > 1 && words.length < 8;
  return firm || (isBrief && !has(words, 'past') && !has(words, 'result')) ? light : undefined;
}

/** "我先查一下", "我马上改", and "我重发", but not "我看", which is as often an opinion. */
function afterSelf(words: Word[], at: number): Opening | undefined {
  const end = skip(
    words,
    at + 1,
    ({ is }) => is.filler || is.forYou || is.lead || is.step || is.will,
  );
  const between = words.slice(at + 1, end);
  const opened =
    between.some(({ is }) => is.lead || is.step || is.will || is.forYou) ||
    has(words.slice(end), 'soft');
  const isDirect =
    words[at]?.is.doer &&
    words[end]?.is.change &&
    at === skip(words, 0, isPadding) &&
    !has(words, 'finite');
  if (!(opened || isDirect) || words[end]?.is.finite || words[end]?.is.attributive)
    return undefined;
  // In "我现在 rebase" and "我 trace 一下", even an unknown word is work.
  const takesAnyVerb =
    (between.some(({ is }) => is.now || is.step || is.fronts) ||
      (words[end + 1]?.is.soft && !words[end]?.known)) &&
    !words.slice(at + 1).some(isRemark);
  // "我在抓了" is under way, despite its 了.
  const isAtIt = between.at(-1)?.key === '在' && words[end + 1]?.key === '了';
  const verb =
    verbFrom(words, at + 1, has(between, 'lead') || isAtIt) ??
    (takesAnyVerb ? words[end] : undefined);
  return verb && { verb, begun: has(between, 'underway') };
}

/** Openers that name the speaker, wherever they stand in the clause. */
function personal(words: Word[]): Opening | undefined {
  for (let at = 0; at < words.length; at += 1) {
    const { is } = words[at] as Word;
    const verb = is.intent ? verbFrom(words, at + 1, true) : undefined;
    const found = verb && !verb.is.finite ? { verb } : is.self && afterSelf(words, at);
    if (found) return found;
  }
  return undefined;
}

/** "你先停掉服务", "可先重启": the clause tells the user what to do. */
const addresses = (words: Word[]) =>
  (words[0]?.key === '可' && words[1]?.is.step === true) ||
  (words[skip(words, 0, ({ is }) => (is.filler || is.step) && !is.you)]?.is.you === true &&
    !has(words, 'hold'));

/** A warning such as "千万别充电" makes the steps before it the user's. */
const counsels = ({ words }: Clause) =>
  (words[0]?.key === '别' && words[0].is.negation) ||
  (addresses(words) && !/^[你您请]/.test(words[0]?.key ?? ''));

/** "…就能缓解" tells the user what the steps will bring them. */
const foretells = ({ words }: Clause) =>
  words.some(({ is, key }) => is.finite && /^[就即]$/.test(key));

/** A fallback with no speaker in it, such as "还不行就联系售后", shows the steps before it to be the user's. */
const advises = (next?: Sentence) =>
  next?.words[0]?.is.condition === true &&
  !next.words.some(({ is }) => is.self || is.request || is.closer);

const isAssent = ({ clauses }: Sentence) => clauses[0]?.words.every(({ is }) => is.assent) === true;

/** Whether the head of a clause without a subject opens an announcement. */
function opens({ words, sentence, index, remark }: Place, at: number): boolean {
  const head = words[at] as Word;
  // "打开看一眼", "再编一次", "对比下".
  const tries =
    (words.at(-1)?.is.soft && has(words.slice(-2), 'look')) ||
    (words.at(-4)?.key === '再' && words.at(-1)?.key === '次');
  const softened =
    isWork(head) &&
    (head.is.soft || tries || words[at + 1]?.is.soft) &&
    !words[at + 2]?.is.negation;
  // After "好，" a bare verb takes up the order.
  const agreed =
    remark === 'other' &&
    index === 1 &&
    isAssent(sentence) &&
    !has(words, 'negation') &&
    (head.is.fronts || head.is.will || isWork(head));
  const isVerbal = !words[at + 1]?.is.attributive && !words[at + 1]?.is.finite;
  return Boolean(head.is.lead || head.is.step || softened || agreed) && isVerbal;
}

/** Whether a clause that opens with no more than "先" or "一下" is advice or an explanation. */
function isForTheUser(place: Place, at: number): boolean {
  const { words, sentence, index, remark } = place;
  if (!place.closing || remark === 'how-to' || advises(place.next) || sentence.listed) return true;
  const answers =
    remark === 'question' && !has(words, 'soft') && sentence.clauses.at(-1)?.mark !== ':';
  const own = words.slice(0, skip(words, at, (word) => !isWork(word)) + 1);
  if (!own.at(-1)?.is.look) own.push(...words.slice(-1));
  return (
    answers ||
    has(own, 'finite') ||
    words.some(({ is }) => is.you && !is.filler) ||
    sentence.clauses.slice(index + 1).some(foretells)
  );
}

/** Openers without a subject, which count at the head of a clause: "马上处理", "先跑一下测试". */
function subjectless(place: Place): Opening | undefined {
  const { words, sentence, index, remark } = place;
  const at = headOf(words);
  const head = words[at];
  if (!head || !opens(place, at)) return undefined;
  const earlier = sentence.clauses.slice(Math.max(index - 2, 0), index).map(({ words }) => words);
  if (earlier.some((clause) => addresses(clause) || has(clause, 'others'))) return undefined;
  const firm = has(words.slice(at, at + 3), 'lead');
  if (!firm && isForTheUser(place, at)) return undefined;
  const isOwn = head.is.underway || has(words, 'forYou');
  if (!isOwn && sentence.clauses.slice(index + 1).some(counsels)) return undefined;
  // After an order, whatever follows "这就" is the work, known or not.
  const takesAnyVerb =
    remark === 'other' &&
    head.is.now &&
    (firm || isAssent(sentence)) &&
    earlier.every(isAside) &&
    !words.some(isRemark);
  const verb =
    verbFrom(words, at, firm && !(remark === 'question' && words.at(-1)?.is.past)) ??
    (takesAnyVerb ? words[skip(words, at, isPadding)] : undefined);
  if (!verb || (remark === 'how-to' && !isOwn && !verb.is.look && !has(words, 'self')))
    return undefined;
  // In "订单已发出，正在配送" the subject is that of the clause before.
  const borrowsSubject = earlier.some(
    (clause) => !clause.every((word) => isPadding(word) || word.is.hold),
  );
  return { verb, begun: head.is.underway, impersonal: head.is.underway && borrowsSubject };
}

/** "合并中", "后台正在跑", "报告马上发你". */
function impersonal({ words, sentence, index }: Place): Opening | undefined {
  if (has(sentence.clauses[index - 1]?.words ?? [], 'others')) return undefined;
  const [deed, end] = words.slice(-2);
  // In "写在配置中" the 中 is a place.
  const isPlace = words.some(({ is }) => is.will || is.goal || is.others || is.you || is.finite);
  if (end?.is.amid && deed && isWork(deed) && !isPlace)
    return { verb: deed, begun: true, impersonal: true };
  const at = words.findIndex(({ is }) => is.underway || is.lead);
  const word = words[at];
  if (!word || isAnothers(words, at) || has(words, 'negation')) return undefined;
  const [verb, rest] = [workAfter(words, at), words.slice(at + 1)];
  // Work that is done "for you" is the speaker's own.
  const isForYou = rest[0]?.is.forYou
    ? !has(words, 'talk')
    : verb && rest.some(({ is }) => is.you || is.forYou);
  if (word.is.lead && isForYou) return { verb, begun: word.is.underway };
  const namesWork = verb || !word.is.lead || has(rest, 'now') || words.at(-1)?.is.underway;
  return word.is.underway && namesWork && !has(rest.slice(0, 2), 'attributive')
    ? { verb, begun: true, impersonal: true }
    : undefined;
}

const isThen = (word?: Word) => word?.key === '再' || word?.key === '就';

/** Chinese needs no word for a condition: "你点头我就发", "你发过来，我马上就配", "回复「确认」，我就办". */
function followsTheUser({ words, sentence, index }: Place): boolean {
  const sequel = words.findIndex(({ is }, at) => is.self && isThen(words[at + 1]));
  const premise = words.slice(0, Math.max(sequel, 0));
  if (premise.some((word) => word.is.you || word.is.past || (isWork(word) && !word.topics)))
    return true;
  const lead = sentence.clauses[index - 1]?.words ?? [];
  const prompts = lead[0]?.is.you && !lead.some(({ is }) => is.hold || is.past);
  if (prompts && words[0]?.is.self && words.slice(1, 3).some(isThen)) return true;
  return lead.some(({ is }, at) => is.relays && lead.slice(at + 1, at + 3).some(isQuote));
}

/** Chinese, in either script, with the English words that developers mix into it. */
export const chinese: Grammar = {
  opening: (place) =>
    subjectless(place) ?? personal(place.words) ?? impersonal(place) ?? holding(place.words),
  defers: followsTheUser,
  // "把端口换掉再起一次："
  leadsIn: (words) =>
    words.some((word, at) =>
      at === 0 && (word.is.now || word.is.step)
        ? true
        : isWork(word) || word.is.will || word.is.soft,
    ),
};
