/** What an action can do, from least to most. `unknown` may be any of them. */
export type Effect = 'noop' | 'read' | 'test' | 'write' | 'unknown' | 'delegation';

export interface Traits {
  effect: Effect;
  /** It changes a system beyond the agent's own machine. */
  outside?: boolean;
  /** It changes nothing but files in the workspace. */
  local?: boolean;
  /** It writes no file of the agent's own making: a folder, an install. */
  chore?: boolean;
  highRisk?: boolean;
  /** The user's rules call it high-risk, and not just the defaults. */
  namedRisky?: boolean;
  /** It reads a system beyond the agent's own files, so its output can show what others have done. */
  remote?: boolean;
  /** What it starts goes on after it returns. */
  background?: boolean;
  /** Bits of the language's `topics`. Without any it may be about anything. */
  topics?: number;
}
