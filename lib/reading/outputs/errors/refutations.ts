import { fact } from '../../fact.ts';
import { limits } from '../../limits.ts';
import type { KindName } from '../../premises/kind.ts';
import { kinds } from '../../premises/kinds.ts';
import type { Result } from '../../readables.ts';
import { runsCode, showsText, type Use, usesIn } from '../../shell/uses.ts';
import { type Complaint, complaintsIn } from './complaints.ts';

/** A complaint about something that the call itself needed. */
export interface Refutation {
  kind: KindName;
  name: string;
  line: string;
  /** The commands that needed it. */
  by: Use[];
  /** The line does not name it: code that the line ran needed it. */
  indirect: boolean;
}

/** The exit status is this command's own, and it is zero. */
export const succeeded = (use: Use, uses: readonly Use[], { outcome }: Result) =>
  outcome === 'ok' && use === uses.at(-1) && !use.guarded && !use.background && !use.looped;

function refutationIn(
  { line, readings }: Complaint,
  uses: readonly Use[],
  result: Result,
): Refutation | undefined {
  const real = (name: string | undefined): name is string =>
    name !== undefined && name.length <= limits.premiseChars && /[\p{L}\d]/u.test(name);
  for (const { kind, name: said } of readings) {
    const { named, needs } = kinds[kind];
    for (const use of uses) {
      const name = named ? named(use, said, line) : said;
      if (!real(name) || !needs(use, name)) continue;
      // An error that names nothing cannot be pinned on one of several commands.
      if (said === undefined && uses.some((other) => (named?.(other, said, line) ?? name) !== name))
        break;
      const by = uses.filter((other) => needs(other, name));
      // curl exits with zero on a 404, and a program that wraps a tool may do so on any error.
      const cleared =
        kind !== 'endpoint' &&
        !use.fields &&
        by.every((it) => succeeded(it, uses, result)) &&
        uses.some(showsText);
      return cleared ? undefined : { kind, name, line, by, indirect: false };
    }
  }
  if (uses.some((use) => !use.fields && showsText(use))) return undefined;
  const { kind, name } = readings.find((reading) => kinds[reading.kind].indirect) ?? {};
  const runner = uses.findLast(
    (use) => runsCode(use) || (use.fields && /^\W*(?:Error: )?spawn /.test(line)),
  );
  return kind && real(name) && runner && !succeeded(runner, uses, result)
    ? { kind, name, line, by: [runner], indirect: true }
    : undefined;
}

/** What the result says is not there, of the things that its call needed. */
export const refutationsIn = fact((result: Result): readonly Refutation[] => {
  const all = complaintsIn(result).flatMap(
    (complaint) => refutationIn(complaint, usesIn(result.call), result) ?? [],
  );
  // One missing library leaves a linker with many missing symbols.
  const firstSymbol = all.find(({ kind }) => kind === 'symbol');
  return all.filter((it) => it.kind !== 'symbol' || it === firstSymbol);
});
