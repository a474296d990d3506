import type { KindName } from '../../../reading/premises/kind.ts';
import type { Thing } from '../../../reading/premises/things.ts';
import { part } from '../../session.ts';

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
  /** The filters through which that command's error was seen, if any. */
  view?: string;
  /** Since the latest refutation, something happened that may have brought it about. */
  excused?: boolean;
  /** Since the latest refutation, code was edited. */
  edited?: boolean;
  /** Since the latest refutation, something was installed. */
  installed?: boolean;
  /** Since the latest refutation, the user has spoken, and did not forbid another try. */
  userSpoke?: boolean;
}

interface Premises {
  /** Least recently refuted first. */
  open: Premise[];
  /** For each kind, the position of the latest start after which such things appear by themselves. */
  started: Partial<Record<KindName, number>>;
  /** The key and position of the latest error of no known wording. */
  suspect?: { key: string; seq: number };
}

export const premises = part('premises', (): Premises => ({ open: [], started: {} }));

export const idOf = ({ kind, name }: Thing): string => `${kind}:${name}`;
