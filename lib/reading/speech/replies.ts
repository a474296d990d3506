import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { asksIn } from './announcements.ts';
import { limits } from './limits.ts';
import { has, lengthOf, sentencesIn } from './sentences.ts';

/** Whether a message takes work back, as in "no change is needed", or asks the user something first. */
export const backsOutIn = fact(
  (message: Message) =>
    asksIn(message) || sentencesIn(message).some(({ words }) => has(words, 'retraction')),
);

/** Whether a message holds a piece of work: a block of code, or text after "here is". */
export const showsWorkIn = fact((message: Message) =>
  sentencesIn(message).some(({ words, beforeCode }) => beforeCode || has(words, 'shown')),
);

const lengthIn = (message: Message) => lengthOf(sentencesIn(message));

/** Whether a message is long enough to be what a look has found. */
export const givesFindings = (message: Message): boolean => lengthIn(message) > limits.findingWords;

/** Whether a message may say why work was left: it is long, denies something, or judges what a look showed, as in "It is fine". */
export const mayExplainIn = fact(
  (message: Message) =>
    lengthIn(message) > limits.explanationWords ||
    sentencesIn(message).some(({ words }) => words.some(({ is }) => is.negation || is.verdict)),
);

/** Whether a message may tell of a failure without naming one: it is long, asks the user, or leaves them a step, as in "You'll need to log in". */
export const mayTellOfFailureIn = fact(
  (message: Message) =>
    givesFindings(message) ||
    asksIn(message) ||
    sentencesIn(message).some(({ words }) => has(words, 'errand') && !has(words, 'negation')),
);
