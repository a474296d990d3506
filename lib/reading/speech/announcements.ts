import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { isDeferred } from './deferral.ts';
import { delivers } from './delivery.ts';
import { english } from './en/grammar.ts';
import type { Grammar, Opening, Place } from './grammar.ts';
import { limits } from './limits.ts';
import { cues } from './roles.ts';
import { has, type Sentence, sentencesIn, type Word } from './sentences.ts';
import type { Remark } from './speakers.ts';
import { isHan, isWork, ownSentences, type Work, workOf } from './work.ts';
import { chinese } from './zh/grammar.ts';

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

/** Chinese is full of English terms, so a quarter of its words in Han make a sentence Chinese. */
const grammarOf = ({ words }: Sentence): Grammar =>
  words.filter(isHan).length * 4 >= words.length ? chinese : english;

/** Whether the sentence leaves the next move to the user. */
export const asks = ({ words, question }: Sentence): boolean =>
  (question || has(words, 'request')) && !has(words, 'closer');

/** A word that makes a clause before a colon the heading of a statement: "The result is:". */
const heads = ({ is }: Word) =>
  is.you || is.shown || is.talk || is.account || is.finite || is.perfect || is.request;

/** A message that ends on a colon has announced something and not given it. */
function dangling(sentence: Sentence | undefined): Announcement | undefined {
  const clause = sentence?.clauses.at(-1);
  if (!sentence || clause?.mark !== ':' || sentence.beforeCode || sentence.listed) return undefined;
  const { words } = clause;
  if (!grammarOf(sentence).leadsIn(words) || has(sentence.words, 'condition') || words.some(heads))
    return undefined;
  const verb = words.find((word) => isWork(word) && !word.is.finished);
  return { work: workOf(verb, words), sentence, begun: false, impersonal: false, delivered: false };
}

/** Work that is still owed outweighs work that was given, a named doer an unnamed one, and a change a look. */
const weightOf = ({ delivered, impersonal, work: { needs } }: Announcement, { verb }: Opening) =>
  (delivered ? 0 : 8) + (impersonal || !verb ? 0 : 4) + (needs === 'look' ? 0 : 1);

/** Whether the message asks the user for something that the work at `position` may wait for. */
const awaitsUser = (sentences: readonly Sentence[], position: number) =>
  sentences.some((other, at) => asks(other) && (at >= position || has(other.words, 'request')));

/** The work that a message says the agent is doing now. Of several, the weightiest, and then the last. */
function announcementOf(sentences: readonly Sentence[], remark?: Remark): Announcement | undefined {
  let best: Announcement | undefined;
  let bestWeight = -1;
  let tried = 0;
  let asked: boolean | undefined;
  for (let at = ownSentences(sentences) - 1; at >= 0 && tried < limits.announcements; at -= 1) {
    const sentence = sentences[at] as Sentence;
    const readable = !sentence.question && sentence.words.length <= limits.sentenceWords;
    if (!(sentence.cues & cues.announces) || !readable) continue;
    const grammar = grammarOf(sentence);
    const [next, closing] = [sentences[at + 1], at >= sentences.length - 2];
    for (const [index, { words }] of sentence.clauses.entries()) {
      const place: Place = { words, sentence, index, next, closing, remark };
      const opening = grammar.opening(place);
      if (!opening || isDeferred(place) || grammar.defers(place)) continue;
      tried += 1;
      asked ??= awaitsUser(sentences, at);
      // Work that the agent says it is already doing waits for no answer.
      if (asked && !(opening.begun && !opening.impersonal)) continue;
      const announcement = {
        work: workOf(opening.verb, words),
        sentence,
        begun: opening.begun === true,
        impersonal: opening.impersonal === true,
        delivered: delivers(sentence, index, sentences.slice(at + 1), opening),
      };
      const weight = weightOf(announcement, opening);
      if (weight > bestWeight) [best, bestWeight] = [announcement, weight];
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
