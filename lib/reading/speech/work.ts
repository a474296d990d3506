import { isUnspaced } from './lexicon.ts';
import { has, type Sentence, topicsOf, type Word } from './sentences.ts';

/** The work that some words name. */
export interface Work {
  /** The least that an action has to do: anything at all, run something, or change something. */
  needs: 'look' | 'run' | 'change';
  /** Topic bits of the verb, and of the whole clause. */
  verbTopics: number;
  topics: number;
  /** Words alone can be the work, as with a draft or a finding, but not a deployment. */
  inWords: boolean;
  /** The verb need not mean a change, as in "pin down the cause". */
  figurative?: boolean;
  /** It is about the agent's own list of tasks, which a planning tool changes. */
  ofPlan?: boolean;
}

export const isWork = ({ is }: Word): boolean => is.look || is.run || is.change;
export const isPadding = ({ is }: Word): boolean => is.filler || is.now || is.forYou;
export const isHan = ({ key }: Word): boolean => isUnspaced(key.charCodeAt(0));
/** Inline code with arguments, such as `make dev`. */
export const isCommand = ({ key }: Word): boolean => key.startsWith('`') && key.includes(' ');
export const isQuote = (word?: Word): boolean => /^["“「『]/.test(word?.key ?? '');

/** How many of a message's sentences are the agent's own words. The rest is a draft, after a lead such as "You could send:". */
export function ownSentences(sentences: readonly Sentence[]): number {
  const lead = sentences.findIndex(
    ({ clauses, words, beforeCode }, at) =>
      clauses.at(-1)?.mark === ':' &&
      !beforeCode &&
      (has(words, 'wording') || sentences[at + 1]?.clauses[0]?.words.some(({ is }) => is.greeting)),
  );
  return lead < 0 ? sentences.length : lead + 1;
}

/** The position of the first word from `from` on that is not to be skipped. */
export function skip(words: Word[], from: number, skipped: (word: Word) => boolean): number {
  let at = from;
  while (at < words.length && skipped(words[at] as Word)) at += 1;
  return at;
}

export function workOf(verb: Word | undefined, words: Word[], changes = false): Work {
  const topics = topicsOf(words);
  if (!verb) return { needs: 'look', verbTopics: 0, topics, inWords: true };
  const { look, run, change, compose } = verb.is;
  // "Run a quick check" and "run `git status`" may well be reads.
  const inspects =
    run &&
    words
      .slice(words.indexOf(verb) + 1)
      .some((word) => (word.is.look && !word.topics) || word.key.startsWith('`'));
  const needs = (change && !look) || changes ? 'change' : run && !inspects ? 'run' : 'look';
  return {
    needs,
    verbTopics: verb.topics,
    topics,
    inWords: compose || !(change || run),
    figurative: verb.is.figurative || undefined,
    ofPlan: has(words, 'agenda') || undefined,
  };
}
