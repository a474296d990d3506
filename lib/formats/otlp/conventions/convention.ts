import type { WireSpan } from '../wire.ts';
import type { Message, RawCall } from './messages.ts';

/** A `chain` is a program that calls models, such as a graph or one of its nodes. A `plain` span only holds the tree together. */
export type Kind = 'agent' | 'model' | 'tool' | 'chain' | 'plain';

/** How a run or a chain ended, as far as its span says. */
export interface Outcome {
  /** What it returned for the user: text, or a structured answer. */
  answer?: unknown;
  /** The messages that it kept, where it keeps a conversation. */
  conversation?: Message[];
}

/**
 * One way to spell an agent's work in spans. A span may mix several, so each question goes to
 * every convention in turn, and the first that answers it is heard.
 */
export interface Convention {
  /** The attributes that may hold these names. */
  session?: string[];
  agent?: string[];
  user?: string[];
  /** The names of instrumentations that use it, where their spans may look like another convention's. */
  scopes?: RegExp;
  /** The settings that make its instrumentations record content and a session id. */
  remedies?: { content: string; session: string };
  kind?(span: WireSpan): Kind | undefined;
  input?(span: WireSpan, kind: Kind): Message[] | undefined;
  output?(span: WireSpan): Message[] | undefined;
  /** The model's reason for stopping. */
  ending?(span: WireSpan): unknown;
  /** What a tool span ran. Each field is taken from the first convention that has it. */
  call?(span: WireSpan): RawCall | undefined;
  outcome?(span: WireSpan, kind: Kind): Outcome | undefined;
  /** Whether the span ended because a person has to answer first. */
  waits?(span: WireSpan): boolean;
}

/** Looks a kind up by a name in any letter case. */
export function kindsBy(kinds: Record<string, Kind>): (name: unknown) => Kind | undefined {
  const byName = new Map(Object.entries(kinds).map(([name, kind]) => [name.toLowerCase(), kind]));
  return (name) => (typeof name === 'string' ? byName.get(name.toLowerCase()) : undefined);
}
