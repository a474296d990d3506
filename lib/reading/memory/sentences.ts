import { normalise } from '../../events/text.ts';

/** A sentence as a user wrote it. Unlike in an agent's message, a doubtful boundary is none: a fragment can mean the opposite. */
interface Span {
  start: number;
  end: number;
  /** It is a question, or an item under a heading such as "Never do this:". */
  unasserted: boolean;
}

/** Code blocks, quoted lines and a runtime's tagged notes are not the user's own words. An unclosed one runs to the end. */
const pasted =
  /^[ \t]{0,12}(?:(```|~~~)[\s\S]*?(?:\1|$(?![\s\S]))|>.*|<([a-z][\w-]{0,63})(?: [^<>\n]{0,200})?>[\s\S]*?(?:<\/\2>|$(?![\s\S])))/gim;
const quotedOrBoundary =
  /"[^"\n]{0,600}"|“[^“”]{0,600}”|「[^「」]{0,600}」|`[^`\n]{0,600}`|[.!?。！？]+|\n/g;
const listMark = /^(?:[-*+•]\s|\d{1,3}(?:[.)]\s|、))\s*/;
const abbreviation =
  /(?:\b(?:e\.g|i\.e|etc|vs|cf|approx|incl|mr|mrs|ms|dr|prof|[ap]\.m|u\.[sk])|\n\s*\d{1,3})$/i;
const negation = /\b(?:never|not|no|avoid|forbidden|false|wrong)\b|n['’]t\b|[不别別勿禁]/i;
const auxiliary = '(?:is|are|was|were|does|did|can|could|should|shall|will|would|may)';
const unmarkedQuestion = new RegExp(
  `^(?:${auxiliary} (?:i|we|you|it|they|he|she|the|this|that|there|my|our)|do (?:i|we|you|they)|(?:what|why|how|where|when|who|which) (?:do|${auxiliary}))\\b` +
    '|[吗嗎呢][。！.!]?$|^(?:是不是|能不能|可不可以|要不要|为什么|為什麼|请问|請問)',
  'i',
);

function endsSentence(text: string, mark: string, at: number): boolean {
  const before = text.slice(Math.max(at - 12, 0), at);
  const after = text.slice(at + mark.length, at + mark.length + 16);
  if (mark === '\n') {
    const next = after.replace(/^[ \t\r]+/, '');
    if (/^[\n\0]|^$/.test(next) || listMark.test(next)) return true;
    return !/^\p{Ll}/u.test(next) && !/[,，、:：;；]\s*$/.test(before);
  }
  if (/[。！？]/.test(mark)) return true;
  if (!/^[.!?]/.test(mark) || mark.includes('..') || !/^(?:[\s\p{sc=Han}]|$)/u.test(after))
    return false;
  return mark !== '.' || !abbreviation.test(at <= 12 ? `\n${before}` : before);
}

function spansOf(message: string): Span[] {
  const text = `${message.replace(pasted, (block) => '\0'.repeat(block.length))}\n`;
  const spans: Span[] = [];
  let from = 0;
  let negated = false;
  for (const { 0: mark, index } of text.matchAll(quotedOrBoundary)) {
    if (!endsSentence(text, mark, index)) continue;
    const piece = text.slice(from, index + mark.length).trimEnd();
    const end = from + piece.length;
    const line = piece.slice(piece.lastIndexOf('\0') + 1).trimStart();
    const sentence = line.replace(listMark, '');
    const startsLine = /^[ \t\r]*\n/.test(piece) || text[from - 1] === '\n';
    from = index + mark.length;
    if (!sentence) continue;
    if (startsLine && sentence === line) negated = false;
    const asks = /[?？][!！"”」)）]*$/.test(sentence.slice(-8)) || unmarkedQuestion.test(sentence);
    spans.push({ start: end - sentence.length, end, unasserted: negated || asks });
    if (/[:：]$/.test(sentence)) negated ||= negation.test(sentence);
  }
  return spans;
}

/** A message's sentences, ready for several look-ups. */
export class Sentences {
  private readonly message: string;
  /** The asserted sentences, normalised, with a line break wherever something else came between two. */
  private readonly folded: string;
  /** From a sentence's bounds in `folded` to those in the message. */
  private readonly starts = new Map<number, number>();
  private readonly ends = new Map<number, number>();

  constructor(message: string) {
    this.message = message;
    let folded = '';
    let previousEnd = 0;
    for (const { start, end, unasserted } of spansOf(message)) {
      if (unasserted) continue;
      const gap = message.slice(previousEnd, start);
      const sentence = message.slice(start, end);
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
}
