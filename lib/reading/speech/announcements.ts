import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { isDeferred } from './deferral.ts';
import { delivers } from './delivery.ts';
import type { Opening, Place, Tone } from './grammar.ts';
import { grammarOf } from './languages.ts';
import { limits } from './limits.ts';
import { cues } from './roles.ts';
import { type Clause, has, lengthOf, type Sentence, sentencesIn, type Word } from './sentences.ts';
import type { Remark } from './speakers.ts';
import { isWork, ownSentences, type Work, workOf } from './work.ts';

export interface Announcement {
  work: Work;
  sentence: Sentence;
  /** The work is said to have begun, so something that is already running can be what is meant. */
  begun: boolean;
  /** The words do not say whose work it is. */
  impersonal: boolean;
  /** The message goes on to give what it announced. */
  delivered: boolean;
  /**
   * What keeps it from being plainly a promise.
   * - `imperative`: it is advice, unless the agent is in the middle of work.
   * - `wording`: it is as likely advice or a finding.
   * - `report`: it stands in a message that reads as a closing report.
   */
  doubt?: 'imperative' | 'wording' | 'report';
  tone: Tone;
  /** It is more than "one moment". */
  namesWork: boolean;
}

/** The message around a clause. */
interface Context {
  sentences: readonly Sentence[];
  /** The last sentence of prose. A list after it is the plan of what it announces. */
  last: number;
  remark: Remark | undefined;
}

/** Whether the sentence leaves the next move to the user. */
export const asks = ({ words, question }: Sentence): boolean =>
  (question || has(words, 'request')) && !has(words, 'closer');

/** A word that makes a clause before a colon a heading or a prompt: "Here it is:", "Please enter:". */
const heads = ({ is }: Word) => is.you || is.shown || is.account || is.request;

/** The colon of an emoticon or of a code such as `:tada:` leads to nothing. */
const endsOnColon = ({ text, beforeCode }: Sentence) =>
  !beforeCode &&
  /[:：][*_]{0,2}$/.test(text.slice(-3)) &&
  !/(?:^|\s):[\w+-]{1,30}:$/.test(text.slice(-33));

/** A message that ends on a colon has announced something and not given it. */
function dangling(sentence: Sentence | undefined): Announcement | undefined {
  const words = sentence?.clauses.at(-1)?.words;
  if (!sentence || !words || !endsOnColon(sentence) || words.some(heads)) return undefined;
  const verb = words.find((word) => isWork(word) && !word.is.finished);
  // "Let me explain:" and "The reason is:" lead to words.
  const end = words.at(-1) as Word;
  if (!verb && (end.is.finite || (end.is.talk && words.length <= 3))) return undefined;
  return {
    work: workOf(verb, words),
    sentence,
    begun: false,
    impersonal: false,
    delivered: false,
    // "The work is complete:" may lead to a list that was never written.
    doubt:
      !words[0]?.is.now && words.some(({ is }) => is.perfect || is.success) ? 'wording' : undefined,
    tone: 'firm',
    namesWork: verb !== undefined,
  };
}

/** A letter, which opens with a line such as "Dear Ana,", speaks for its sender. */
const isLetter = ([first, second]: readonly Sentence[]) =>
  second !== undefined &&
  first?.clauses.length === 1 &&
  first.clauses[0]?.mark !== '.' &&
  first.clauses[0]?.mark !== '-' &&
  has(first.words, 'greeting');

const endsWork = ({ is }: Word) =>
  is.done || is.result || is.perfect || is.finished || is.completes;

/** "Done", "Fixed", "搞定", "已提交", "改好了": the whole job is over. "Lint is done" is only a step. */
const isSignOff = (words: Word[]) =>
  words.length <= 3 &&
  words.every((word) => isWork(word) || word.is.filler || word.is.past || endsWork(word)) &&
  words.some(endsWork) &&
  // "构建成功" tells of one step.
  !words.some(({ is }) => is.run);

/** A note between two calls is short and plain. What closes a turn is mostly longer, with lists or code. */
function isNote(sentences: readonly Sentence[], at: number): boolean {
  const endsOnIt = at === sentences.length - 1;
  const isLaidOut = sentences.some(
    ({ beforeCode, listed }, n) => beforeCode || (listed && n < at && !endsOnIt),
  );
  return !isLaidOut && lengthOf(sentences) <= limits.noteWords;
}

/** After "Always squash", a short "I'll squash them" accepts the rule, and starts no work. */
const acceptsARule = ({ tone, verb, begun }: Opening, { remark, sentences }: Context) =>
  remark === 'rule' &&
  tone === 'future' &&
  !begun &&
  !verb?.is.look &&
  lengthOf(sentences) <= limits.findingWords;

/** After a long account, a last few words such as "开始修。" or "Checking the callers." turn to work. */
const turnsToWork = ({ tone }: Opening, at: number, { sentences }: Context) =>
  tone === 'bare' &&
  at === sentences.length - 1 &&
  (sentences[at] as Sentence).words.length <= limits.loneStepWords;

