import type { Sentence, Word } from './sentences.ts';
import type { Remark } from './speakers.ts';

/** A clause, and what surrounds it. */
export interface Place {
  words: Word[];
  sentence: Sentence;
  /** Which clause of the sentence it is. */
  index: number;
  /** The sentence after it in the message. */
  next: Sentence | undefined;
  /** It is in one of the message's last two sentences, where an agent says what it does next. */
  closing: boolean;
  /** What the user last said. After a question, words without a subject may be advice. */
  remark: Remark | undefined;
}

/** How a clause announces work. Without a verb it only asks the user to hold on. */
export interface Opening {
  verb?: Word;
  /** The work is said to have begun. */
  begun?: boolean;
  /** The words do not say whose work it is. */
  impersonal?: boolean;
}

/** How one language announces work. */
export interface Grammar {
  /** The work that a clause announces, whatever the rest of the message does to it. */
  opening(place: Place): Opening | undefined;
  /** Whether the work waits for something, in a way that only this language has. */
  defers(place: Place): boolean;
  /** Whether a clause before a colon that ends the message leads into work. */
  leadsIn(words: Word[]): boolean;
}
