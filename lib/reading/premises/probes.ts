import { isSpeech, operands, type Use } from '../shell/uses.ts';
import type { Thing } from './things.ts';

const madeUp =
  /(?:^|[^a-z])(?:non-?_?exist|(?:does-?_?)?not?-?_?(?:exist|such|real|a[-_])|(?:bogus|nope|foobar|garbage|nonsense)|(?:bad|invalid|unknown|fake|wrong)(?:$|[-_]?(?:sub|cmd|command|flag|opt|arg|name|id\b)))/i;

/** The name is one that people make up in order to see a failure, such as `--no-such-flag`. */
export const isMadeUp = ({ name }: Thing): boolean => madeUp.test(name);

/** The next thing that the line does is to print this command's exit status, so it expects that it may fail. */
export function showsStatus(use: Use, uses: readonly Use[]): boolean {
  const next = uses[uses.indexOf(use) + 1];
  return next !== undefined && isSpeech(next) && next.args.some((arg) => arg.includes('$?'));
}

/** It runs a program from the workspace, whose options the agent may be writing and trying out. */
export const runsOwnProgram = (use: Use): boolean =>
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
