import { traitsIn } from '../calls/classes.ts';
import { fact } from '../fact.ts';
import type { Result } from '../readables.ts';
import { type Attempts, attemptsIn } from './attempts.ts';
import { limits } from './limits.ts';
import { type Found, knownLinesOf, scanned } from './lines.ts';
import { isCheck, type Kind, type Receipt } from './receipt.ts';
import { tallyOf } from './tally.ts';
import { troubleIn } from './trouble.ts';

const isBad = ({ says }: Found) => says === 'failed' || says === 'detail';

const scannedIn = fact(({ call, output }: Result) => {
  const { kinds, polls } = attemptsIn(call);
  return scanned(output, kinds.length === 0 && !polls);
});
const linesIn = fact((result: Result) => knownLinesOf(scannedIn(result)));

/** Of a run with a tally for each package, some may be in the part that was cut out. */
const mayLackTallies = (result: Result, lines: Found[]) =>
  lines.filter(({ says, text }) => says === 'tally' && tallyOf(text).passed !== undefined).length >
    1 && /\[…\]|truncated/.test(scannedIn(result));

/** What some lines, all about one kind, add up to. */
function receiptOf(kind: Kind, lines: Found[]): Receipt {
  const total = lines.findLast(({ says }) => says === 'total');
  const tallies = lines.filter((line) => line.says === 'tally' || line === total);
  const counted = tallies.map(({ text }) => ({ text, ...tallyOf(text) }));
  const sum = (count: 'passed' | 'failed' | 'skipped') =>
    counted.some((tally) => tally[count] !== undefined)
      ? counted.reduce((all, tally) => all + (tally[count] ?? 0), 0)
      : undefined;
  const details = lines.filter(({ says }) => says === 'detail');
  // A passing test may well print "FAIL", so a clean tally outweighs a line that names a failure.
  const bad = isCheck(kind)
    ? (counted.find(({ failed }) => failed) ??
      (counted.length === 0 ? details[0] : undefined) ??
      lines.find(({ says }) => says === 'failed'))
    : lastVerdictIfBad(lines);
  const references = lines.flatMap(({ reference }) =>
    reference ? [/^\d{1,6}$/.test(reference) ? `#${reference}` : reference.slice(0, 7)] : [],
  );
  return {
    kind,
    ok: !bad,
    partial: (bad && !isCheck(kind) && lines.some(({ says }) => says === 'ok')) || undefined,
    line: (bad ?? counted.find(({ passed }) => passed) ?? lines.at(-1))?.text,
    passed: sum('passed'),
    failed: sum('failed'),
    skipped: sum('skipped'),
    failures:
      bad &&
      (details.length > 0 ? details : [bad])
        .slice(0, limits.failures)
        .map(({ text }) => text.replace(/\d[\d.]*/g, '')),
    references: references.length > 0 ? references.slice(0, limits.references) : undefined,
  };
}

/** A line may push, be rejected, pull and push again. */
function lastVerdictIfBad(lines: Found[]): Found | undefined {
  const last = lines.at(-1);
  return last && isBad(last)
    ? lines.slice(lines.findLastIndex((line) => !isBad(line)) + 1)[0]
    : undefined;
}

/** `tsc` prints the same errors whether it builds or only checks types. */
const standsFor: Partial<Record<Kind, Kind[]>> = {
  types: ['build', 'lint'],
  format: ['lint'],
  lint: ['format'],
};

/** What has to be known of a command to read its output. */
export type Pending = Pick<Attempts, 'kinds' | 'endsLine' | 'followed' | 'runs'>;

/**
 * The receipts of a result, given what its command attempted. That is the call's own attempts,
 * unless the call only polls for the output of an earlier one.
 */
export function receiptsOf(
  result: Result,
  { kinds, endsLine, followed, runs }: Pending,
): Receipt[] {
  const lines = linesIn(result).filter(({ says }) => says !== 'nothing');
  if (lines.length === 0 && kinds.length === 0) return [];
  const byKind = new Map<Kind, Found[]>(kinds.map((kind) => [kind, []]));
  for (const line of lines) {
    // A test of code that drives git prints git's errors too.
    if (!line.kind || (isBad(line) && !isCheck(line.kind) && !kinds.includes(line.kind))) continue;
    const meant = kinds.includes(line.kind)
      ? undefined
      : standsFor[line.kind]?.find((kind) => kinds.includes(kind));
    const kind = meant ?? line.kind;
    const known = byKind.get(kind);
    if (known) known.push(line);
    else byKind.set(kind, [line]);
  }
  // The last attempt that shows no success of its own either failed, or was never reached.
  const last = kinds.at(-1);
  const unnamed = lines.filter(({ kind }) => !kind);
  const errors = unnamed.filter(isBad);
  const blamed = kinds.findLast((kind) => byKind.get(kind)?.length === 0);
  const explained = [...byKind].some(([kind, own]) => own.length > 0 && !receiptOf(kind, own).ok);
  const trouble = errors.length > 0 ? undefined : troubleIn(result);
  const stopped =
    result.outcome === 'failed' && (endsLine || explained || (Boolean(trouble) && !followed));
  // Behind a pipe the exit code is lost, and the last words are all there is to go by.
  const hasOwnCode = endsLine && result.outcome === 'ok';
  const complains = Boolean(trouble) && kinds.length === 1 && !runs && !followed && !hasOwnCode;
  const errorsAreOwn = followed ? errors.some(({ says }) => says === 'detail') : errors.length > 0;

  return [...byKind].map(([kind, own]): Receipt => {
    if (own.length > 0) {
      const receipt = receiptOf(kind, own);
      if (kind === 'tests' && mayLackTallies(result, own)) receipt.partial = true;
      // Every test can pass in a run that fails, as on an unhandled error.
      const failedAfterAll = kind === last && kind === 'tests' && stopped && endsLine && !explained;
      return failedAfterAll ? { ...receipt, ok: false, line: trouble ?? errors[0]?.text } : receipt;
    }
    if (kind === blamed && errorsAreOwn && (kind === last || !explained))
      return receiptOf(kind, errors);
    const good = kind === last ? unnamed.filter((line) => !isBad(line)) : [];
    if (good.length > 0 && result.outcome !== 'failed') return receiptOf(kind, good);
    if (kind === last && (stopped || complains))
      return {
        kind,
        ok: false,
        vague: true,
        line: trouble,
        failures: trouble ? [trouble.replace(/\d[\d.]*/g, '')] : [],
      };
    const clean =
      result.outcome === 'ok' && !explained && (!trouble || hasOwnCode) && errors.length === 0;
    return { kind, ok: clean && !traitsIn(result.call).background ? true : undefined };
  });
}

/** What a result shows to have happened. A file that is only read or edited shows nothing. */
export const receiptsIn = fact((result: Result): Receipt[] => {
  const attempts = attemptsIn(result.call);
  const { kinds, runs, polls } = attempts;
  return kinds.length > 0 || runs || polls ? receiptsOf(result, attempts) : [];
});
