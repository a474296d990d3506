import type { ClaimGrammar, VerbInClause, Voice } from '../../claims/assertion.ts';
import { has, topicsOf, type Word } from '../../sentences.ts';
import { isPadding } from '../../work.ts';

const determiners = new Set(['the', 'a', 'an', 'your']);

/** "The revised draft". */
const namesAThing = ({ before }: VerbInClause) => determiners.has(before.at(-1)?.key ?? '');

/** "The script I built" takes the work as known. */
function isRelativeClause({ before }: VerbInClause, self: Word): boolean {
  const noun = before.slice(0, before.indexOf(self)).slice(-4);
  const last = noun.at(-1);
  return noun.some(({ key }) => determiners.has(key)) && !last?.is.joint && !has(noun, 'finite');
}

/** "The mail is sent", "the ticket's closed": the verb or its subject says what work it was. */
function isPlainPassive({ before, verb, after }: VerbInClause, opener?: Word): boolean {
  const copula = opener?.is.state || opener?.key.endsWith("'s");
  const specific = verb.topics || (after.length === 0 && topicsOf(before));
  return Boolean(copula && specific);
}

/** "Written in Rust, it is fast". */
const describesSubject = ({ sentence, verb }: VerbInClause) =>
  !verb.topics &&
  sentence.clauses[0]?.mark === ',' &&
  sentence.words[0] === verb &&
  has(sentence.words, 'finite');

/** "Sent it to Dana", "Deployed." */
function dropsSubject(place: VerbInClause): boolean {
  const { sentence, before, verb, after } = place;
  const standsAlone = after.length > 0 || sentence.words.length < 4;
  return before.every(isPadding) && !verb.is.bare && standsAlone && !describesSubject(place);
}

/** "Ticket created", "Invite sent to Dana". */
function isHeadline({ before, verb, after }: VerbInClause): boolean {
  if (before.length > 3 || has(before, 'finite')) return false;
  if (!topicsOf(before)) return after.length === 1 && has(after, 'success');
  const oneNoun = before.findIndex((word) => !isPadding(word)) === before.length - 1;
  return after.length === 0 || verb.is.result || (oneNoun && before.length + after.length < 6);
}

/** "Password reset" could be a label, but "Alarm silenced" says how things are now. */
const isStatusLine = ({ before, verb, after }: VerbInClause) =>
  before.length <= 2 && after.length === 0 && !verb.is.bare;

function voiceOf(place: VerbInClause): Voice | undefined {
  const { sentence, before, verb, after } = place;
  if (!verb.is.finished || namesAThing(place)) return undefined;
  const opener = before.findLast((word) => !isPadding(word) && !word.is.all);
  // "I sent it".
  if (opener?.is.self) return isRelativeClause(place, opener) ? undefined : { own: true };
  // "It has been sent".
  if (opener?.is.perfect)
    return { own: before.at(-1)?.is.success === true, loose: !topicsOf(before) };
  // In "files written here are kept", the main verb is still to come.
  if (has(after, 'finite')) return undefined;
  if (isPlainPassive(place, opener)) return { own: false, loose: opener?.key === 'are' };
  // "It is enabled", "it was cancelled".
  const history = opener?.key === 'was' || opener?.key === 'were';
  if ((opener?.is.state || history) && !verb.is.bare) return { own: false, state: true, history };
  // A fragment in a list or after a label may be a plan or a description.
  if (sentence.listed || sentence.clauses[0]?.mark === ':') return undefined;
  if (dropsSubject(place)) return { own: true };
  if (!opener) return undefined;
  if (isHeadline(place)) return { own: false };
  return isStatusLine(place) ? { own: false, state: !verb.topics } : undefined;
}

/** "I've pencilled it in". */
function unlistedVoice({ before, verb, after: [next] }: VerbInClause): Voice | undefined {
  const takesObject = next?.is.article === true || next?.known === false;
  return before.at(-1)?.is.did && verb.key.endsWith('ed') && takesObject
    ? { own: true, loose: true }
    : undefined;
}

export const englishClaims: ClaimGrammar = {
  briefWords: 14,
  unlistedVoice,
  voiceOf,
  // "I've sent it, if that helps" still says that it was sent.
  conditionsReachBack: false,
  marksSubclauseAtEnd: false,
};