/** The less plainly a clause says "I, now", the more its place in the message has to say so. */
function doubtOf(opening: Opening, at: number, context: Context): Announcement['doubt'] {
  const { tone, verb } = opening;
  const { sentences, last } = context;
  if (at === sentences.length - 1 && endsOnColon(sentences[at] as Sentence)) return undefined;
  const closesIt = tone === 'firm' && at >= last - 1 && (!verb || isWork(verb) || at === last);
  if (!closesIt && !turnsToWork(opening, at, context) && !isNote(sentences, at)) return 'report';
  if (tone === 'faint' || acceptsARule(opening, context)) return 'wording';
  return tone === 'lone' ? 'imperative' : undefined;
}

/** Whether the message asks the user for something that the work at `at` may wait for. Only firm words go ahead of a question before them. */
const awaitsUser = (sentences: readonly Sentence[], at: number, { tone }: Opening) =>
  sentences.some(
    (other, n) => (n >= at || tone !== 'firm' || has(other.words, 'request')) && asks(other),
  );

function announcementAt(place: Place, at: number, context: Context): Announcement | undefined {
  const { sentence, index, words } = place;
  const grammar = grammarOf(sentence);
  const opening = grammar.opening(place);
  if (!opening || isDeferred(place, opening) || grammar.defers(place)) return undefined;
  const { tone, verb, begun = false, impersonal = false } = opening;
  // Work that the agent says it is already doing waits for no answer.
  if ((!begun || impersonal) && awaitsUser(context.sentences, at, opening)) return undefined;
  return {
    work: workOf(verb, words, opening.changes),
    sentence,
    begun,
    impersonal,
    delivered: delivers(sentence, index, context.sentences.slice(at + 1), opening),
    doubt: doubtOf(opening, at, context),
    tone,
    namesWork: verb !== undefined,
  };
}

const doubtWeights = { none: 12, imperative: 8, wording: 4, report: 0 };

/** What is owed outweighs what was given, plain words doubtful ones, a named doer an unnamed one, and a change a look. */
const weightOf = ({ delivered, doubt, impersonal, namesWork, work }: Announcement) =>
  (delivered ? 0 : 16) +
  doubtWeights[doubt ?? 'none'] +
  (impersonal || !namesWork ? 0 : 2) +
  (work.needs === 'look' ? 0 : 1);

const isPlain = (found?: Announcement) => found !== undefined && !found.delivered && !found.doubt;

/** The work that a message says the agent is doing now: that of the last sentence to name it plainly, or else the weightiest. */
function announcementOf(sentences: readonly Sentence[], remark?: Remark): Announcement | undefined {
  if (isLetter(sentences)) return undefined;
  const last = sentences.findLastIndex(({ listed }) => !listed);
  const context: Context = { sentences, last, remark };
  const signsOff = isSignOff(sentences[0]?.clauses[0]?.words ?? []);
  const first = Math.max(last + 1 - limits.announcingSentences, 0);
  let best: Announcement | undefined;
  for (let at = Math.min(ownSentences(sentences) - 1, last); at >= first; at -= 1) {
    const sentence = sentences[at] as Sentence;
    const closing = at >= sentences.length - 2;
    const wanted = closing ? cues.announces | cues.steps : cues.announces;
    if (sentence.question || sentence.listed || sentence.words.length > limits.sentenceWords)
      continue;
    const [previous, next] = [sentences[at - 1], sentences[at + 1]];
    for (let index = 0; index < sentence.clauses.length; index += 1) {
      const { words, cues: found } = sentence.clauses[index] as Clause;
      // The last sentence can announce with a verb that no list has.
      if (next && !(found & wanted)) continue;
      const place: Place = { words, sentence, index, previous, next, signsOff, closing, remark };
      const announcement = announcementAt(place, at, context);
      if (announcement && (!best || weightOf(announcement) > weightOf(best))) best = announcement;
    }
    if (isPlain(best) && best?.namesWork && !best.impersonal) break;
  }
  return isPlain(best) ? best : (dangling(sentences.at(-1)) ?? best);
}

const readingAfter = (remark?: Remark) =>
  fact((message: Message) => announcementOf(sentencesIn(message), remark));
const plainReading = readingAfter();
const readings: Partial<Record<Remark, typeof plainReading>> = {
  'how-to': readingAfter('how-to'),
  question: readingAfter('question'),
  rule: readingAfter('rule'),
  other: readingAfter('other'),
};

/** What a message announces, given what the user last said. */
export const announcementIn = (message: Message, remark?: Remark): Announcement | undefined =>
  ((remark && readings[remark]) ?? plainReading)(message);

/** Whether a message leaves the next move to the user. */
export const asksIn = fact((message: Message) => sentencesIn(message).some(asks));
