import { type Clause, has, type Sentence, type Word } from './sentences.ts';
import { isHan, isPadding, isWork, skip } from './work.ts';

/** Where a clause announces work. Without a verb it only asks the user to hold on. */
export interface Found {
  verb?: Word;
  begun?: boolean;
  impersonal?: boolean;
}

/** What makes words without a subject more likely the agent's own work (`closing`), or advice or an answer to the user. */
interface Place {
  closing: boolean;
  advising: boolean;
  asked: boolean;
  ordered: boolean;
}

export const isOngoing = (word: Word) =>
  word.is.ongoing || (!word.known && word.key.length > 5 && word.key.endsWith('ing'));

const isRemark = ({ is }: Word) => is.talk || is.negation || is.finite || is.past || is.perfect;

/** The verb that directly follows an opener such as "I'll". Any word can be one, unless it is known to be mere talk. */
function nextVerb(words: Word[], from: number): Word | undefined {
  const at = skip(words, from, isPadding);
  const verb = words[at];
  if (!verb || verb.is.talk || verb.is.negation || verb.is.you || verb.is.later) return undefined;
  if (words[at + 1]?.key === 'not') return undefined;
  if (words.slice(at + 1, at + 5).some(({ is }) => is.account)) return undefined;
  if ((!verb.is.light && verb.key !== 'get') || words.at(-1)?.key === 'together') return verb;
  // "Start the upload", "get that fixed", "give an example": the meaning comes later.
  const meant = words
    .slice(at + 1, at + 6)
    .find((word) => word.is.talk || (isWork(word) && (verb.is.light || word.is.finished)));
  if (meant) return meant.is.talk ? undefined : meant;
  const concrete =
    !verb.is.vague ||
    (verb.is.compose && has(words, 'article')) ||
    words[from - 1]?.key === 'let' ||
    words.some(({ is, topics }) => is.now || is.hold || topics);
  return concrete ? verb : undefined;
}

/** The first known verb after an opener, for languages that put objects and adverbs in between. */
function laterVerb(words: Word[], from: number, firm: boolean): Word | undefined {
  let light: Word | undefined;
  for (let at = from; at < words.length; at += 1) {
    const word = words[at] as Word;
    if (
      words[at + 1]?.is.subclause &&
      isHan(words[at + 1] as Word) &&
      (at + 2 < words.length || !word.is.talk)
    )
      continue;
    // In "把预算调上去" whatever precedes the verb is its object.
    const fronted =
      word.is.talk && has(words.slice(from, at), 'fronts') && has(words.slice(at + 1), 'change');
    if (word.is.negation || (word.is.talk && !fronted) || (word.is.perfect && !firm))
      return undefined;
    if (word.is.light) light = word;
    if (!isWork(word)) continue;
    const rest = words.slice(at + 1);
    // In "把查询条件改掉" the object comes first, and may itself look like a verb.
    const verb =
      (!word.is.change && has(words.slice(0, at), 'fronts') && rest.find(({ is }) => is.change)) ||
      word;
    // After "看一下" comes what is to be found out, in any tense.
    if (firm || (word.is.look && (word.is.soft || rest[0]?.is.soft))) return verb;
    return rest.some(({ is }) => is.past || is.result) || has(rest.slice(0, 2), 'finite')
      ? undefined
      : verb;
  }
  return firm ||
    (words.length - from > 1 && words.length < 8 && !has(words, 'past') && !has(words, 'result'))
    ? light
    : undefined;
}

/** A few words such as "good call" or "one sec", which give the next clause no subject. */
const isAside = (words: Word[]) =>
  words.every((word) => isPadding(word) || word.is.hold) ||
  (words.length <= 3 &&
    !words.some(({ is }) => is.finite || is.finished || is.passed || is.others));

/** "Restarting it now", but not "Restarting it drops every connection" or "Looking at the log, the cause is plain". */
function bareOngoing(
  sentence: Sentence,
  index: number,
  at: number,
  closing: boolean,
): Found | undefined {
  const { words, mark } = sentence.clauses[index] as Clause;
  const verb = words[at] as Word;
  const now = has(words, 'now');
  const end = skip(words, at + 1, ({ is }) => !is.subclause);
  if (verb.is.talk || has(words.slice(at + 1, end), 'finite')) return undefined;
  if (!now) {
    const before = sentence.clauses[index - 1];
    const after = sentence.clauses[index + 1]?.words ?? [];
    // An unknown word in -ing is a verb if an object follows it.
    const acts = verb.is.ongoing || words[at + 1]?.is.article;
    if (!closing || !acts || sentence.listed || words.length > 16) return undefined;
    const purpose = words
      .slice(end)
      .concat(verb)
      .some(({ is }) => is.look);
    if (
      (has(words, 'finite') && !purpose) ||
      words
        .slice(at + 2)
        .some(
          ({ key }, back) =>
            key.endsWith('ed') && !/^(?:the|an?)$/.test(words[at + back + 1]?.key ?? ''),
        ) ||
      words
        .slice(at + 1, end)
        .some(
          ({ key }, back) =>
            /[^sui]s$/.test(key) &&
            /^(?:the|an?|your|every)$/.test(words[at + back + 2]?.key ?? ''),
        ) ||
      (mark === ':' && words.length === 1)
    )
      return undefined;
    if (
      before?.mark === ',' &&
      !(index === 1 ? isAside(before.words) : before.words.every(isPadding))
    )
      return undefined;
    if (
      after.length > 0 &&
      mark !== '-' &&
      !after.some((word) => word.is.hold || word.is.now || word.is.joint)
    )
      return undefined;
  }
  const meant = nextVerb(words, at);
  return meant && { verb: meant, begun: true };
}

