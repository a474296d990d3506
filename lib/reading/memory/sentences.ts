import { normalise } from '../../events/text.ts';
import { fact } from '../fact.ts';
import type { Message } from '../readables.ts';
import { remarkIn } from '../speech/speakers.ts';
import { standaloneSpans } from './standalone.ts';

const openingChars = 64;

/** The start of a normalised statement, by which it is matched with the messages that may hold it. */
export const openingOf = (statement: string): string => statement.slice(0, openingChars);

/** The sentences that a user's message asserts, ready for several look-ups. */
export class Sentences {
  /** As the user wrote them. */
  readonly all: string[] = [];
  private readonly message: string;
  /** The sentences, normalised, with a line break wherever something else came between two. */
  private readonly folded: string;
  /** From a sentence's bounds in `folded` to those in the message. */
  private readonly starts = new Map<number, number>();
  private readonly ends = new Map<number, number>();

  constructor(message: string) {
    this.message = message;
    let folded = '';
    let previousEnd = 0;
    for (const { start, end } of standaloneSpans(message)) {
      const gap = message.slice(previousEnd, start);
      const sentence = message.slice(start, end);
      this.all.push(sentence);
      folded += gap.trim() ? '\n' : gap && ' ';
      this.starts.set(folded.length, start);
      this.ends.set(folded.length + normalise(sentence).length, end);
      // The added letter keeps the final punctuation, which counts between two sentences.
      folded += normalise(`${sentence}x`).slice(0, -1);
      previousEnd = end;
    }
    this.folded = folded;
  }

  /** The message's own wording of a normalised statement, if that is one or more of its whole sentences in a row. */
  wordingOf(statement: string): string | undefined {
    for (const [at, start] of this.starts) {
      const end = this.ends.get(at + statement.length);
      if (end !== undefined && this.folded.startsWith(statement, at))
        return this.message.slice(start, end);
    }
    return undefined;
  }

  /** The `openingOf` each statement that has a wording here. */
  openings(): Set<string> {
    const openings = new Set<string>();
    for (const at of this.starts.keys()) {
      for (let end = at + 1; end <= Math.min(at + openingChars, this.folded.length); end++)
        if (this.ends.has(end) || end === at + openingChars)
          openings.add(this.folded.slice(at, end));
    }
    return openings;
  }
}

/** A message that a runtime injected has none. */
export const userSentencesIn = fact(
  (message: Message) => new Sentences(remarkIn(message) === 'injected' ? '' : message.text),
);
