import { clip, copyOf, withoutColours } from '../../events/text.ts';
import { limits } from './limits.ts';
import { matchesOf } from './matches.ts';
import type { Line } from './receipt.ts';
import { families } from './tools/families.ts';

/** A line of an output that some family knows. */
export interface Found extends Pick<Line, 'kind' | 'says'> {
  text: string;
  reference?: string;
}

const known = families
  .flatMap(({ lines }) => lines)
  .map((line) => ({ ...line, pattern: new RegExp(line.pattern.source, 'my') }));

/** What task runners put before each line: "[lint:go] ", "[INFO] ", "web:test: ". */
const label = /[ \t]{0,40}(?:\[[\w:@/.-]{1,60}\] {1,8}|[\w@/-]{1,60}:[a-z][\w:-]{0,30}: {1,12})?/;

/** All patterns as one, so that an output is passed over once and most lines cost one failed test. */
const anyKnown = new RegExp(
  `^(${label.source})(?:${known.map(({ pattern }) => pattern.source).join('|')})`,
  'gm',
);

/** The part of an output that is read, without colours. */
export const scanned = (output: string, briefly: boolean): string =>
  withoutColours(clip(output, briefly ? limits.glancedChars : limits.scannedChars));

/** A copy of the lines from `start` through `end`, short enough to show. */
export function lineAt(text: string, start: number, end = start): string {
  const stop = text.indexOf('\n', end);
  const line = text.slice(text.lastIndexOf('\n', start) + 1, stop < 0 ? undefined : stop).trim();
  return copyOf(clip(line, limits.lineChars));
}

export function knownLinesOf(text: string): Found[] {
  const found: Found[] = [];
  for (const { index, 1: prefix = '' } of matchesOf(text, anyKnown)) {
    for (const { pattern, kind, says } of known) {
      pattern.lastIndex = index + prefix.length;
      const match = pattern.exec(text);
      if (!match) continue;
      found.push({ kind, says, text: lineAt(text, index, pattern.lastIndex), reference: match[1] });
      break;
    }
  }
  return found;
}
