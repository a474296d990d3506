/** An action between its start and its result. A rule that changes it calls `running.put`. */
export interface Action {
  id: string;
  /** The id and position of its `action.started`. Another source's report of the same action leaves both as they are. */
  event: string;
  seq: number;
  /** The `at` of its start, which orders it among the turn's words. */
  atMs?: number;
  tool: string;
  input: string;
  /** Whether an external source reported its start. */
  witnessed: boolean;
  /** The agent has reported a result, and the witness has not yet. */
  settled?: boolean;
  /** The hypotheses whose counts include it. */
  counted?: string[];
  tests?: { hypothesis: string; statement: string; expect: string };
  risk?: 'high';
}
