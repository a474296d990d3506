import { holding, isAnothers, isAside, workAfter } from '../clauses.ts';
import { openerOf } from '../deferral.ts';
import type { Grammar, Opening, Place } from '../grammar.ts';
import { topicBit } from '../roles.ts';
import { has, type Sentence, topicsOf, type Word } from '../sentences.ts';
import { isCommand, isPadding, isWork, skip } from '../work.ts';
import { amountBefore } from './numbers.ts';

const isOngoing = (word?: Word) =>
  word !== undefined &&
  (word.is.ongoing || (!word.known && word.key.length > 5 && word.key.endsWith('ing')));
const isAdverb = (word: Word) => isPadding(word) || (!word.known && word.key.endsWith('ly'));
/** A verb with a tense, also as the start of a phrase such as "is up". */
const isTensed = ({ is, key }: Word) => is.finite || /^(?:is|are|was|were|has)$/.test(key);
const keyAt = (words: Word[], at: number) => words[at]?.key ?? '';

/** "I'll stop posting" and "I'll start asking first" change the agent's conduct, and need no call. */
const changesConduct = (words: Word[], at: number) =>
  /^(?:stop|quit|cease)$/.test(keyAt(words, at)) && isOngoing(words[at + 1]);

/** "I'm running in a container" says where the agent is, and "now running on v2" how things are. */
const isSituated = (words: Word[], at: number) =>
  /^(?:running|operating|sitting|living|acting)$/.test(keyAt(words, at)) &&
  /^(?:in|on|as|at|inside|within|under|from|via|locally|low)$/.test(keyAt(words, at + 1));

/** In "I'll keep it small and add a test" the first verb only says how, and the work comes after "and". */
function verbAfterPrelude(words: Word[], at: number): Word | undefined {
  const and = words.findIndex(({ key }, n) => n > at && key === 'and');
  const verb = and < 0 ? undefined : words[skip(words, and + 1, isAdverb)];
  const hasObject = verb && words[words.indexOf(verb, and) + 1]?.is.article;
  return hasObject && isWork(verb) && verb.is.ongoing === words[at]?.is.ongoing ? verb : undefined;
}

/** The verb that follows an opener such as "I'll". Any word can be one, unless it is mere talk. */
function verbFrom(words: Word[], from: number): Word | undefined {
  const at = skip(words, from, isAdverb);
  const verb = words[at];
  if (verb?.is.prelude) return verbAfterPrelude(words, at);
  if (!verb || verb.is.talk || verb.is.negation || verb.is.you || verb.is.later) return undefined;
  // "I'll change nothing" and "I will on no account" refuse, and "I'll check no test broke" does not.
  const refuses = (verb.is.look ? /^not$/ : /^(?:no|not|nothing|none|neither)$/).test(
    keyAt(words, at + 1),
  );
  if (refuses || changesConduct(words, at) || isSituated(words, at)) return undefined;
  // "I'll write a summary".
  if (!verb.is.look && has(words.slice(at + 1, at + 5), 'account')) return undefined;
  // In "start the upload", "get that fixed" and "give an example", the meaning comes later.
  const isLight = (verb.is.light || verb.key === 'get') && words.at(-1)?.key !== 'together';
  if (!isLight) return verb;
  const meant = words
    .slice(at + 1, at + 6)
    .find((word) => word.is.talk || (isWork(word) && (verb.is.light || word.is.finished)));
  // In "do a careful pass" it is a noun.
  if (meant?.phrase === 'pass') return verb;
  if (meant) return meant.is.talk ? undefined : meant;
  // "I'll take that off your order" is work, and "I'll take the compliment" is not.
  const concrete =
    !verb.is.vague ||
    (verb.is.compose && has(words, 'article')) ||
    words[from - 1]?.key === 'let' ||
    words.some(({ is, topics }) => is.now || is.hold || topics);
  return concrete ? verb : undefined;
}

/** "I'll make my answers shorter" and "I'll make sure of it" name no one piece of work, as "I'll do that" does. */
const isResolution = (words: Word[], verb: Word) =>
  verb.phrase === 'make sure' ||
  (/^(?:make|do|use|go)$/.test(verb.phrase) &&
    !/^(?:the|that|this|it|those|these|them|an?|so)$/.test(keyAt(words, words.indexOf(verb) + 1)));