/** Openers that name the speaker, wherever they stand in the clause. */
function personal(words: Word[], at: number): Found | undefined {
  const word = words[at] as Word;
  if (word.is.intent) {
    const verb = isHan(word) ? laterVerb(words, at + 1, true) : nextVerb(words, at + 1);
    // "While I fix it", but not "while I was away".
    return verb && (word.key !== 'while' || isWork(verb) || has(words, 'hold')) && !verb.is.finite
      ? { verb }
      : undefined;
  }
  if (word.is.doing) {
    const next = words[skip(words, at + 1, isPadding)];
    const verb = next && isOngoing(next) ? nextVerb(words, at + 1) : undefined;
    return verb && (isWork(verb) || (!word.is.proposal && (!verb.is.vague || words.at(-1)?.is.now)))
      ? { verb, begun: true }
      : undefined;
  }
  if (!word.is.self || !isHan(word)) return undefined;
  const end = skip(
    words,
    at + 1,
    ({ is }) => is.filler || is.forYou || is.lead || is.step || is.will,
  );
  const between = words.slice(at + 1, end);
  const opened =
    between.some(({ is }) => is.lead || is.step || is.will || is.forYou) ||
    has(words.slice(end), 'soft');
  // A bare "我重发" announces too, where "我看" is as often an opinion.
  const bare =
    word.is.doer &&
    words[end]?.is.change === true &&
    at === skip(words, 0, isPadding) &&
    !has(words, 'finite');
  if (!(opened || bare) || words[end]?.is.finite || words[end]?.is.subclause) return undefined;
  const rest = words.slice(at + 1);
  // After "I am now", even an unknown word is work, unless something marks the clause as a remark.
  const open =
    (between.some(({ is }) => is.now || is.step || is.fronts) ||
      (words[end + 1]?.is.soft && !words[end]?.known)) &&
    !rest.some(isRemark);
  const verb =
    laterVerb(
      words,
      at + 1,
      has(between, 'lead') || (between.at(-1)?.key === '在' && words[end + 1]?.key === '了'),
    ) ?? (open ? words[end] : undefined);
  return verb && { verb, begun: has(between, 'underway') };
}

const addresses = (words: Word[]) =>
  (words[0]?.key === '可' && words[1]?.is.step === true) ||
  (words[skip(words, 0, ({ is }) => (is.filler || is.step) && !is.you)]?.is.you === true &&
    !has(words, 'hold'));

/** A warning such as "千万别充电" makes the steps before it the user's. */
const counsels = ({ words }: Clause) =>
  (words[0]?.key === '别' && words[0].is.negation) ||
  (addresses(words) && !/^[你您请]/.test(words[0]?.key ?? ''));

const isAssent = ({ clauses }: Sentence) => clauses[0]?.words.every(({ is }) => is.assent) === true;

