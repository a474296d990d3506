import { hash } from 'node:crypto';
import { fact } from '../fact.ts';
import { limits } from '../limits.ts';
import { attemptsIn } from '../outputs/attempts.ts';
import { succeeded } from '../outputs/errors/refutations.ts';
import { isCheck as isCheckKind, type Receipt } from '../outputs/receipt.ts';
import { receiptsIn } from '../outputs/receipts.ts';
import { troubleIn } from '../outputs/trouble.ts';
import type { Call, Result } from '../readables.ts';
import { traitsOfCommand } from '../shell/classes.ts';
import { isShell } from '../shell/tools.ts';
import { editsCode, oneOf, runsCode, type Use, usesIn } from '../shell/uses.ts';
import { traitsIn } from './classes.ts';

/** A run of tests, a build or a script, as the symptom of a fault or the proof of its repair. */
export interface Check {
  /** The commands that ran code, without what filters their output. None for a call that polls an earlier one. */
  runs: string[];
  /** Undefined when the result shows neither. */
  passed: boolean | undefined;
  /** Digests of the lines that say what failed, without their numbers. */
  failures: string[];
  /** The line of output that says how it went. */
  line?: string;
}

const isPatch = (use: Use) => /^(?:apply_)?patch$/.test(use.name);

/** A commit runs the repository's hooks, which are often its linters and tests. */
const runsHooks = ({ name, args }: Use) =>
  name === 'git' && args[0] === 'commit' && !args.includes('--no-verify') && !args.includes('-n');

function isCheck(use: Use): boolean {
  if (runsHooks(use)) return true;
  if (!runsCode(use) || isPatch(use)) return false;
  const { effect, local, chore } = traitsOfCommand(use);
  // Linters and type checkers are local writes, since they can fix what they find.
  return (
    effect === 'test' ||
    effect === 'unknown' ||
    (local === true && !chore && use.name !== 'git' && use.args.length > 0)
  );
}

/** Options that change only how much a run prints. */
const verbosity =
  /^(?:-[qvsx]+|--(?:verbose|quiet|silent|no-?colou?r|tb=.*|reporter=.*)|-count=1)$/;

function runOf(use: Use): string {
  if (runsHooks(use)) return 'git commit';
  const args = use.args.filter((arg) => !verbosity.test(arg));
  return [use.name, ...args, use.heredoc ?? ''].join(' ').trim();
}

const digest = (text: string) => hash('sha256', text, 'base64').slice(0, 12);

function mayCheck(call: Call): boolean {
  const { effect } = traitsIn(call);
  return effect === 'test' || (isShell(call.tool) && effect !== 'read' && effect !== 'noop');
}

/** What a call checks, each run as its command line or, if that is long, a digest of it. */
export const runsIn = fact((call: Call): string[] => {
  if (!mayCheck(call)) return [];
  const uses = usesIn(call);
  const runs = uses.filter((use) => use.fields || isCheck(use)).map(runOf);
  return runs
    .slice(-limits.checkRuns)
    .map((run) => (run.length > limits.premiseChars ? digest(run) : run));
});

const isFilter = oneOf('grep egrep rg wc awk sed cut jq');

/** A filter may have dropped the errors, so that their absence proves nothing. */
function isFiltered({ call, output }: Result): boolean {
  const uses = usesIn(call);
  const after = uses.slice(uses.findIndex(isCheck));
  const isShort = output.split('\n', limits.uncutLines).length < limits.uncutLines;
  return after.some((use) => use.muted || isFilter(use) || (use.name === 'head' && !isShort));
}

/** How a script went, which prints no tally: by its exit code if that is its own, and by its error. */
function verdictOfScript(result: Result): Omit<Check, 'runs'> {
  const uses = usesIn(result.call);
  if (uses.some((use) => succeeded(use, uses, result) && isCheck(use)))
    return { passed: true, failures: [] };
  const line = troubleIn(result);
  if (line) return { passed: false, failures: [digest(line.replace(/\d+/g, ''))], line };
  const ranClean =
    result.outcome === 'ok' && !traitsIn(result.call).background && !isFiltered(result);
  return { passed: ranClean || undefined, failures: [] };
}

function verdictOf(result: Result, receipts: Receipt[]): Omit<Check, 'runs'> {
  const failed = receipts.filter(({ ok }) => ok === false);
  if (failed.length === 0)
    return {
      passed: receipts.every(({ ok, line }) => ok && (line || !isFiltered(result))) || undefined,
      failures: [],
      line: receipts[0]?.line,
    };
  const failures = failed.flatMap((receipt) => receipt.failures ?? []).map(digest);
  return { passed: false, failures, line: failed[0]?.line };
}

export const checkIn = fact((result: Result): Check | undefined => {
  const runs = runsIn(result.call);
  if (runs.length === 0 && !attemptsIn(result.call).polls) return undefined;
  const receipts = receiptsIn(result).filter(({ kind }) => isCheckKind(kind));
  if (receipts.length > 0) return { runs, ...verdictOf(result, receipts) };
  return runs.length > 0 ? { runs, ...verdictOfScript(result) } : undefined;
});

/** Whether the result may be of a check that failed or is still running. It costs less than `checkIn`. */
export const mayBeFailing = (result: Result): boolean =>
  mayCheck(result.call) &&
  (result.outcome !== 'ok' ||
    traitsIn(result.call).background === true ||
    troubleIn(result) !== undefined ||
    receiptsIn(result).some(({ ok }) => ok === false));

/** Whether this run covers that one: it is the same, or the same without the arguments that narrowed it. */
export const covers = (run: string, other: string): boolean =>
  other === run || other.startsWith(`${run} `);

/** Whether the call is a write: more than a new folder or an install. */
export const writesIn = fact((call: Call): boolean => {
  const { effect, chore } = traitsIn(call);
  if (effect !== 'unknown') return effect === 'write' && !chore;
  return usesIn(call).some((use) => !use.fields && !isCheck(use) && editsCode(use));
});
