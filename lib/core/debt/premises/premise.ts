import type { KindName } from '../../../reading/outputs/errors/wordings.ts';
import { limits } from '../../../reading/outputs/limits.ts';
import { kinds } from '../../../reading/premises/kinds.ts';
import { machineOf, type Use } from '../../../reading/shell/uses.ts';
import { part } from '../../session.ts';

export interface Thing {
  kind: KindName;
  name: string;
}

/** A premise that was refuted and has not been seen to work since. Its counts and evidence are on its hypothesis. */
export interface Premise extends Thing {
  /** The position of the refutation that stands. Calls that started earlier could not know of it. */
  seq: number;
  /** Session time of the latest refutation. */
  timeMs: number;
  /** The machines, directories and interpreters in which it failed. */
  scopes: string[];
  /** The command whose code needed it, if the line did not name it. */
  runner?: string;
  /** Since the latest refutation, something happened that may have brought it about. */
  excused?: boolean;
  /** Since the latest refutation, code was edited or something was installed. */
  edited?: boolean;
  installed?: boolean;
}

export const watch = part('premises', () => ({
  /** Least recently refuted first. */
  open: [] as Premise[],
  /** For each kind, the position of the latest start after which such things appear by themselves. */
  started: {} as Partial<Record<KindName, number>>,
}));

export const idOf = ({ kind, name }: Thing): string => `${kind}:${name}`;

const short = (text: string) => text.trim().slice(0, limits.premiseChars);

/** Each part of a scope is numbered, so that a premise can keep them all in one list. */
export function scopeOf({ kind, name }: Thing, use: Use): string[] {
  const machine = kind === 'container' || kind === 'resource' ? '' : machineOf(use);
  return [machine, ...(kinds[kind].scope?.(use, name) ?? [])].map((it, i) => short(`${i} ${it}`));
}

export const runnerOf = (use: Use): string =>
  short(use.fields ? use.name : `${use.program} ${use.args.join(' ')}`);
