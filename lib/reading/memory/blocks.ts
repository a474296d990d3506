import { abbreviation, distancing, firstPerson, isPlainHeading, narrows } from './cues.ts';
import { pastedMark } from './masks.ts';

export interface Span {
  start: number;
  end: number;
}

/** A line of a message, with the lines that it wraps onto. An item's span leaves out its list mark. */
export interface Block extends Span {
  kind: 'text' | 'item' | 'heading' | 'pasted';
  /** A heading's level, or else the indentation. */
  depth: number;
  afterBlank: boolean;
}

const listMark = /^(?:[-*+•]\s|(?:\d{1,3}|[a-hA-H])(?:[.)]\s|、))\s*/;
const underline = /^(?:-{3,}|={3,})$/;

/** Whether the marks at this place end a sentence. A doubtful boundary is none, since a fragment can mean the opposite. */
function endsSentence(shape: string, marks: string, at: number): boolean {
  const after = shape.slice(at + marks.length, at + marks.length + 48);
  if (narrows.test(after)) return false;
  if (/[。！？]/.test(marks)) return true;
  if (marks.includes('..') || !/^(?:[\s\0\p{sc=Han}]|$)/u.test(after)) return false;
  return marks !== '.' || !abbreviation.test(shape.slice(Math.max(at - 12, 0), at));
}

/** Whether a span ends as a sentence does, and not in mid-air or with a colon. */
export function isFinished(shape: string, { start, end }: Span): boolean {
  const marks = /[.!?。！？]{1,8}$/.exec(shape.slice(Math.max(start, end - 8), end))?.[0];
  return marks !== undefined && endsSentence(shape, marks, end - marks.length);
}

function lineAt(shape: string, start: number, line: string, afterBlank: boolean): Block {
  const indent = /^[\s\0]*/.exec(line)?.[0] ?? '';
  const depth = indent.includes(pastedMark) ? 0 : indent.replaceAll('\t', '    ').length;
  const words = line.slice(indent.length);
  const place = { start: start + indent.length, end: start + line.length, depth, afterBlank };
  const mark = listMark.exec(words)?.[0];
  if (mark) return { ...place, kind: 'item', start: place.start + mark.length };
  const hashes = /^#{1,6}(?!#)/.exec(shape.slice(place.start, place.start + 7))?.[0];
  if (hashes) return { ...place, kind: 'heading', depth: hashes.length };
  return { ...place, kind: !words || (depth >= 4 && afterBlank) ? 'pasted' : 'text' };
}

/** Whether a line goes on where the block before it stopped, as in "Never run\nDROP TABLE". */
function wraps(shape: string, block: Block, line: Block, lastLine: string): boolean {
  if (line.kind !== 'text' || line.afterBlank || block.kind === 'heading') return false;
  if (block.kind === 'pasted') return block.depth >= 4 && line.depth >= 4;
  if (isFinished(shape, block)) return false;
  const words = shape.slice(line.start, line.end);
  if (/[:：]$/.test(words) && isPlainHeading(words)) return false;
  const isOneLine = block.end - block.start <= lastLine.length;
  if (isOneLine && isPlainHeading(lastLine)) return false;
  const leadsOn = !isOneLine || distancing.test(lastLine) || /[,，、:：;；*]$/.test(lastLine);
  return leadsOn || !firstPerson.test(words);
}

export function blocksOf(shape: string): Block[] {
  const blocks: Block[] = [];
  let at = 0;
  let lastLine = '';
  for (const whole of shape.split('\n')) {
    const text = whole.trimEnd();
    const last = blocks.at(-1);
    const isRule = underline.test(text);
    if (isRule && lastLine && last?.kind === 'text' && !isFinished(shape, last))
      Object.assign(last, { kind: 'heading', depth: text.startsWith('=') ? 1 : 2 });
    else if (text && !isRule) {
      const line = lineAt(shape, at, text, !lastLine);
      if (last && wraps(shape, last, line, lastLine)) last.end = line.end;
      else blocks.push(line);
    }
    at += whole.length + 1;
    lastLine = isRule ? '' : text;
  }
  return blocks;
}

export function sentenceSpans(shape: string, block: Span): Span[] {
  const spans: Span[] = [];
  let from = block.start;
  function add(end: number): void {
    const start = end - shape.slice(from, end).replace(/^[\s\0]+/, '').length;
    if (start < end) spans.push({ start, end });
    from = end;
  }
  for (const { 0: marks, index } of shape.slice(block.start, block.end).matchAll(/[.!?。！？]+/g)) {
    const at = block.start + index;
    if (endsSentence(shape, marks, at)) add(at + marks.length);
  }
  add(block.end);
  return spans;
}
