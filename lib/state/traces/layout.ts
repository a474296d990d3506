import type { Event, Source } from '../../events/events.ts';
import { sessionKey } from '../wire/messages.ts';

/** The version of the records on the `traces` topic, and of what is staged in the Store. Version 2 only adds to 1. */
export const traceFormat = 2;

/** What the token said. Spans of different senders never mix, so none is published on another's authority. */
export interface Sender {
  tenant: string;
  source: Source;
  by: string;
  agent?: string;
}

/** The key of a sender's records. It has one partition, which keeps its turns in order. */
export const senderKey = ({ tenant, by }: Pick<Sender, 'tenant' | 'by'>): string =>
  `${tenant}/${by}`;

/** The token decides the source, and the agent if it is bound to one, whatever the spans say. */
export const vouchedFor = ({ source, agent }: Sender, events: Event[]): Event[] =>
  events.map((event) => ({ ...event, source, agent: agent ?? event.agent }));

/** A record that goes to every partition of the `traces` topic when a session is deleted. */
export interface Deletion {
  version: number;
  deleted: { tenant: string; session: string; at: string };
}

/** What the stage knows of a trace, besides its spans. */
export interface Staged {
  trace: string;
  sender: Sender;
  startMs: number;
  /** The log time of its first span. */
  sinceMs?: number;
  /** Counts repeats too. */
  bytes: number;
  /** At its next wake: see whether it is closed, publish it as it is, or let it go. */
  next: 'look' | 'publish' | 'forget';
  told: [string, string][];
  partial?: boolean;
  /** The sessions under which it is listed. */
  sessions?: string[];
}

/** The keys of one partition's shard. A trace's name is made of its sender and its id. */
export const stageKeys = {
  /** By name, each `Staged`. */
  traces: 'traces',
  /** By span id, a trace's spans. */
  spans: (name: string) => `spans:${name}`,
  /** The names of a session's traces. */
  session: (tenant: string, session: string) => `session:${sessionKey(tenant, session)}`,
  /** By session key, the log time of a recent deletion. */
  deleted: 'deleted',
};
