import type { Citation } from '../../core/citation.ts';
import type { Sender, Speaker } from '../../core/memory/notices.ts';
import type { Moment, Objection } from './rows.ts';

/** Where a sweep stopped: the last entry that it took, and how many it has taken at that score. */
export interface Cursor {
  score: number;
  skip: number;
  member?: string;
}

/** Work on every row of the index `key`, which may take many commits. `id` is the memory that caused it. */
export type Sweep = { key: string; cursor?: Cursor } & (
  | { does: 'retract'; id: string; objection: Objection; reason: string }
  | { does: 'tell'; id: string; objection: Objection & { refutes?: boolean } }
  | { does: 'veto'; id: string; text: string; said?: Speaker }
  | { does: 'approve'; id: string; by: string }
  | ({ does: 'oppose'; id: string; session: string; evidence: Citation; sender: Sender } & Moment)
  | { does: 'erase-twins'; mark: string; untilMs: number; by: string }
  | { does: 'erase-memories' | 'erase-recalls'; untilMs?: number }
  | { does: 'erase-evidence' }
  | { does: 'erase-reasons'; session: string }
);

export type SweepOf<Does extends Sweep['does']> = Sweep & { does: Does };
