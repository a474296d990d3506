import { limits as eventLimits } from '../../events/limits.ts';
import { clip, excerptOf } from '../../events/text.ts';
import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import {
  type Branch,
  branchAfter,
  isUnspaced,
  keyOf,
  type Lexicon,
  unknown,
  type Word,
} from './lexicon.ts';
import { limits } from './limits.ts';
import type { Role } from './roles.ts';

export type { Word };

export interface Clause {
  /** An exact substring of the message, without the mark that ended it. */
  text: string;
  words: Word[];
  /** The `cues` bits of its words. */
  cues: number;
  /** What ended it. A bracket counts as `,` and an emoji as `-`. */
  mark: ',' | ':' | '-' | '.';
}

export interface Sentence {
  /** An exact substring of the message. */
  text: string;
  clauses: Clause[];
  /** The words of all clauses. */
  words: Word[];
  /** The `cues` bits of its words. */
  cues: number;
  question: boolean;
  /** It is on a line that begins with a bullet, a number, a heading mark or a table bar. */
  listed: boolean;
  /** A block of code follows it directly. */
  beforeCode: boolean;
}

export const has = (words: readonly Word[], role: Role): boolean =>
  words.some((word) => word.is[role]);
export const lengthOf = (sentences: readonly Sentence[]): number =>
  sentences.reduce((count, { words }) => count + words.length, 0);
export const topicsOf = (words: readonly Word[]): number =>
  words.reduce((bits, word) => bits | word.topics, 0);

