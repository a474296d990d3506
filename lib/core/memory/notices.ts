import { hash } from 'node:crypto';
import type { Source } from '../../events/events.ts';
import { limits } from '../../events/limits.ts';
import type { Citation } from '../citation.ts';
import type { Session } from '../session.ts';

export type Verdict = 'admitted' | 'held' | 'rejected' | 'retracted';

/** Ends the reason of a memory that evidence stands against. */
export const wayBack = 'Only a newer verification by an outside source, or a person, can admit it.';

export const unfitMemory = {
  verdict: 'rejected',
  reason: `A memory is not blank, and has at most ${limits.statementChars} characters.`,
} as const;

/** Whose words a said-not-checked memory is, and so which searches find it. */
export interface Speaker {
  user?: string;
  agent: string;
}

/** What got a statement admitted. */
export interface Proof {
  seq: number;
  logMs: number;
  /** The name on the verifier's credential. */
  by?: string;
  evidence: Citation;
  said?: Speaker;
}

/** A proof, with what it proves. */
export interface Support {
  proof: Proof;
  /** As the verifier or the user put it. */
  wording: string;
  /** What the verified hypothesis derives from. */
  derivedFrom: string[];
}

/** Who sent an event: its source, the agent that it names, and the name on the credential. */
export interface Sender {
  source: Source;
  agent: string;
  by?: string;
}

/** `id` is a stored id, and `request` the id of the `memory.requested` event that waits for an answer. */
export type NoticeBody =
  | {
      type: 'memory.judged';
      id: string;
      request?: string;
      text: string;
      hypothesis: string;
      verdict: Verdict;
      reason: string;
      proof?: Proof;
      counterEvidence?: Citation;
      /** Outside evidence contradicted the statement itself, and not only something that it derives from. */
      outside: boolean;
      /** Stored ids of all that it derives from, whether or not each is a memory, and their `statementId`s. */
      derivedFrom: string[];
      /** Of the event behind this verdict. Notices of format 1 have none. */
      sender?: Sender;
    }
  | { type: 'source.contradicted'; id: string; counterEvidence: Citation; sender: Sender }
  | { type: 'memory.refused'; id: string; request: string; reason: string }
  | { type: 'memory.recalled'; id: string }
  /** `outside`: it rests on more than the agent's word. */
  | {
      type: 'recall.contradicted';
      id: string;
      text: string;
      counterEvidence: Citation;
      outside: boolean;
    };

/** What a session tells the memory service. `logMs` and `seq` order those of one session, also when it is folded again. */
export type Notice = NoticeBody &
  Speaker & { tenant: string; session: string; logMs: number; seq: number };

/** One for each session and normalised statement, so that asking again adds nothing to the review queue. */
export const storedId = (
  { tenant, id }: Pick<Session, 'tenant' | 'id'>,
  statement: string,
): string => `mem_${hash('sha256', JSON.stringify([tenant, id, statement])).slice(0, 24)}`;

/** Stands for a normalised statement in any session of the tenant. No session has the empty id. */
export const statementId = (tenant: string, statement: string): string =>
  storedId({ tenant, id: '' }, statement);

export const isStoredId = (id: string): boolean => id.length === 28 && id.startsWith('mem_');
