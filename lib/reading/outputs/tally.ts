import { matchesOf } from './matches.ts';
import type { Tally } from './receipt.ts';

/** Finds a count on either side of its word: "3 failed", "7/9 passed", "errors=2", "# pass 7". */
const counting = (words: string) =>
  new RegExp(
    `(?<![\\w./])(\\d{1,7})(?:/\\d+)? (?:tests? )?(?:${words})\\b(?![:=]| skipped)` +
      `|(?<!expected )\\b(?:${words})[:= ] {0,6}(\\d{1,7})\\b(?!/| [a-z]+\\b(?![:=]))`,
    'gi',
  );

const passed = counting('passed|passing|pass|succeeded');
const failed = counting('failed|failing|failures?|fail|errors?');
const skipped = counting('skipped|skips?|ignored|pending|todo');
const total = counting('total|tests?|examples?|runs?');

function sumOf(pattern: RegExp, line: string): number | undefined {
  let sum: number | undefined;
  for (const [, before, after] of matchesOf(line, pattern))
    sum = (sum ?? 0) + Number(before ?? after);
  return sum;
}

/** The counts on a line. Where it gives a total and no passes, the rest passed. */
export function tallyOf(line: string): Tally {
  const tally = { failed: sumOf(failed, line) ?? 0, skipped: sumOf(skipped, line) ?? 0 };
  const all = sumOf(total, line);
  const rest = all && Math.max(all - tally.failed - tally.skipped, 0);
  return { passed: sumOf(passed, line) ?? rest, ...tally };
}
