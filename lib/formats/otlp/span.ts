import type { Result } from '../common/calls.ts';

export interface Call {
  id?: string;
  tool: string;
  /** Absent where it was not recorded. */
  input?: string;
  /** The input lacks its argument's name, so the model's own request says it better. */
  bare?: true;
  result?: Result;
}

/** What matters of a span, whichever convention it follows, with secrets redacted. This is a stored format. */
export interface Span {
  id: string;
  parent?: string;
  remote?: true;
  startMs: number;
  endMs: number;
  /**
   * A `chain` is a program that calls models, and is kept only if its input was recorded. A `log`
   * holds messages of its parent that came as logs. A span of no kind only holds the tree
   * together, and may name the session.
   */
  kind?: 'agent' | 'model' | 'tool' | 'chain' | 'log';
  session?: string;
  agent?: string;
  service?: string;
  user?: string;
  stopped?: 'cut' | 'interrupted';
  /** It ended because a person has to answer first. */
  waits?: true;
  /** How many messages of the history are the user's. */
  depth?: number;
  /** How many messages the history has, which orders spans that start in the same millisecond. */
  history?: number;
  /** A digest of the history's first message from the user, which tells conversations apart. */
  thread?: string;
  /** The model has answered before in this conversation. */
  continued?: true;
  /** The user's message, if the history ends with one. */
  prompt?: string;
  /** Empty if the output was recorded and has no words. */
  reply?: string;
  /** The calls that a model asked for, or the one that a tool span ran. */
  calls?: Call[];
  /** The calls whose results the history ends with. */
  answered?: Call[];
  /** What a run or a chain returned for the user. */
  answer?: string;
  /** How many `log` spans were joined with it. */
  logs?: number;
  /** Digests of the replies that a chain kept in its conversation, if it has one. */
  kept?: string[];
}
