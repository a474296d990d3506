import { limits } from '../limits.ts';
import { receiptsIn } from '../outputs/receipts.ts';
import type { Result } from '../readables.ts';
import { isPager, isSpeech, oneOf, operands, type Use, usesIn } from '../shell/uses.ts';
import { runnerOf, type Thing } from './things.ts';

const madeUp =
  /(?:^|[^a-z])(?:non-?_?exist|(?:does-?_?)?not?-?_?(?:exist|such|real|a[-_])|(?:bogus|nope|foobar|garbage|nonsense)|(?:bad|invalid|unknown|fake|wrong)(?:$|[-_]?(?:sub|cmd|command|flag|opt|arg|name|id\b)))/i;

/** The name is one that people make up in order to see a failure, such as `--no-such-flag`. */
const isMadeUp = ({ name }: Thing): boolean => madeUp.test(name);

/** The next thing that the line does is to print this command's exit status, so it expects that it may fail. */
function showsStatus(use: Use, uses: readonly Use[]): boolean {
  const next = uses[uses.indexOf(use) + 1];
  return next !== undefined && isSpeech(next) && next.args.some((arg) => arg.includes('$?'));
}

/** It runs a program from the workspace, whose options the agent may be writing and trying out. */
const runsOwnProgram = (use: Use): boolean =>
  (use.program.includes('/') && !/^\/(?:usr|s?bin|opt)\//.test(use.program)) ||
  (/^(?:go|cargo|bun|deno|uv|poetry|npm|pnpm|yarn|dotnet|swift)$/.test(use.name) &&
    use.args[0] === 'run') ||
  operands(use)
    .slice(0, 2)
    .some(
      (arg) =>
        /\.(?:[cm]?[jt]s|py|rb|sh)$/.test(arg) &&
        /^(?:node|bun|deno|npx|tsx|python[\d.]*|ruby|(?:ba|z)?sh)$/.test(use.name),
    );

const isSearch = oneOf('rg grep egrep ag');

/** A search for a pattern in three places or more, which does its job if any of them is there. */
const searchesWidely = (use: Use) => isSearch(use) && operands(use).length > 3;

/** Whether these uses, which failed for want of the thing, may have been made in the knowledge that they would. */
export function mayBeProbe(result: Result, thing: Thing, by: readonly Use[]): boolean {
  // A suite in which other tests pass is worth running, whatever one of its files lacks.
  if (isMadeUp(thing) || receiptsIn(result).some(({ passed }) => passed)) return true;
  const { kind } = thing;
  return by.every(
    (use) =>
      (kind !== 'command' && showsStatus(use, usesIn(result.call))) ||
      (kind === 'flag' && runsOwnProgram(use)) ||
      (kind === 'path' && searchesWidely(use)),
  );
}

/** The filters through which the line shows this use's output, such as `tail -20`. */
export function viewOf({ call }: Result, use: Use): string {
  const uses = usesIn(call);
  const filters = uses.slice(uses.indexOf(use) + 1).filter(isPager);
  return filters.map(runnerOf).join('|').slice(0, limits.premiseChars);
}
