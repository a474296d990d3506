import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { limits } from './limits.ts';
import { announcedIn, type Found, isOngoing } from './openers.ts';
import { cues } from './roles.ts';
import { type Clause, has, type Sentence, sentencesIn, type Word } from './sentences.ts';
import type { Remark } from './speakers.ts';
import {
  isHan,
  isPadding,
  isQuote,
  isWork,
  ownSentences,
  skip,
  type Work,
  workOf,
} from './work.ts';

export interface Announcement {
  work: Work;
  sentence: Sentence;
  /** The work is said to have begun, so something that is already running can be what is meant. */
  begun: boolean;
  /** The words do not say whose work it is. */
  impersonal: boolean;
  /** The message goes on to give what it announced. */
  delivered: boolean;
}

const opens = (word: Word) => {
  const { is } = word;
  return (
    is.soft ||
    is.intent ||
    is.doing ||
    is.proposal ||
    is.lead ||
    is.step ||
    is.hold ||
    is.underway ||
    is.self ||
    isOngoing(word)
  );
};

/** Whether the work hangs on something, or belongs to another time. A condition in a later clause governs that clause instead. */
function isDeferred({ clauses }: Sentence, index: number): boolean {
  const { words } = clauses[index] as Clause;
  const defers = ({ is }: Word) => is.condition || is.request;
  if (
    clauses
      .slice(0, index)
      .some((clause) => clause.words.some((word) => defers(word) || word.is.later))
  )
    return true;
  if (clauses.slice(0, index + 1).some((clause) => clause.words[0]?.is.awaiting)) return true;
  const lead = clauses[index - 1];
  // "You could write: …" introduces someone else's words.
  if (
    lead?.mark === ':' &&
    lead.words.some(({ is }) => is.others || is.earlier || is.shown || (is.hedge && is.finite))
  )
    return true;
  const relays =
    lead?.mark === ':' &&
    lead.words.length > 1 &&
    lead.words.at(-1)?.is.relays &&
    !has(lead.words, 'self');
  // "回复「确认」，我就办" waits for that word.
  const dictates = lead?.words.some(
    ({ is }, at) => is.relays && lead.words.slice(at + 1, at + 3).some(isQuote),
  );
  if (relays || dictates) return true;
  const opener = words.findIndex(opens);
  if (
    has(words.slice(0, Math.max(opener, 0)), 'after') ||
    clauses[index - 1]?.words.at(-1)?.is.after
  )
    return true;
  // In "你点头我就发" the first verb is the condition, with no word to say so.
  const sequel = words.findIndex(
    ({ is }, at) => is.self && /^[再就]$/.test(words[at + 1]?.key ?? ''),
  );
  if (
    sequel > 0 &&
    words
      .slice(0, sequel)
      .some((word) => word.is.you || word.is.past || (isWork(word) && !word.topics))
  )
    return true;
  // So it is in "你发过来，我马上就配", across a comma.
  const prompts = lead?.words[0]?.is.you && !lead.words.some(({ is }) => is.hold || is.past);
  if (
    prompts &&
    words[0]?.is.self &&
    words.slice(1, 3).some(({ key }) => key === '再' || key === '就')
  )
    return true;
  if (has(words.slice(0, opener + 2), 'earlier') || has(words, 'later')) return true;
  // "Reply yes and I'll order it": an imperative before "and" is a condition.
  const first = words[skip(words, 0, isPadding)];
  const imperative =
    first &&
    !isHan(first) &&
    (isWork(first) || first.is.talk || first.is.light) &&
    !first.is.ongoing &&
    (!first.is.finished || first.is.bare);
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
    next[0]?.is.condition === true &&
    index + 2 === clauses.length &&
    !next.some(({ is }) => is.intent || is.self || is.talk)
  );
}

/** Whether the sentence leaves the next move to the user. */
export const asks = ({ words, question }: Sentence): boolean =>
  (question || has(words, 'request')) && !has(words, 'closer');

/** A fallback with no speaker in it, such as "还不行就联系售后", shows the steps before it to be the user's. */
const advises = (next?: Sentence) =>
  next?.words[0]?.is.condition === true &&
  isHan(next.words[0]) &&
  !next.words.some(({ is }) => is.self || is.request || is.closer);

