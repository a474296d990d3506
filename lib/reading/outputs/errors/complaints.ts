import { withoutColours } from '../../../events/text.ts';
import { fact } from '../../fact.ts';
import { limits } from '../../limits.ts';
import type { KindName } from '../../premises/kind.ts';
import type { Result } from '../../readables.ts';
import { isMove } from '../../shell/commands.ts';
import { isShell } from '../../shell/tools.ts';
import { onlyPrints, showsText, type Use, usesIn } from '../../shell/uses.ts';
import { Phrases } from './phrases.ts';
import { wordings } from './wordings.ts';

/** A line of output that says something is not there. It refutes nothing until the call is shown to have needed that thing. */
export interface Complaint {
  line: string;
  /** What the line may be about, likeliest first. */
  readings: { kind: KindName; name: string | undefined }[];
}

const quotes = `'"‘’“”\``;
// A name begins at a quote or at the start of a word, so no part of a line is scanned twice.
const name = `(?:[${quotes}]|(?<![^\\s：]))([^\\s${quotes}：]{1,200})[${quotes}]?`;

const patterns = wordings.map(({ kind, source, implied }) => ({
  kind,
  pattern: new RegExp(source.replaceAll('NAME', name)),
  implied,
}));
const phrases = new Phrases(wordings.map(({ source }) => source));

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
  for (const at of phrases.patternsFor(line)) {
    const { kind, pattern, implied } = patterns[at] as (typeof patterns)[number];
    const match = pattern.exec(line);
    if (match) readings.push({ kind, name: implied ?? nameIn(match) });
  }
  return readings;
}

/** The line of the text in which this position lies, clipped, and where it ends. */
function lineAt(text: string, at: number): { line: string; end: number } {
  const end = `${text.slice(at, at + limits.errorLineChars / 2)}\n`.indexOf('\n') + at;
  const before = text.slice(Math.max(0, end - limits.errorLineChars), end);
  return { line: withoutColours(before.slice(before.lastIndexOf('\n') + 1)), end };
}

/** Of a long output only the two ends are read, where errors are. */
function complaintsOf(output: string): Complaint[] {
  const half = limits.scannedChars / 2;
  const text =
    output.length > limits.scannedChars
      ? `${output.slice(0, half)}\n${output.slice(-half)}`
      : output;
  let at = phrases.find(text, 0);
  if (at < 0) return [];
  const lines = new Set<string>();
  while (at >= 0) {
    const { line, end } = lineAt(text, at);
    if (!quoted.test(line)) lines.add(line.trim());
    at = phrases.find(text, end);
  }
  const all = [...lines];
  const ends =
    all.length > limits.errorLines
      ? all.toSpliced(limits.errorLines / 2, all.length - limits.errorLines)
      : all;
  return ends
    .map((line) => ({ line, readings: readingsOf(line) }))
    .filter(({ readings }) => readings.length > 0);
}

const errorStart =
  /^\W{0,20}(?:tool_use_error|"?(?:status"?: ?")?error|Traceback|\w*(?:Error|Exception)\b|E[A-Z]{4,8}\b|错误|失败)/i;

/** Whether the reply as a whole is an error. */
export const isError = ({ outcome, output }: Pick<Result, 'outcome' | 'output'>): boolean =>
  outcome === 'failed' ||
  (output.length <= limits.errorLineChars * 4 && errorStart.test(output.slice(0, 80))) ||
  (outcome === 'unknown' &&
    output.length <= limits.errorLineChars / 2 &&
    !output.trim().includes('\n'));

/** Programs that only print sign their complaints, as in "cat: …", and so does the shell. */
const isSigned = (output: string, uses: readonly Use[]) =>
  ['sh:', 'fatal:', 'o such ', ...new Set(uses.map(({ name }) => `${name}:`))].some((sign) =>
    output.includes(sign),
  );

/** The call printed files or a search's hits, and nothing went wrong. Most long outputs are of this sort. */
function onlyShowsText({ call, outcome, output }: Result): boolean {
  if (outcome !== 'ok') return false;
  const uses = usesIn(call);
  const [only, other] = uses.filter((use) => !isMove(use));
  if (only && !other && !only.looped && showsText(only)) return true;
  return (
    output.length > limits.shortErrorChars && uses.every(onlyPrints) && !isSigned(output, uses)
  );
}

/** A tool that is not a shell returns documents too, so only its errors are read for complaints. */
export const complaintsIn = fact((result: Result) => {
  const mayComplain = isShell(result.call.tool) ? !onlyShowsText(result) : isError(result);
  return mayComplain ? complaintsOf(result.output) : [];
});
