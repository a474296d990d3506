import { cues } from '../language/roles.ts';
import { type Clause, has, type Sentence, type Word } from '../language/sentences.ts';
import { limits } from '../limits.ts';
import { isHan, isPadding, isWork, skip, type Work, workOf } from './work.ts';

export interface Announcement extends Work {
  sentence: Sentence;
  /** The work is said to have begun, so something that is already running can be what is meant. */
  begun: boolean;
  /** The words do not say whose work it is. */
  impersonal: boolean;
  /** The message goes on to give what it announced. */
  delivered: boolean;
}

/** Where a clause announces work. Without a verb it only asks the user to hold on. */
interface Found {
  verb?: Word;
  begun?: boolean;
  impersonal?: boolean;
}

/** What makes words without a subject more likely the agent's own work (`closing`), or advice to the user. */
interface Place {
  closing: boolean;
  advising: boolean;
}

const isOngoing = (word: Word) => word.is.ongoing || (!word.known && word.key.length > 5 && word.key.endsWith('ing'));

/** The verb that directly follows an opener such as "I'll". Any word can be one, unless it is known to be mere talk. */
function nextVerb(words: Word[], from: number): Word | undefined {
  const at = skip(words, from, isPadding);
  const verb = words[at];
  if (!verb || verb.is.talk || verb.is.negation || verb.is.you || verb.is.later) return undefined;
  if (words.slice(at + 1, at + 5).some(({ is }) => is.account)) return undefined;
  if (!verb.is.light && verb.key !== 'get') return verb;
  // "Start the upload", "get that fixed", "give an example": the meaning comes later.
  const meant = words.slice(at + 1, at + 6).find((word) => word.is.talk || (isWork(word) && (verb.is.light || word.is.finished)));
  if (meant) return meant.is.talk ? undefined : meant;
  const concrete = !verb.is.vague || words[from - 1]?.key === 'let' || words.some(({ is, topics }) => is.now || topics);
  return concrete ? verb : undefined;
}

/** The first known verb after an opener, for languages that put objects and adverbs in between. */
function laterVerb(words: Word[], from: number, firm: boolean): Word | undefined {
  let light: Word | undefined;
  for (let at = from; at < words.length; at += 1) {
    const word = words[at] as Word;
    if (words[at + 1]?.is.subclause && isHan(words[at + 1] as Word)) continue;
    if (word.is.negation || word.is.talk || (word.is.perfect && !firm)) return undefined;
    if (word.is.light) light = word;
    if (!isWork(word)) continue;
    const rest = words.slice(at + 1);
    if (firm) return word;
    return rest.some(({ is }) => is.past || is.result) || has(rest.slice(0, 2), 'finite') ? undefined : word;
  }
  return firm ? light : undefined;
}

/** "Restarting it now", but not "Restarting it drops every connection" or "Looking at the log, the cause is plain". */
function bareOngoing(sentence: Sentence, index: number, at: number, closing: boolean): Found | undefined {
  const { words, mark } = sentence.clauses[index] as Clause;
  const verb = words[at] as Word;
  const now = has(words, 'now');
  const end = skip(words, at + 1, ({ is }) => !is.subclause);
  if (verb.is.talk || has(words.slice(at + 1, end), 'finite')) return undefined;
  if (!now) {
    const before = sentence.clauses[index - 1];
    const after = sentence.clauses[index + 1]?.words ?? [];
    if (!closing || !verb.is.ongoing || sentence.listed || words.length > 16) return undefined;
    const purpose = words
      .slice(end)
      .concat(verb)
      .some(({ is }) => is.look);
    if (
      (has(words, 'finite') && !purpose) ||
      words.slice(at + 2).some(({ key }, back) => key.endsWith('ed') && !/^(?:the|an?)$/.test(words[at + back + 1]?.key ?? '')) ||
      (mark === ':' && words.length === 1)
    )
      return undefined;
    if (before?.mark === ',' && !before.words.every(isPadding)) return undefined;
    if (after.length > 0 && mark !== '-' && !after.some((word) => word.is.hold || word.is.now || word.is.joint)) return undefined;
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
    return verb && (word.key !== 'while' || isWork(verb) || has(words, 'hold')) && !verb.is.finite ? { verb } : undefined;
  }
  if (word.is.doing) {
    const next = words[skip(words, at + 1, isPadding)];
    const verb = next && isOngoing(next) ? nextVerb(words, at + 1) : undefined;
    return verb && (isWork(verb) || (!word.is.proposal && (!verb.is.vague || words.at(-1)?.is.now)))
      ? { verb, begun: true }
      : undefined;
  }
  if (!word.is.self || !isHan(word)) return undefined;
  const end = skip(words, at + 1, ({ is }) => is.filler || is.forYou || is.lead || is.step || is.will);
  const between = words.slice(at + 1, end);
  const opened = between.some(({ is }) => is.lead || is.step || is.will || is.forYou) || has(words.slice(end), 'soft');
  if (!opened || words[end]?.is.finite || words[end]?.is.subclause) return undefined;
  const rest = words.slice(at + 1);
  // After "I am now", even an unknown word is work, unless something marks the clause as a remark.
  const open = has(between, 'now') && !rest.some(({ is }) => is.talk || is.negation || is.finite || is.past || is.perfect);
  const verb = laterVerb(words, at + 1, has(between, 'lead')) ?? (open ? words[end] : undefined);
  return verb && { verb, begun: has(between, 'underway') };
}