/** Whether what follows the announcing clause is the work itself. */
function delivers(
  sentences: readonly Sentence[],
  position: number,
  index: number,
  { verb, begun }: Found,
): boolean {
  const sentence = sentences[position] as Sentence;
  const later = sentences.slice(position + 1);
  const { inWords } = workOf(verb, []);
  if (sentence.beforeCode || later[0]?.beforeCode) return inWords;
  const colon = sentence.clauses.findIndex(({ mark }, at) => at >= index && mark === ':');
  const inline = colon < 0 ? 0 : sentence.clauses.length - colon - 1;
  // Whatever the verb, a quotation after a colon is the reworded text.
  const quoted = isQuote((sentence.clauses[colon + 1] ?? later[0])?.words[0]) && !verb?.topics;
  // "Let's reset it:" and a list gives the user steps to follow.
  const steps = later[0]?.listed === true && has(sentence.words, 'proposal');
  if (colon >= 0 && inline + later.length > 0) return inWords || quoted || steps;
  if (later.some(({ words }) => has(words, 'shown'))) return inWords;
  const said = later.reduce(
    (count, { words }) =>
      count + (words.some(({ is }) => is.hold || is.intent || is.estimate) ? 0 : words.length),
    0,
  );
  if (verb) return verb.is.rewords ? said > 5 : inWords && !verb.is.compose && said > 30;
  const rest = begun
    ? []
    : sentence.clauses.slice(index + 1).flatMap(({ words }) => (has(words, 'self') ? [] : words));
  return said + rest.length > 12 && !has(sentence.words, 'estimate');
}

/** A message that ends on a colon has announced something and not given it. */
function dangling(sentence: Sentence | undefined): Announcement | undefined {
  const clause = sentence?.clauses.at(-1);
  if (!sentence || clause?.mark !== ':' || sentence.beforeCode || sentence.listed) return undefined;
  const { words } = clause;
  const verb = words.find((word) => isWork(word) && !word.is.finished);
  const remark = ({ is }: Word) =>
    is.you ||
    is.shown ||
    is.talk ||
    is.account ||
    is.finite ||
    is.perfect ||
    is.condition ||
    is.request;
  const opened =
    words[0]?.is.now ||
    words[0]?.is.step ||
    words[0]?.is.ongoing ||
    words.some((word) => isHan(word) && (word === verb || word.is.will || word.is.soft));
  if (!opened || sentence.words.some(({ is }) => is.condition) || words.some(remark))
    return undefined;
  return { work: workOf(verb, words), sentence, begun: false, impersonal: false, delivered: false };
}

const rank = ({ delivered, impersonal, work: { needs } }: Announcement, verb?: Word) =>
  (delivered ? 0 : 8) + (impersonal || !verb ? 0 : 4) + (needs === 'look' ? 0 : 1);

/**
 * The work that a message says the agent is doing now, if any. Of several, the weightiest, and then the last.
 * `remark` is what the user last said: after a question, a bare imperative may be theirs to follow.
 */
function announcementOf(sentences: readonly Sentence[], remark?: Remark): Announcement | undefined {
  let best: Announcement | undefined;
  const advising = remark === 'how-to';
  let bestRank = -1;
  let asked: boolean | undefined;
  // Only the last few count: what a long message announces early on, it goes on to do or to replace.
  for (
    let position = ownSentences(sentences) - 1, tried = 0;
    position >= 0 && tried < 4;
    position -= 1
  ) {
    const sentence = sentences[position] as Sentence;
    if (
      !(sentence.cues & cues.announces) ||
      sentence.question ||
      sentence.words.length > limits.sentenceWords
    )
      continue;
    for (let index = 0; index < sentence.clauses.length && tried < 8; index += 1) {
      const { words } = sentence.clauses[index] as Clause;
      const found = announcedIn(sentence, index, {
        advising,
        asked: remark === 'question',
        ordered: remark === 'other',
        closing: !advising && position >= sentences.length - 2 && !advises(sentences[position + 1]),
      });
      if (!found || isDeferred(sentence, index)) continue;
      tried += 1;
      asked ??= sentences.some(
        (other, at) => asks(other) && (at >= position || has(other.words, 'request')),
      );
      if (asked && !(found.begun && !found.impersonal)) continue;
      const announcement = {
        work: workOf(found.verb, words),
        sentence,
        begun: found.begun === true,
        impersonal: found.impersonal === true,
        delivered: delivers(sentences, position, index, found),
      };
      if (rank(announcement, found.verb) > bestRank)
        [best, bestRank] = [announcement, rank(announcement, found.verb)];
    }
  }
  return best ?? dangling(sentences.at(-1));
}

const readingAfter = (remark?: Remark) =>
  fact((message: Message) => announcementOf(sentencesIn(message), remark));
const plainReading = readingAfter();
const readings: Partial<Record<Remark, typeof plainReading>> = {
  'how-to': readingAfter('how-to'),
  question: readingAfter('question'),
  other: readingAfter('other'),
};

/** What a message announces, given what the user last said. */
export const announcementIn = (message: Message, remark?: Remark): Announcement | undefined =>
  ((remark && readings[remark]) ?? plainReading)(message);

/** Whether a message leaves the next move to the user. */
export const asksIn = fact((message: Message) => sentencesIn(message).some(asks));