/** "I'll patch it", "let me look", "while I fix it", but not "while I was away". */
function intended(words: Word[], at: number): Opening | undefined {
  const opener = words[at] as Word;
  const verb = verbFrom(words, at + 1);
  if (!verb || verb.is.finite) return undefined;
  if (opener.key === 'while' && !isWork(verb) && !has(words, 'hold')) return undefined;
  // In "that would let me skip it" and "you let me know", "let" has a subject.
  if (opener.key === 'let' && (words[at - 1]?.is.finite || words[at - 1]?.is.you)) return undefined;
  const isFirm = !opener.is.future || has(words, 'now');
  return { verb, tone: isFirm ? 'firm' : isResolution(words, verb) ? 'faint' : 'future' };
}

/** "I'm patching it". After "we're" only a known verb counts, since "we" is often the project. */
function progressive(words: Word[], at: number): Opening | undefined {
  const verb = isOngoing(words[skip(words, at + 1, isAdverb)]) && verbFrom(words, at + 1);
  if (!verb) return undefined;
  const isShared = words[at]?.is.proposal === true;
  if (!isWork(verb) && (isShared || (verb.is.vague && !has(words, 'now') && !has(words, 'look'))))
    return undefined;
  const isPlain = (isWork(verb) && !verb.is.figurative) || has(words, 'now');
  return { verb, begun: true, tone: isShared ? 'faint' : isPlain ? 'firm' : 'future' };
}

/** "I need to patch it" announces work as the last words of a note. Elsewhere, or without "I", it is a finding. */
function needed({ words, next }: Place, at: number): Opening | undefined {
  const verb = verbFrom(words, at + 1);
  const opens = words.slice(0, at).every(isPadding);
  const isOwn = words[at]?.key === 'i';
  if (!verb || !isWork(verb) || !(isOwn || opens)) return undefined;
  return {
    verb,
    tone: isOwn && opens && !next && words[at]?.phrase.includes('need') ? 'lone' : 'faint',
  };
}

/** In "the layout that we're moving to" and "the file I'm editing is large", the opener only describes a thing. */
const describesAThing = (words: Word[], at: number) =>
  words[at - 2]?.is.article === true &&
  !words[at - 1]?.is.joint &&
  has(words.slice(at + 2), 'finite');

function personal(place: Place): Opening | undefined {
  const { words } = place;
  for (let at = 0; at < words.length; at += 1) {
    const { is } = words[at] as Word;
    if (!(is.intent || is.doing || is.necessity) || describesAThing(words, at)) continue;
    const found = is.necessity
      ? needed(place, at)
      : (is.intent ? intended : progressive)(words, at);
    if (found) return found;
  }
  return undefined;
}

const isDeterminer = (word?: Word) => word?.is.article && !/^(?:it|them)$/.test(word.key);

/** The word in -ing is the subject of a later verb: "Vacuuming reclaims the space", "Upgrading fixed it". */
function isSubject(words: Word[], at: number, end: number): boolean {
  const isPast = ({ key }: Word, n: number) =>
    n > at + 1 &&
    key.endsWith('ed') &&
    !isDeterminer(words[n - 1]) &&
    (n + 1 === words.length
      ? n < end
      : words[n + 1]?.is.article || /^\d/.test(keyAt(words, n + 1)));
  const isPresent = ({ key }: Word, n: number) =>
    n > at &&
    n < end &&
    /[^sui]s$/.test(key) &&
    !isDeterminer(words[n - 1]) &&
    /^(?:the|an?|your|every|it|them|you|up|everything|nothing)$/.test(keyAt(words, n + 1));
  // In "Checking whether it is up" the later verb is part of what is checked.
  const inquires = words[at]?.is.look || has(words.slice(end), 'look');
  return (words.some(isTensed) && !inquires) || words.some(isPast) || words.some(isPresent);
}