/** Openers without a subject, which count at the head of a clause. */
function subjectless(sentence: Sentence, index: number, { closing, advising }: Place): Found | undefined {
  const { words } = sentence.clauses[index] as Clause;
  const at = skip(words, 0, (word) => isPadding(word) && !word.is.lead && !word.is.step && !word.is.you);
  const head = words[at];
  if (!head) return undefined;
  if (isOngoing(head)) return bareOngoing(sentence, index, at, closing);
  if (head.is.proposal) {
    const verb = nextVerb(words, at + 1);
    return verb && (isWork(verb) || verb.is.light) && !sentence.listed ? { verb } : undefined;
  }
  const softened = isHan(head) && isWork(head) && words[at + 1]?.is.soft;
  if (!(head.is.lead || head.is.step || softened) || words[at + 1]?.is.subclause) return undefined;
  const earlier = sentence.clauses.slice(Math.max(index - 2, 0), index);
  if (earlier.some((clause) => clause.words[0]?.is.you && !has(clause.words, 'hold'))) return undefined;
  const firm = has(words.slice(at, at + 3), 'lead');
  if (!firm && (!closing || sentence.listed || words.some(({ is }) => is.finite || (is.you && !is.filler)))) return undefined;
  const verb = words[at + 1]?.is.finite ? undefined : laterVerb(words, at, firm);
  if (advising && !head.is.underway && !verb?.is.look && !words.some(({ is }) => is.forYou || is.self)) return undefined;
  const borrowsSubject = earlier.some((clause) => !clause.words.every((word) => isPadding(word) || word.is.hold));
  if (earlier.some((clause) => has(clause.words, 'others'))) return undefined;
  return verb && { verb, begun: head.is.underway, impersonal: head.is.underway && borrowsSubject };
}

/** "The export is under way", and the like. */
function impersonal(words: Word[]): Found | undefined {
  const at = words.findIndex(({ is }) => is.underway || is.lead);
  const word = words[at];
  if (!word || has(words.slice(0, at), 'you') || has(words, 'negation') || has(words, 'others')) return undefined;
  const verb = words.slice(at + 1).find(isWork);
  // Work that is done "for you" is the speaker's own.
  if (
    word.is.lead &&
    (words[at + 1]?.is.forYou ? !has(words, 'talk') : verb && words.slice(at + 1).some(({ is }) => is.you || is.forYou))
  ) {
    return { verb, begun: word.is.underway };
  }
  const needsVerb = word.is.lead || word.key === 'is' || word.key === 'are';
  return word.is.underway &&
    (verb || !needsVerb || at === words.length - 1) &&
    !words.slice(at + 1, at + 3).some((next) => isHan(next) && next.is.subclause)
    ? { verb, begun: true, impersonal: true }
    : undefined;
}

function announcedIn(sentence: Sentence, index: number, place: Place): Found | undefined {
  const { words } = sentence.clauses[index] as Clause;
  let found = subjectless(sentence, index, place);
  for (let at = 0; !found && at < words.length; at += 1) if (words[at]?.known) found = personal(words, at);
  found ??= impersonal(words);
  if (found) return found;
  const end = skip(words, 0, (word) => !word.is.joint && (word.is.hold || word.is.you || isPadding(word)));
  return has(words.slice(0, end), 'hold') && (end === words.length || words[end]?.is.joint) ? {} : undefined;
}

const opens = (word: Word) => {
  const { is } = word;
  return (
    is.soft || is.intent || is.doing || is.proposal || is.lead || is.step || is.hold || is.underway || is.self || isOngoing(word)
  );
};

