import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { asksIn } from './announcements.ts';
import { limits } from './limits.ts';
import { has, sentencesIn } from './sentences.ts';

/** Whether a message takes work back, as in "no change is needed", or asks the user something first. */
export const backsOutIn = fact(
  (message: Message) =>
    asksIn(message) || sentencesIn(message).some(({ words }) => has(words, 'retraction')),
);

/** Whether a message holds a piece of work: a block of code, or text after "here is". */
export const showsWorkIn = fact((message: Message) =>
  sentencesIn(message).some(({ words, beforeCode }) => beforeCode || has(words, 'shown')),
);

/** Whether a message is long enough to be what a look has found. */
export const givesFindingsIn = fact(
  (message: Message) =>
    sentencesIn(message).reduce((count, { words }) => count + words.length, 0) >
    limits.findingWords,
);