/** "Sorting now ignores case" tells how things have become. */
const describesNewState = (words: Word[], at: number) =>
  words.some(
    ({ is }, n) =>
      n > at && is.now && /(?:[^sui]s|ed)$/.test(keyAt(words, skip(words, n + 1, isAdverb))),
  );

/** The clause is a sentence by itself, unlike "Looking at the log, the cause is plain". */
function standsAlone({ sentence: { clauses }, index, words, next }: Place): boolean {
  const [before, after] = [clauses[index - 1], clauses[index + 1]?.words ?? []];
  const mark = clauses[index]?.mark;
  const isLabel = mark === ':' && words.length === 1;
  const trails =
    before?.mark === ',' && !(index === 1 ? isAside(before.words) : before.words.every(isPadding));
  const leads =
    after.length > 0 && mark !== '-' && !after.some(({ is }) => is.hold || is.now || is.joint);
  // "Two things changed: caching the token", "The fix is small — dropping one field. It was unused."
  const spellsOut =
    before !== undefined && !isAside(before.words) && (before.mark === ':' || next !== undefined);
  // "Approving. No blockers."
  const isVerdict = words.length === 1 && next !== undefined && !has(next.words, 'hold');
  return !isLabel && !trails && !leads && !spellsOut && !isVerdict;
}

/** "Restarting it now", and at the end of a message also "Restarting the worker". */
function bareProgressive(place: Place, at: number): Opening | undefined {
  const { words, closing, remark } = place;
  const head = words[at] as Word;
  const end = skip(words, at + 1, ({ is }) => !is.subclause);
  if (head.is.talk || words.slice(at + 1, end).some(isTensed)) return undefined;
  const now = has(words, 'now');
  // An unknown word in -ing is a verb if an object follows it.
  const acts = head.is.ongoing || words[at + 1]?.is.article || words.at(-1)?.is.now;
  // "Now using the new client".
  const isState = head.is.vague && words[0]?.is.now;
  if (!acts || isState || describesNewState(words, at)) return undefined;
  const isStatus =
    closing && remark !== 'how-to' && !isSubject(words, at, end) && standsAlone(place);
  const verb = now || isStatus ? verbFrom(words, at) : undefined;
  // "Fixed — formatting only" describes what was done.
  const describesIt = place.signsOff && place.index > 0 && !now;
  const tone = now && verb && isWork(verb) ? 'firm' : describesIt ? 'faint' : 'bare';
  return verb && { verb, begun: true, tone };
}

const chores = topicBit('test') | topicBit('commit');

/**
 * "Now add the handler" and "Now run the tests" are an agent talking itself through its work. Any
 * other imperative, such as "Now reload the page", is as likely meant for the user.
 */
function imperative(
  { words, sentence, index, next, remark, signsOff }: Place,
  at: number,
): Opening | undefined {
  const verb = words[at] as Word;
  const isBase = isWork(verb) && (!verb.is.finished || verb.is.bare) && !verb.is.ongoing;
  const addresses = sentence.words.some(
    ({ is, key }) => is.you || key === 'your' || key === 'please',
  );
  const opensSentence = sentence.clauses
    .slice(0, index)
    .every((clause) => clause.words.every(isPadding));
  if (!isBase || next || addresses || !opensSentence || remark === 'how-to') return undefined;
  // In "Build succeeded" and "Test count is up" the first word is a noun.
  const isLed = at > 0 || index > 0;
  const own = words.slice(
    at + 1,
    skip(words, at + 1, ({ is }) => !is.subclause),
  );
  const isNoun = !isLed || own.some(({ is }) => is.finite || is.passed || is.success);
  if (isNoun && !words[at + 1]?.is.article) return undefined;
  // In "Now commit messages name the ticket" it begins a noun.
  const isVerb = verb.is.run || own.length === 0 || own[0]?.is.article;
  const isChore = isVerb && ((verb.topics | topicsOf(words)) & chores || verb.phrase === 'lint');
  const isForUser = has(sentence.words, 'manual') || (!verb.is.compose && words.some(isCommand));
  const isNext = sentence.words[0]?.is.now && remark !== 'question' && !signsOff;
  const narrates = isNext && (verb.is.compose || isChore) && !isForUser;
  return { verb, tone: narrates ? 'lone' : 'faint' };
}

