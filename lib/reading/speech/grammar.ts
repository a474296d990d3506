import type { Sentence, Word } from './sentences.ts';
import type { Remark } from './speakers.ts';

/** A clause, and what surrounds it. */
export interface Place {
  words: Word[];
  sentence: Sentence;
  /** Which clause of the sentence it is. */
  index: number;
  /** The sentences before and after it in the message. */
  previous: Sentence | undefined;
  next: Sentence | undefined;
  /** The message opens with no more than "Done" or "改好了", so what follows is for the user. */
  signsOff: boolean;
  /** It is in one of the message's last two sentences, where an agent says what it does next. */
  closing: boolean;
  /** What the user last said. After a question, words without a subject may be advice. */
  remark: Remark | undefined;
}

/**
 * How plainly some words say "I, now", from most to least.
 * - `firm`: "Let me patch it", "我先查一下".
 * - `future`: the speaker is named and the time is not. "I'll patch it", "我会补上".
 * - `bare`: there is no subject. "Patching the worker", "先跑测试".
 * - `lone`: an imperative, as an agent uses between its calls. "Now add the handler", "验证结果".
 * - `faint`: it is as likely advice or a finding. "Now reload the page", "需要改配置".
 */
export type Tone = 'firm' | 'future' | 'bare' | 'lone' | 'faint';

/** How a clause announces work. Without a verb it only asks the user to hold on. */
export interface Opening {
  tone: Tone;
  verb?: Word;
  /** The work is said to have begun. */
  begun?: boolean;
  /** The words do not say whose work it is. */
  impersonal?: boolean;
  /** No list has the verb, but the clause shows that it names a change. */
  changes?: boolean;
}

/** How one language announces work. */
export interface Grammar {
  /** The work that a clause announces, whatever the rest of the message does to it. */
  opening(place: Place): Opening | undefined;
  /** Whether the work waits for something, in a way that only this language has. */
  defers(place: Place): boolean;
  /** Whether the sentence says that the agent will tell the user how some work came out. */
  promisesReport(sentence: Sentence): boolean;
  /** The number that is spelt out just before `end`. */
  amountBefore(words: Word[], end: number): number | undefined;
}
