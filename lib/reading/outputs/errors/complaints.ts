import { limits as readingLimits } from '../../limits.ts';
import { limits } from '../limits.ts';
import { cue, errors, type KindName, type Wording } from './wordings.ts';

/** A line of output that says something is not there. It refutes nothing until the call is shown to have needed that thing. */
export interface Complaint {
  line: string;
  /** What the line may be about, likeliest first. */
  readings: { kind: KindName; name: string | undefined }[];
}

const quotes = `'"‘’“”\``;
// A name begins at a quote or at the start of a word, so no part of a line is scanned twice.
const name = `(?:[${quotes}]|(?<![^\\s：]))([^\\s${quotes}：]{1,200})[${quotes}]?`;

const patterns = Object.entries<Wording[]>(errors).flatMap(([kind, wordings]) =>
  wordings.map((wording) => {
    const [pattern, implied] = Array.isArray(wording) ? wording : [wording];
    return {
      kind: kind as KindName,
      pattern: new RegExp(pattern.source.replaceAll('NAME', name)),
      implied,
    };
  }),
);

/** Warnings, and lines of source, diffs and search results that only quote an error. */
const quoted =
  /[Ww]arning|WARN|^(?:[>+#]|\/\/|\d+[:\t→-]\s)|^\S{1,200}\.(?:log|txt|md|out):\d+:|\b(?:echo|printf?|raise|throw|assert\w*)[ (]/;

function nameIn(match: RegExpExecArray): string | undefined {
  if (match.groups?.port) return `${match.groups.name}:${match.groups.port}`;
  const found = match.slice(1).find(Boolean);
  // A name that ends the match may have taken the sentence's punctuation with it.
  const trimmed =
    found && match[0].endsWith(found) ? found.replace(/(?<=\w)[.,:;!?。]{1,2}$/, '') : found;
  return trimmed?.replace(/(?<=\w)\([^)]*\)?$/, '');
}

function readingsOf(line: string): Complaint['readings'] {
  const readings: Complaint['readings'] = [];
  for (const { kind, pattern, implied } of patterns) {
    const match = pattern.exec(line);
    if (match) readings.push({ kind, name: implied ?? nameIn(match) });
  }
  return readings;
}

/** The complaints in an output. Of a long one only the two ends are read, where errors are. */
export function complaintsIn(output: string): Complaint[] {
  const half = limits.scannedChars / 2;
  const text =
    output.length > limits.scannedChars
      ? `${output.slice(0, half)}\n${output.slice(-half)}`
      : output;
  cue.lastIndex = 0;
  if (!cue.test(text)) return [];
  const lines = new Set<string>();
  do {
    const at = cue.lastIndex;
    const end = `${text.slice(at, at + readingLimits.errorLineChars / 2)}\n`.indexOf('\n') + at;
    const before = text.slice(Math.max(0, end - readingLimits.errorLineChars), end);
    // biome-ignore lint/suspicious/noControlCharactersInRegex: terminals colour their errors
    const line = before.slice(before.lastIndexOf('\n') + 1).replace(/\x1b\[[\d;]{0,20}[mK]/g, '');
    if (!quoted.test(line)) lines.add(line.trim());
    cue.lastIndex = end;
  } while (cue.test(text));
  const all = [...lines];
  const ends =
    all.length > limits.errorLines
      ? all.toSpliced(limits.errorLines / 2, all.length - limits.errorLines)
      : all;
  return ends
    .map((line) => ({ line, readings: readingsOf(line) }))
    .filter(({ readings }) => readings.length > 0);
}
