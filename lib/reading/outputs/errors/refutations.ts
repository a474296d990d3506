import type { EventOf } from '../../../events/events.ts';
import { limits as readingLimits } from '../../limits.ts';
import { kinds } from '../../premises/kinds.ts';
import { runsCode, showsText, type Use } from '../../shell/uses.ts';
import { limits } from '../limits.ts';
import type { Complaint } from './complaints.ts';
import type { KindName } from './wordings.ts';

type Result = Pick<EventOf<'action.finished'>, 'outcome' | 'output'>;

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

const errorStart =
  /^\W{0,20}(?:tool_use_error|"?(?:status"?: ?")?error|Traceback|\w*(?:Error|Exception)\b|E[A-Z]{4,8}\b|错误|失败)/i;

/** A tool that is not a shell returns documents too, so only a reply that is an error as a whole is read for complaints. */
export const isError = ({ outcome, output }: Result): boolean =>
  outcome === 'failed' ||
  (output.length <= readingLimits.errorLineChars * 4 && errorStart.test(output.slice(0, 80))) ||
  (outcome === 'unknown' &&
    output.length <= readingLimits.errorLineChars / 2 &&
    !output.trim().includes('\n'));

/** The exit status is this command's own, and it is zero. */
const succeeded = (use: Use, uses: Use[], { outcome }: Result) =>
  outcome === 'ok' && use === uses.at(-1) && !use.guarded && !use.background && !use.looped;

function refutationIn(
  { line, readings }: Complaint,
  uses: Use[],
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

export function refutationsIn(complaints: Complaint[], uses: Use[], result: Result): Refutation[] {
  const all = complaints.flatMap((complaint) => refutationIn(complaint, uses, result) ?? []);
  // One missing library leaves a linker with many missing symbols.
  return all.filter(
    (it) => it.kind !== 'symbol' || it === all.find(({ kind }) => kind === 'symbol'),
  );
}

const trouble =
  /error|fail|fatal|denied|cannot|can't|unable|not |no such|timed out|错误|失败|无法/i;

/** Whether a result that holds no complaint about a thing shows that this command got to use it. */
export function showsWorking(use: Use, uses: Use[], result: Result, repaired: boolean): boolean {
  if (use.fields)
    return (
      !isError({ ...result, outcome: result.outcome === 'unknown' ? 'ok' : result.outcome }) &&
      (result.outcome === 'ok' || result.output !== '')
    );
  if (succeeded(use, uses, result)) return true;
  // Otherwise the only proof is the lack of a complaint, which has to have had a way to be heard.
  if (
    use.guarded ||
    use.background ||
    use.muted ||
    use.writes.length > 0 ||
    result.outcome === 'failed'
  )
    return false;
  if (result.outcome === 'unknown' && !repaired && uses.length > 1) return false;
  return result.output.trim() !== '' && !trouble.test(result.output.slice(-limits.scannedChars));
}
