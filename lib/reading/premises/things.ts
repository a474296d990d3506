import { limits } from '../limits.ts';
import type { Call } from '../readables.ts';
import { baseName, isMove } from '../shell/commands.ts';
import { isShell } from '../shell/tools.ts';
import { editsCode, machineOf, mentions, type Use, usesIn } from '../shell/uses.ts';
import type { KindName } from './kind.ts';
import { kinds } from './kinds.ts';

/** Something that a call can take for granted, such as the command `jq`. */
export interface Thing {
  kind: KindName;
  name: string;
}

export const statementOf = ({ kind, name }: Thing): string =>
  kinds[kind].statement.split('%').join(name);

const short = (text: string) => text.trim().slice(0, limits.premiseChars);

/** Where a use looks for the thing. Each part is numbered, so that one list can hold them all. */
export function scopeOf({ kind, name }: Thing, use: Use): string[] {
  const machine = kind === 'container' || kind === 'resource' ? '' : machineOf(use);
  return [machine, ...(kinds[kind].scope?.(use, name) ?? [])].map((it, i) => short(`${i} ${it}`));
}

/** What tells a second run of the same code from a run of other code. */
export const runnerOf = (use: Use): string =>
  short(use.fields ? use.name : `${use.program} ${use.args.join(' ')}`);

/** It is named by its full path, so no edit to the code that uses it will find it elsewhere. */
export const isAbsolute = ({ name }: Thing): boolean => name.startsWith('/');

/** The use edits code in a way that could do away with the need for the thing. */
export const mayRemoveNeed = ({ kind, name }: Thing, use: Use): boolean =>
  editsCode(use) && !kinds[kind].relies?.(use, name);

/** The call is a lone `cd`, which moves the shell for the calls that follow. */
export function movesShell(call: Call): boolean {
  const uses = usesIn(call);
  return uses.length === 1 && uses.every(isMove);
}

/** Whether the directory in which this use runs decides if the thing is found. */
export const dependsOnDirectory = ({ kind, name }: Thing, use: Use): boolean =>
  kinds[kind].scope?.({ ...use, directory: '\0' }, name).includes('\0') === true;

/** Whether the call spells the thing's name, perhaps with another folder, schema or host. */
export function spells({ input }: Call, { kind, name }: Thing): boolean {
  const end =
    kind === 'path' || kind === 'command'
      ? baseName(name).replace(/^\./, '')
      : name.slice(Math.max(name.lastIndexOf('.'), name.lastIndexOf(':')) + 1);
  return mentions(input, end || name.replace(/\/$/, ''));
}

const setUp =
  /install|setup|\b(?:add|npm|pnpm|yarn|uv|go|conda|dpkg|pacman|ssh|su|source|alias|eval|sh|bash)\b|PATH=|(?:^|\s)\. |^cd \S+$/;

/** Whether the call may install something or change the environment, and so repair what it does not name. */
export const maySetUp = ({ tool, input }: Call): boolean => isShell(tool) && setUp.test(input);
