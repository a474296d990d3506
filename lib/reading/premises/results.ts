import { codeOf } from '../calls/code.ts';
import { fact } from '../fact.ts';
import { limits } from '../limits.ts';
import { isError } from '../outputs/errors/complaints.ts';
import { refutationsIn, succeeded } from '../outputs/errors/refutations.ts';
import type { Result } from '../readables.ts';
import { isSystemProgram } from '../shell/installs.ts';
import { isShell } from '../shell/tools.ts';
import { runsCode, type Use, usesIn } from '../shell/uses.ts';
import { type KindName, kindNames } from './kind.ts';
import { kinds } from './kinds.ts';
import type { Thing } from './things.ts';

/** The uses that may have had an effect: not a program that is missing, nor a tool that failed. */
export const actedIn = fact((result: Result): readonly Use[] => {
  if (result.outcome === 'failed' && !isShell(result.call.tool)) return [];
  const missing = refutationsIn(result).flatMap(({ kind, indirect, by }) =>
    kind === 'command' && !indirect ? by : [],
  );
  const uses = usesIn(result.call);
  return missing.length === 0 ? uses : uses.filter((use) => !missing.includes(use));
});

/** How a runtime says that it has left a command running. */
const leftRunning =
  /^.{0,60}(?:running in (?:the )?background|still running|running with session)/i;
/** What work in the background can bring about. */
export const madeInBackground: readonly KindName[] = ['path', 'endpoint'];

const startable = kindNames.filter((kind) => kinds[kind].starts);
// These two only spare the kinds' own tests, so each lets through all that a kind takes for a start.
const startingLine =
  /(?<![&>|])&(?![&>\w])|nohup|start|serve|boot|docker|podman|kubectl|helm|nginx|tmux|screen|sbatch|submit|deploy|terraform| dev\b/;
const startingTool =
  /create|add|insert|register|submit|upload|put|import|restore|start|launch|deploy|background/i;

/** The kinds of thing that may now appear by themselves, because the call set off work that makes them. */
export const startedIn = fact((result: Result): readonly KindName[] => {
  const { call, outcome, output } = result;
  const shell = isShell(call.tool);
  const left = shell && leftRunning.test(output) ? madeInBackground : [];
  if (!(shell ? startingLine.test(call.input) : startingTool.test(call.tool))) return left;
  const last = usesIn(call).at(-1);
  const begun = actedIn(result).filter(
    (use) =>
      !refutationsIn(result).some(({ by }) => by.includes(use)) &&
      (outcome !== 'failed' || use.background || use !== last),
  );
  return [...left, ...startable.filter((kind) => begun.some((use) => kinds[kind].starts?.(use)))];
});

const trouble =
  /error|fail|fatal|denied|cannot|can't|unable|not |no such|timed out|错误|失败|无法/i;

/** Whether a result that holds no complaint about the thing shows that this use got to it. */
export function showsWorking(
  result: Result,
  { kind }: Thing,
  use: Use,
  repaired: boolean,
): boolean {
  const { outcome, output } = result;
  if (kind !== 'command' && runsCode(use) && codeOf(use).catchesErrors) return false;
  if (use.fields) {
    const answered = outcome === 'ok' || (outcome === 'unknown' && output !== '');
    return answered && !isError({ outcome: 'ok', output });
  }
  const uses = usesIn(result.call);
  if (succeeded(use, uses, result)) return true;
  // Otherwise the only proof is the lack of a complaint, so one must have been able to show.
  const isOutOfSight = use.guarded || use.background || use.muted || use.writes.length > 0;
  if (isOutOfSight || outcome === 'failed') return false;
  if (outcome === 'unknown' && !repaired && uses.length > 1) return false;
  return output.trim() !== '' && !trouble.test(output.slice(-limits.scannedChars));
}

/** The last command was one of these uses, and it failed with no more than an exit code. */
export const failedWithoutWords = ({ call, output }: Result, by: readonly Use[]): boolean =>
  by.at(-1) === usesIn(call).at(-1) && /^(?:exit (?:code|status):? \d+)?$/i.test(output.trim());

/** The last command was one of these uses, and the shell says only that it found no such program. */
export const failedAsNotFound = ({ call, outcome, output }: Result, by: readonly Use[]): boolean =>
  outcome === 'failed' &&
  by.at(-1) === usesIn(call).at(-1) &&
  /^.{0,30}\b127\W*$|^Command not found$/.test(output.trim());

/** Any complaint of these uses was thrown away or cut off, but only an install could have brought the program. */
export function hidesMissingProgram(
  result: Result,
  { kind, name }: Thing,
  by: readonly Use[],
): boolean {
  if (kind !== 'command' || !isSystemProgram(name)) return false;
  return result.outcome === 'unknown'
    ? usesIn(result.call).length > 1
    : by.every((use) => use.muted);
}