const closingQuotes = new Map(
  ['``', '""', '“”', '「」', '『』', '‘’', '《》'].map(([open, close]) => [open, close as string]),
);
const listMark = /[ \t]{0,12}(?:[-*+•|]|#{1,6}|\d{1,3}[.)、])(?:[ \t]|(?<=、))/y;
const fenceOrQuote = /[ \t]{0,12}(```|~~~|>)/y;
const letter = /[\p{L}\p{M}\p{N}]/u;

const isDigit = (code: number) => code >= 48 && code <= 57;

function isLetter(code: number): boolean {
  if (code < 128)
    return (
      (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || isDigit(code) || code === 95
    );
  return (
    !isUnspaced(code) &&
    (code < 0x2000 || code > 0x9fff) &&
    code !== 0xfe0f &&
    letter.test(String.fromCharCode(code))
  );
}

/** An apostrophe, hyphen, dot or slash between letters belongs to the word. */
const joins = (code: number) => code === 39 || code === 0x2019 || (code >= 45 && code <= 47);

/** Zero outside the text, where `charCodeAt` would make the engine give up its fast code for every character. */
const codeAt = (text: string, at: number) =>
  at >= 0 && at < text.length ? text.charCodeAt(at) : 0;

/** In "move it to tomorrow" and "明天的会", the time belongs to a thing and says nothing of when the work is done. */
function datesAThing(words: Word[], at: number): boolean {
  const { is } = words[at] as Word;
  if (!is.later && !is.earlier) return false;
  const next = words[at + 1];
  const timed = /^\d/.test(words[at - 2]?.key ?? '') && words[at - 3]?.is.goal;
  return words[at - 1]?.is.goal || timed || next?.is.attributive === true;
}

const mentioned = /(?<= )([*'])(\w[^*\n]{0,100}?)\1(?![\w*])/y;

/** Several words in italics or single quotes, in the middle of a sentence, are mentioned and not said. */
function mentionAt(text: string, at: number): string | undefined {
  mentioned.lastIndex = at;
  const words = mentioned.exec(text)?.[2];
  return words?.includes(' ') ? words : undefined;
}

class Reader {
  readonly sentences: Sentence[] = [];
  private readonly text: string;
  private readonly root: Branch;
  private keys: string[] = [];
  private clauses: Clause[] = [];
  private cues = 0;
  /** Where the sentence in hand begins, and where the clause in hand begins and ends so far. */
  private start = -1;
  private clauseStart = 0;
  private clauseEnd = 0;
  private listed = false;

  constructor(text: string, root: Branch) {
    this.text = text;
    this.root = root;
    let at = this.beginLine(0);
    while (at < text.length) at = this.read(at);
    this.endSentence(text.length);
  }

  /** Passes over code blocks, quoted lines, the middle of a long message and a list mark, and gives the position of the line's own words. */
  private beginLine(from: number): number {
    const { text } = this;
    let at = from;
    for (fenceOrQuote.lastIndex = at; ; fenceOrQuote.lastIndex = at) {
      const mark = fenceOrQuote.exec(text)?.[1];
      const close = !mark || mark === '>' ? at : text.indexOf(mark, fenceOrQuote.lastIndex);
      if (!mark && at < limits.messageEndChars) break;
      const end = close < 0 ? -1 : text.indexOf('\n', close);
      if (!mark && (end < 0 || end > text.length - limits.messageEndChars)) break;
      at = end < 0 ? text.length : end + 1;
      const last = this.sentences.at(-1);
      // A block that was cut off gives nothing.
      if (last && mark && close >= 0) last.beforeCode = true;
    }
    listMark.lastIndex = at;
    this.listed = listMark.test(text);
    return this.listed ? listMark.lastIndex : at;
  }

  private read(at: number): number {
    const { text } = this;
    const code = text.charCodeAt(at);
    if (code === 32) {
      if (isUnspaced(codeAt(text, at - 1)) && isUnspaced(codeAt(text, at + 1))) this.endClause(',');
      return at + 1;
    }
    if (isLetter(code)) return this.readWord(at);
    const char = text.charAt(at);
    if (isUnspaced(code)) return this.push(keyOf(char), at, at + 1);
    if (code === 10) {
      this.endSentence(at);
      return this.beginLine(at + 1);
    }
    const mention = (code === 42 || code === 39) && this.start >= 0 && mentionAt(text, at);
    if (mention) return this.push(`"${mention}`, at, at + mention.length + 2);
    const close = closingQuotes.get(char);
    if (close) {
      const length = text.slice(at + 1, at + eventLimits.excerptChars).indexOf(close);
      const quoted = text.slice(at, at + length + 1);
      if (length >= 0 && !quoted.includes('\n')) return this.readQuote(quoted, at);
    } else if ('!?;。！？；…'.includes(char) || (char === '.' && !isLetter(codeAt(text, at + 1)))) {
      this.endSentence(at + 1, char === '?' || char === '？');
    } else if (',，()（）'.includes(char)) this.endClause(',');
    else if (char === ':' || char === '：') this.endClause(':');
    else if (
      '-–—~～|'.includes(char) ||
      (code >= 0x2190 && code <= 0x2bff) ||
      (code >= 0xd83c && code <= 0xd83e)
    )
      this.endClause('-');
    return at + 1;
  }

  /** In `It is “safe.” I'm moving on`, the full stop inside the quotation ends the sentence too. */
  private readQuote(quoted: string, at: number): number {
    const end = this.push(quoted, at, at + quoted.length + 1);
    const endsIt = /^["“].*\.$/.test(quoted) && /^ [A-Z]/.test(this.text.slice(end, end + 2));
    if (endsIt && this.keys.length > 1) this.endSentence(end);
    return end;
  }

  private readWord(at: number): number {
    const { text } = this;
    let end = at;
    let bits = 0;
    for (; end < text.length; end += 1) {
      const code = text.charCodeAt(end);
      if (code >= 97 && code <= 122) continue;
      // As in 7:45 and 18,000.
      const inNumber =
        (code === 58 || code === 44) &&
        isDigit(codeAt(text, end - 1)) &&
        isDigit(codeAt(text, end + 1));
      if (!isLetter(code) && !inNumber && !(joins(code) && isLetter(codeAt(text, end + 1)))) break;
      bits |= code;
    }
    const word = text.slice(at, end);
    return this.push(bits === 0 ? word : bits < 128 ? word.toLowerCase() : keyOf(word), at, end);
  }

  private push(key: string, start: number, end: number): number {
    if (this.start < 0) this.start = start;
    if (this.keys.length === 0) this.clauseStart = start;
    this.clauseEnd = end;
    this.keys.push(key);
    return end;
  }

  /** Joins the clause's words into phrases, longest first. */
  private endClause(mark: Clause['mark']): void {
    const { keys } = this;
    if (keys.length === 0) return;
    const words: Word[] = [];
    let dated = false;
    let cues = 0;
    for (let at = 0; at < keys.length; ) {
      const key = keys[at] as string;
      let word: Word | undefined;
      let branch = branchAfter(this.root, key);
      for (
        let end = ++at;
        branch;
        branch = end < keys.length ? branchAfter(branch, keys[end++] as string) : undefined
      ) {
        if (!branch.word) continue;
        word = branch.word;
        at = end;
      }
      if (word) cues |= word.cues;
      if (word?.is.later || word?.is.earlier) dated = true;
      words.push(word ?? unknown(key));
    }
    for (let at = 0; dated && at < words.length; at += 1)
      if (datesAThing(words, at)) words[at] = unknown((words[at] as Word).key);
    const text = this.text.slice(this.clauseStart, this.clauseEnd);
    this.clauses.push({ text, words, cues, mark });
    this.cues |= cues;
    this.keys = [];
  }

  private endSentence(end: number, question = false): void {
    this.endClause('.');
    const { clauses, listed } = this;
    if (clauses.length === 0) return;
    let { words } = clauses[0] as Clause;
    if (clauses.length > 1) {
      words = [];
      for (const clause of clauses) for (const word of clause.words) words.push(word);
    }
    this.sentences.push({
      text: this.text.slice(this.start, end).trimEnd(),
      clauses,
      words,
      cues: this.cues,
      question,
      listed,
      beforeCode: false,
    });
    this.clauses = [];
    this.cues = 0;
    this.start = -1;
  }
}

/** The sentences of a text, outside code blocks and quoted lines. For a message, ask `sentencesIn`. */
export const sentencesOf = (lexicon: Lexicon, text: string): readonly Sentence[] =>
  new Reader(clip(text, limits.messageChars), lexicon.root).sentences;

export const quoteOf = ({ text }: Sentence): string => excerptOf(text);

export const sentencesIn = fact(({ rules, text }: Message) => sentencesOf(rules.lexicon, text));
