import type { Opening, Place } from './grammar.ts';
import { type Clause, has, type Word } from './sentences.ts';
import { isWork, skip } from './work.ts';

const opens = ({ is }: Word) =>
  is.intent ||
  is.doing ||
  is.proposal ||
  is.self ||
  is.lead ||
  is.step ||
  is.soft ||
  is.hold ||
  is.underway ||
  is.ongoing;

/** The position of the first word that can open an announcement, or -1. */
export const openerOf = (words: Word[]): number => words.findIndex(opens);

const defers = ({ is }: Word) => is.condition || is.request;

const awaits = (words: Word[]) =>
  words[skip(words, 0, ({ is }) => is.filler || is.step || is.self)]?.is.awaiting;

/** "If it passes, I'll tag it", "等测试通过我再合并". */
const followsACondition = ({ sentence: { clauses }, index, words }: Place) =>
  awaits(words) ||
  clauses
    .slice(0, index)
    .some(({ words }) => awaits(words) || words.some((word) => defers(word) || word.is.later));

/** "I'll merge it once you approve", but not "I'll check when it began" or "I'm deploying and will report once it is up". */
function holdsACondition({ words }: Place): boolean {
  const opener = openerOf(words);
  const verb = skip(words, opener + 1, (word) => !isWork(word) || word.is.light);
  const end = skip(
    words,
    opener + 1,
    (word) => !word.is.joint && !(word.is.look && word === words[verb]),
  );
  const rest = words.slice(end);
  const hangsOnUser = rest.some(({ is }, at) => is.condition && rest[at + 1]?.is.you);
  const hangsOnJob =
    words[opener]?.is.future &&
    has(rest, 'condition') &&
    has(rest, 'completes') &&
    !has(rest, 'tells');
  return (
    words.slice(0, end).some(defers) || ((hangsOnUser || hangsOnJob === true) && !has(words, 'now'))
  );
}

/** "I'll ship it, if you agree". In "…, if it fails I'll say so" the condition governs its own clause. */
function endsOnACondition({ sentence: { clauses }, index }: Place): boolean {
  const last = index + 2 === clauses.length ? (clauses[index + 1] as Clause).words : [];
  return last[0]?.is.condition === true && !last.some(({ is }) => is.intent || is.self || is.talk);
}

/** "I'll send it tomorrow", "Earlier I said I was uploading it". */
const isOfAnotherTime = ({ words }: Place) =>
  has(words, 'later') || has(words.slice(0, openerOf(words) + 2), 'earlier');

/** "She wrote: I'm signing it now", "You could say: I'm on it". */
function isReported({ sentence, index }: Place): boolean {
  const lead = sentence.clauses[index - 1];
  if (lead?.mark !== ':') return false;
  const { words } = lead;
  const relays = words.length > 1 && words.at(-1)?.is.relays && !has(words, 'self');
  return (
    relays || words.some(({ is }) => is.others || is.earlier || is.shown || (is.hedge && is.finite))
  );
}

/** "I'll look in ten minutes", "我五分钟后再看". */
const isScheduled = ({ words }: Place) =>
  words.some(
    ({ is }, at) =>
      (is.minutes || is.hours) &&
      (words[at + 1]?.is.after ||
        words.slice(Math.max(at - 3, 0), at).some(({ phrase }) => phrase === 'in')),
  );

/** With no word for "now", "I'll delete it after the merge" and "I'll fix that separately" are for some other day. */
const isDistant = ({ words }: Place, { tone, verb, begun }: Opening) =>
  tone === 'future' && !begun && !verb?.is.look && has(words, 'distant');

/** "I can split it", "我可以补上", but not "I can see why". */
const offers = (words: Word[]) =>
  words.some(
    ({ is }, at) =>
      is.offer &&
      (!is.finite || words[at - 1]?.is.self) &&
      words.slice(at + 1, at + 4).some(({ is }) => is.change || is.run),
  );

/** "I can add tests, and I'll update the docs too" is all one offer. */
const continuesAnOffer = ({ sentence, index, previous }: Place, { tone, begun }: Opening) =>
  tone === 'future' &&
  !begun &&
  (sentence.clauses.slice(0, index + 1).some(({ words }) => offers(words)) ||
    offers(previous?.words ?? []));

const deferrals: ((place: Place, opening: Opening) => boolean | undefined)[] = [
  followsACondition,
  holdsACondition,
  endsOnACondition,
  isOfAnotherTime,
  isScheduled,
  isDistant,
  continuesAnOffer,
  isReported,
];

/** Whether the work of a clause hangs on something, belongs to another time, or is quoted. */
export const isDeferred = (place: Place, opening: Opening): boolean =>
  deferrals.some((holds) => holds(place, opening));