/** Openers without "I", which count only at the head of a clause: "Let's rerun it", "On to the docs". */
function subjectless(place: Place): Opening | undefined {
  const { words, closing } = place;
  const at = skip(words, 0, (word) => isAdverb(word) && !word.is.light);
  const head = words[at];
  if (!head) return undefined;
  if (isOngoing(head)) return bareProgressive(place, at);
  if (head.is.step)
    return closing && !has(words, 'finite')
      ? { verb: workAfter(words, at), tone: 'bare' }
      : undefined;
  if (!head.is.proposal) return imperative(place, at);
  if (head.is.doing) return undefined;
  const verb = verbFrom(words, at + 1);
  // "Will work on Windows too" has a thing for its subject.
  const tone = head.key === 'will' && verb?.is.look && !has(words, 'now') ? 'faint' : 'future';
  return verb && (isWork(verb) || verb.is.light) ? { verb, tone } : undefined;
}

/** "The export is under way", "your statement is being generated". */
function impersonal({ words, sentence, index }: Place): Opening | undefined {
  const at = words.findIndex(({ is }) => is.underway);
  if (at < 0 || isAnothers(words, at) || has(words, 'negation')) return undefined;
  if (has(sentence.clauses[index - 1]?.words ?? [], 'others')) return undefined;
  const verb = workAfter(words, at);
  // "It is being difficult" names no work.
  const needsVerb = /^(?:is|are)$/.test(keyAt(words, at)) && at + 1 < words.length;
  return verb || !needsVerb || has(words.slice(at + 1), 'now')
    ? { verb, begun: true, impersonal: true, tone: 'future' }
    : undefined;
}

/** Whatever an unknown verb means, to do it "into" something is to change that, and so is to "recategorise" it. */
const moves = (verb: Word, words: Word[]) =>
  !verb.known &&
  (words.some(({ key }) => key === 'into' || key === 'onto') ||
    /^re\w{3,}(?:i[sz]e|ify)$/.test(verb.key));

function isOrder(words: Word[]): boolean {
  const first = words[skip(words, 0, isPadding)];
  if (!first || has(words, 'finite')) return false;
  const { talk, light, ongoing, finished, bare, hold, manual } = first.is;
  return (isWork(first) || talk || light || manual) && !ongoing && (!finished || bare) && !hold;
}

/** The imperative is a condition in "Reply yes and I'll order it", and in "Drop the file here. I'll convert it". */
function followsAnOrder({ words, sentence, index, previous }: Place): boolean {
  const opener = openerOf(words);
  if (!words[opener]?.is.future || has(words, 'now')) return false;
  if (words[opener - 1]?.is.joint && opener > 1) return isOrder(words.slice(0, opener));
  if (index > 0)
    return (
      words[opener - 1]?.is.joint === true && isOrder(sentence.clauses[index - 1]?.words ?? [])
    );
  // Without an object after it, the first word of "Build complete" is a noun.
  const order = previous?.words ?? [];
  return isOrder(order) && order[skip(order, 0, isPadding) + 1]?.is.article === true;
}

/** "I'll let you know", "You'll hear from me", "I'll post the figures when it finishes". */
function promisesReport({ words }: Sentence): boolean {
  const at = words.findIndex(({ is, key }) => is.future || key === 'will' || key === "you'll");
  if (at < 0 || words[at + 1]?.is.negation) return false;
  const waits = has(words, 'condition') && words.some(({ is }) => is.completes);
  return has(words.slice(at + 1), 'tells') || (waits && words[at]?.is.future === true);
}

/** English, and any other language that puts spaces between its words. */
export const english: Grammar = {
  opening(place) {
    const bare = subjectless(place);
    const found =
      bare && bare.tone !== 'faint'
        ? bare
        : (personal(place) ?? impersonal(place) ?? holding(place.words) ?? bare);
    return found?.verb && moves(found.verb, place.words) ? { ...found, changes: true } : found;
  },
  defers: followsAnOrder,
  amountBefore,
  promisesReport,
};