/** Openers without a subject, which count at the head of a clause. */
function subjectless(
  sentence: Sentence,
  index: number,
  { closing, advising, asked, ordered }: Place,
): Found | undefined {
  const { words } = sentence.clauses[index] as Clause;
  const at = skip(
    words,
    0,
    (word) => isPadding(word) && !word.is.lead && !word.is.step && !word.is.you && !word.is.light,
  );
  const head = words[at];
  if (!head) return undefined;
  if (isOngoing(head)) return bareOngoing(sentence, index, at, closing);
  if (head.is.proposal) {
    const verb = nextVerb(words, at + 1);
    return verb && (isWork(verb) || verb.is.light) && !sentence.listed ? { verb } : undefined;
  }
  const tries =
    (words.at(-1)?.is.soft && has(words.slice(-2), 'look')) ||
    (words.at(-4)?.key === '再' && words.at(-1)?.key === '次');
  const softened =
    isWork(head) &&
    (head.is.soft || tries || words[at + 1]?.is.soft) &&
    !words[at + 2]?.is.negation;
  // After "好，" a bare verb takes up the order.
  const agreed =
    ordered &&
    index === 1 &&
    isAssent(sentence) &&
    isHan(head) &&
    !has(words, 'negation') &&
    (head.is.fronts || head.is.will || isWork(head));
  if (!(head.is.lead || head.is.step || softened || agreed) || words[at + 1]?.is.subclause)
    return undefined;
  const earlier = sentence.clauses.slice(Math.max(index - 2, 0), index);
  if (earlier.some((clause) => addresses(clause.words))) return undefined;
  const firm = has(words.slice(at, at + 3), 'lead');
  const explains = asked && !has(words, 'soft') && sentence.clauses.at(-1)?.mark !== ':';
  const own = words.slice(0, skip(words, at, (word) => !isWork(word)) + 1);
  if (!own.at(-1)?.is.look) own.push(...words.slice(-1));
  if (
    !firm &&
    (!closing ||
      explains ||
      sentence.listed ||
      has(own, 'finite') ||
      words.some(({ is }) => is.you && !is.filler))
  )
    return undefined;
  if (
    words[at + 1]?.is.finite ||
    (!head.is.underway && !has(words, 'forYou') && sentence.clauses.slice(index + 1).some(counsels))
  )
    return undefined;
  // "…就能缓解" tells the user what the steps will bring them.
  if (
    !firm &&
    sentence.clauses
      .slice(index + 1)
      .some(({ words }) => words.some(({ is, key }) => is.finite && /^[就即]$/.test(key)))
  )
    return undefined;
  // After an order, whatever follows "这就" is the work, known or not.
  const open =
    ordered &&
    head.is.now &&
    (firm || isAssent(sentence)) &&
    earlier.every((clause) => isAside(clause.words)) &&
    !words.some(isRemark);
  const verb =
    laterVerb(words, at, firm && !(asked && words.at(-1)?.is.past)) ??
    (open ? words[skip(words, at, isPadding)] : undefined);
  if (
    advising &&
    !head.is.underway &&
    !verb?.is.look &&
    !words.some(({ is }) => is.forYou || is.self)
  )
    return undefined;
  const borrowsSubject = earlier.some(
    (clause) => !clause.words.every((word) => isPadding(word) || word.is.hold),
  );
  if (earlier.some((clause) => has(clause.words, 'others'))) return undefined;
  return verb && { verb, begun: head.is.underway, impersonal: head.is.underway && borrowsSubject };
}

/** "The export is under way", and the like. */
function impersonal(words: Word[]): Found | undefined {
  const [deed, end] = words.slice(-2);
  // "合并中", but not "写在配置中".
  if (
    end?.is.amid &&
    deed &&
    isWork(deed) &&
    !words.some(({ is }) => is.will || is.goal || is.others || is.you || is.finite)
  )
    return { verb: deed, begun: true, impersonal: true };
  const at = words.findIndex(({ is }) => is.underway || is.lead);
  const word = words[at];
  if (
    !word ||
    words.slice(0, at).some(({ is }) => is.you || is.relays) ||
    has(words, 'negation') ||
    has(words, 'others')
  )
    return undefined;
  const verb = words.slice(at + 1).find(isWork);
  // Work that is done "for you" is the speaker's own.
  if (
    word.is.lead &&
    (words[at + 1]?.is.forYou
      ? !has(words, 'talk')
      : verb && words.slice(at + 1).some(({ is }) => is.you || is.forYou))
  ) {
    return { verb, begun: word.is.underway };
  }
  const needsVerb = word.is.lead || word.key === 'is' || word.key === 'are';
  return word.is.underway &&
    (verb || !needsVerb || has(words.slice(at + 1), 'now') || words.at(-1)?.is.underway) &&
    !words.slice(at + 1, at + 3).some((next) => isHan(next) && next.is.subclause)
    ? { verb, begun: true, impersonal: true }
    : undefined;
}

/** The work that one clause announces, whatever the rest of the message does to it. */
export function announcedIn(sentence: Sentence, index: number, place: Place): Found | undefined {
  const { words } = sentence.clauses[index] as Clause;
  let found = subjectless(sentence, index, place);
  for (let at = 0; !found && at < words.length; at += 1)
    if (words[at]?.known) found = personal(words, at);
  if (!has(sentence.clauses[index - 1]?.words ?? [], 'others')) found ??= impersonal(words);
  if (found) return found;
  const end = skip(
    words,
    Number(words[0]?.key === '再'),
    (word) => !word.is.joint && (word.is.hold || word.is.you || isPadding(word)),
  );
  return has(words.slice(0, end), 'hold') && (end === words.length || words[end]?.is.joint)
    ? {}
    : undefined;
}