/** Whether the work hangs on something, or belongs to another time. A condition in a later clause governs that clause instead. */
function isDeferred({ clauses }: Sentence, index: number): boolean {
  const { words } = clauses[index] as Clause;
  const defers = ({ is }: Word) => is.condition || is.request;
  if (clauses.slice(0, index).some((clause) => clause.words.some((word) => defers(word) || word.is.later))) return true;
  if (clauses.slice(0, index + 1).some((clause) => clause.words[0]?.is.awaiting)) return true;
  const opener = words.findIndex(opens);
  if (has(words.slice(0, Math.max(opener, 0)), 'after') || clauses[index - 1]?.words.at(-1)?.is.after) return true;
  if (has(words.slice(0, opener + 2), 'earlier') || has(words, 'later')) return true;
  // "Reply yes and I'll order it": an imperative before "and" is a condition.
  const first = words[skip(words, 0, isPadding)];
  const imperative =
    first && !isHan(first) && (isWork(first) || first.is.talk || first.is.light) && !first.is.ongoing && !first.is.finished;
  if (imperative && !first.is.hold && words[opener - 1]?.is.joint) return true;
  // "I'll check when it began" and "I'm deploying and will report once it is up" are not conditional.
  const end = skip(words, opener + 1, ({ is }) => !is.joint && !is.look);
  const after = words.slice(end);
  if (
    words.slice(0, end).some(defers) ||
    after.some((word, at) => word.is.condition && after[at + 1]?.is.you && !has(words, 'now'))
  )
    return true;
  const next = clauses[index + 1]?.words ?? [];
  return (
    next[0]?.is.condition === true && index + 2 === clauses.length && !next.some(({ is }) => is.intent || is.self || is.talk)
  );
}

/** Whether the sentence leaves the next move to the user. */
export const asks = ({ words, question }: Sentence): boolean => (question || has(words, 'request')) && !has(words, 'closer');

/** Whether what follows the announcing clause is the work itself. */
function delivers(sentences: readonly Sentence[], position: number, index: number, { verb }: Found): boolean {
  const sentence = sentences[position] as Sentence;
  const later = sentences.slice(position + 1);
  const { inWords } = workOf(verb, []);
  if (sentence.beforeCode || later[0]?.beforeCode) return inWords;
  const colon = sentence.clauses.findIndex(({ mark }, at) => at >= index && mark === ':');
  const inline = colon < 0 ? 0 : sentence.clauses.length - colon - 1;
  if (colon >= 0 && inline + later.length > 0) return inWords;
  if (later.some(({ words }) => has(words, 'shown'))) return inWords;
  const said = later.reduce(
    (count, { words }) => count + (words.some(({ is }) => is.hold || is.intent || is.estimate) ? 0 : words.length),
    0,
  );
  if (!verb) return said + sentence.words.length > 14 && !sentence.words.some(({ is }) => is.estimate);
  return inWords && !verb.is.compose && said > 30;
}

/** A message that ends on a colon has announced something and not given it. */
function dangling(sentence: Sentence | undefined): Announcement | undefined {
  const clause = sentence?.clauses.at(-1);
  if (!sentence || clause?.mark !== ':' || sentence.beforeCode || sentence.listed) return undefined;
  const { words } = clause;
  const verb = words.find((word) => isWork(word) && !word.is.finished);
  const remark = ({ is }: Word) =>
    is.you || is.shown || is.talk || is.account || is.finite || is.perfect || is.condition || is.request;
  const opened = words[0]?.is.now || words.some((word) => isHan(word) && (word === verb || word.is.will || word.is.soft));
  if (!opened || sentence.words.some(({ is }) => is.condition) || words.some(remark)) return undefined;
  return { ...workOf(verb, words), sentence, begun: false, impersonal: false, delivered: false };
}

const rank = ({ delivered, impersonal, needs }: Announcement, verb?: Word) =>
  (delivered ? 0 : 8) + (impersonal || !verb ? 0 : 4) + (needs === 'look' ? 0 : 1);

/**
 * The work that a message says the agent is doing now, if any. Of several, the weightiest, and then the last.
 * `advising` says that the user asked how to do something, so that bare imperatives are theirs to follow.
 */
export function announcementIn(sentences: readonly Sentence[], advising: boolean): Announcement | undefined {
  let best: Announcement | undefined;
  let bestRank = -1;
  let asked: boolean | undefined;
  // Only the last few count: what a long message announces early on, it goes on to do or to replace.
  for (let position = sentences.length - 1, tried = 0; position >= 0 && tried < 4; position -= 1) {
    const sentence = sentences[position] as Sentence;
    if (!(sentence.cues & cues.announces) || sentence.question || sentence.words.length > limits.sentenceWords) continue;
    for (let index = 0; index < sentence.clauses.length && tried < 8; index += 1) {
      const { words } = sentence.clauses[index] as Clause;
      const found = announcedIn(sentence, index, { advising, closing: !advising && position >= sentences.length - 2 });
      if (!found || isDeferred(sentence, index)) continue;
      tried += 1;
      asked ??= sentences.some((other, at) => asks(other) && (at >= position || has(other.words, 'request')));
      if (asked && !(found.begun && !found.impersonal)) continue;
      const announcement = {
        ...workOf(found.verb, words),
        sentence,
        begun: found.begun === true,
        impersonal: found.impersonal === true,
        delivered: delivers(sentences, position, index, found),
      };
      if (rank(announcement, found.verb) > bestRank) [best, bestRank] = [announcement, rank(announcement, found.verb)];
    }
  }
  return best ?? dangling(sentences.at(-1));
}
