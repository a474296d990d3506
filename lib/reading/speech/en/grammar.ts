import { headOf, holding, isAnothers, isAside, workAfter } from '../clauses.ts';
import { openerOf } from '../deferral.ts';
import type { Grammar, Opening, Place } from '../grammar.ts';
import { has, type Word } from '../sentences.ts';
import { isPadding, isWork, skip } from '../work.ts';

const isOngoing = (word: Word) =>
  word.is.ongoing || (!word.known && word.key.length > 5 && word.key.endsWith('ing'));

/** The verb that follows an opener such as "I'll". Any word can be one, unless it is mere talk. */
function verbFrom(words: Word[], from: number): Word | undefined {
  const at = skip(words, from, isPadding);
  const verb = words[at];
  if (!verb || verb.is.talk || verb.is.negation || verb.is.you || verb.is.later) return undefined;
  // "I'll gladly not", "I'll write a summary".
  if (words[at + 1]?.key === 'not' || has(words.slice(at + 1, at + 5), 'account')) return undefined;
  // In "start the upload", "get that fixed" and "give an example", the meaning comes later.
  const isLight = (verb.is.light || verb.key === 'get') && words.at(-1)?.key !== 'together';
  if (!isLight) return verb;
  const meant = words
    .slice(at + 1, at + 6)
    .find((word) => word.is.talk || (isWork(word) && (verb.is.light || word.is.finished)));
  if (meant) return meant.is.talk ? undefined : meant;
  // "I'll take that off your order" is work, and "I'll take the compliment" is not.
  const concrete =
    !verb.is.vague ||
    (verb.is.compose && has(words, 'article')) ||
    words[from - 1]?.key === 'let' ||
    words.some(({ is, topics }) => is.now || is.hold || topics);
  return concrete ? verb : undefined;
}

/** "I'll patch it", "let me look", "while I fix it", but not "while I was away". */
function intended(words: Word[], at: number): Opening | undefined {
  const verb = verbFrom(words, at + 1);
  if (!verb || verb.is.finite) return undefined;
  return words[at]?.key !== 'while' || isWork(verb) || has(words, 'hold') ? { verb } : undefined;
}

/** "I'm patching it". After "we're" only a known verb counts, since "we" is often the project. */
function progressive(words: Word[], at: number): Opening | undefined {
  const next = words[skip(words, at + 1, isPadding)];
  const verb = next && isOngoing(next) ? verbFrom(words, at + 1) : undefined;
  if (!verb) return undefined;
  const ownAndConcrete = !words[at]?.is.proposal && (!verb.is.vague || words.at(-1)?.is.now);
  return isWork(verb) || ownAndConcrete ? { verb, begun: true } : undefined;
}

const follows = (words: Word[], at: number, keys: RegExp) => keys.test(words[at]?.key ?? '');

/** The word in -ing is the subject of a later verb: "Vacuuming reclaims the space", "Upgrading fixed it". */
function isSubject(words: Word[], at: number, end: number): boolean {
  const isPast = ({ key }: Word, n: number) =>
    n > at + 1 && key.endsWith('ed') && !follows(words, n - 1, /^(?:the|an?)$/);
  const isPresent = ({ key }: Word, n: number) =>
    n > at && n < end && /[^sui]s$/.test(key) && follows(words, n + 1, /^(?:the|an?|your|every)$/);
  // In "Checking whether it is up" the later verb is part of what is checked.
  const inquires = words[at]?.is.look || has(words.slice(end), 'look');
  return (has(words, 'finite') && !inquires) || words.some(isPast) || words.some(isPresent);
}

/** The clause is a sentence by itself, unlike "Looking at the log, the cause is plain". */
function standsAlone({ sentence: { clauses }, index, words }: Place): boolean {
  const [before, after] = [clauses[index - 1], clauses[index + 1]?.words ?? []];
  const mark = clauses[index]?.mark;
  const isLabel = mark === ':' && words.length === 1;
  const trails =
    before?.mark === ',' && !(index === 1 ? isAside(before.words) : before.words.every(isPadding));
  const leads =
    after.length > 0 && mark !== '-' && !after.some(({ is }) => is.hold || is.now || is.joint);
  return !isLabel && !trails && !leads;
}

/** "Restarting it now", and at the end of a message also "Restarting the worker". */
function bareProgressive(place: Place, at: number): Opening | undefined {
  const { words, sentence, closing, remark } = place;
  const head = words[at] as Word;
  const end = skip(words, at + 1, ({ is }) => !is.subclause);
  if (head.is.talk || has(words.slice(at + 1, end), 'finite')) return undefined;
  if (!has(words, 'now')) {
    // An unknown word in -ing is a verb if an object follows it.
    const acts = head.is.ongoing || words[at + 1]?.is.article;
    const isStatus = closing && remark !== 'how-to' && !sentence.listed && words.length <= 16;
    if (!acts || !isStatus || isSubject(words, at, end) || !standsAlone(place)) return undefined;
  }
  const verb = verbFrom(words, at);
  return verb && { verb, begun: true };
}

/** Openers without "I", which count only at the head of a clause: "Let's rerun it", "On to the docs". */
function subjectless(place: Place): Opening | undefined {
  const { words, sentence, closing } = place;
  const at = headOf(words);
  const head = words[at];
  if (!head) return undefined;
  if (isOngoing(head)) return bareProgressive(place, at);
  if (sentence.listed) return undefined;
  if (head.is.step) {
    const verb = workAfter(words, at);
    return verb && closing && !has(words, 'finite') ? { verb } : undefined;
  }
  const verb = head.is.proposal ? verbFrom(words, at + 1) : undefined;
  return verb && (isWork(verb) || verb.is.light) ? { verb } : undefined;
}

function personal(words: Word[]): Opening | undefined {
  for (let at = 0; at < words.length; at += 1) {
    const { is } = words[at] as Word;
    const found = is.intent ? intended(words, at) : is.doing && progressive(words, at);
    if (found) return found;
  }
  return undefined;
}

/** "The export is under way", "your statement is being generated". */
function impersonal({ words, sentence, index }: Place): Opening | undefined {
  const at = words.findIndex(({ is }) => is.underway);
  if (at < 0 || isAnothers(words, at) || has(words, 'negation')) return undefined;
  if (has(sentence.clauses[index - 1]?.words ?? [], 'others')) return undefined;
  const verb = workAfter(words, at);
  // "It is being difficult" names no work.
  const needsVerb = follows(words, at, /^(?:is|are)$/) && at + 1 < words.length;
  return verb || !needsVerb || has(words.slice(at + 1), 'now')
    ? { verb, begun: true, impersonal: true }
    : undefined;
}

/** In "Reply yes and I'll order it", the imperative before "and" is a condition. */
function followsAnOrder({ words }: Place): boolean {
  const first = words[skip(words, 0, isPadding)];
  if (!first || !words[openerOf(words) - 1]?.is.joint) return false;
  const { talk, light, ongoing, finished, bare, hold } = first.is;
  return (isWork(first) || talk || light) && !ongoing && (!finished || bare) && !hold;
}

/** English, and any other language that puts spaces between its words. */
export const english: Grammar = {
  opening: (place) =>
    subjectless(place) ?? personal(place.words) ?? impersonal(place) ?? holding(place.words),
  defers: followsAnOrder,
  // "Now for the README:"
  leadsIn: ([first]) => first !== undefined && (first.is.now || first.is.step || first.is.ongoing),
};
