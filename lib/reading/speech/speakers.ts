import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import type { Lexicon } from './lexicon.ts';
import { limits } from './limits.ts';
import type { Role } from './roles.ts';
import { has, sentencesIn, sentencesOf, type Word } from './sentences.ts';

const wordsOf = (lexicon: Lexicon, text: string): Word[] =>
  sentencesOf(lexicon, text).flatMap(({ words }) => words);

const isOnly = (words: Word[], role: Role) => words.every(({ is }) => is[role] || is.filler);

const keepsAlive = ({ is, key }: Word) =>
  is.keepAlive || key === '`NO_REPLY' || key === '`HEARTBEAT_OK';

/** Whether an agent's message says anything. A keep-alive or a silent reply does not. */
export const speaksIn = fact((message: Message): boolean => {
  const { text } = message;
  if (text.length > limits.shortMessageChars) return /\S/.test(text);
  const sentences = sentencesIn(message);
  if (sentences.length === 0) return /[^\s.…\u200b⏳]/.test(text);
  return !sentences.every(({ words }) => words.every(keepsAlive));
});

/** A `rule` says how the agent is to behave: "Always squash", "以后用中文". */
export type Remark = 'injected' | 'thanks' | 'chase' | 'how-to' | 'question' | 'rule' | 'other';

/** What kind of thing a `user.message` is. Only its opening is read. */
export function remarkOf(lexicon: Lexicon, text: string): Remark {
  // Runtimes put their notes before or after what the human typed, in the same message.
  const afterNote = text.trimStart().startsWith('<')
    ? text
        .slice(text.lastIndexOf('</') + 1)
        .replace(/^\/[\w-]{1,64}>/, '')
        .trim()
    : '';
  const typed = (afterNote || text).trim();
  const words = wordsOf(lexicon, typed.slice(0, limits.shortMessageChars));
  if (!typed || words[0]?.is.injected || /^\W{0,3}heartbeat\W{0,3}$/i.test(typed))
    return 'injected';
  const isAsked = /[?？]$/.test(typed);
  if (typed.length <= limits.shortMessageChars) {
    // "?", "Status?", "进度？".
    const nudges = isAsked && words.length <= 1 && words.every(({ is }) => is.nudge);
    if (has(words, 'chase') || nudges) return 'chase';
    if (has(words, 'thanks') && isOnly(words, 'thanks')) return 'thanks';
  }
  if (has(words, 'howTo')) return 'how-to';
  if ((isAsked || /[吗嗎]$/.test(typed) || has(words, 'why')) && !has(words, 'request'))
    return 'question';
  return typed.length <= limits.shortMessageChars && has(words, 'standing') ? 'rule' : 'other';
}

/** What kind of thing a user's message is. */
export const remarkIn = fact(({ rules, text }: Message) => remarkOf(rules.lexicon, text));
