import type { Citation } from '../../../../lib/core/citation.ts';

/** Memories as the memory service's routes give them. */
export interface Brief {
  id: string;
  text: string;
  verdict: string;
  session: string;
  agent: string;
}

export interface Objection {
  session?: string;
  evidence: Citation;
}

export interface Memory extends Brief {
  tenant: string;
  reason: string;
  version: number;
  hypothesis: string;
  requestedAt?: string;
  said?: { user?: string; agent: string };
  verifier?: string;
  admittedAt?: string;
  evidence?: Citation;
  objection?: Objection;
  /** A contradiction that waits for a person. */
  doubt?: Objection;
  /** What stood against it when a person admitted it. */
  overruled?: Objection;
}

/** A memory, with what else its review item stands for. */
export interface Item extends Memory {
  /** Other sessions that wait for the same text. */
  twins: number;
  sameWrite: Pick<Memory, 'id' | 'text' | 'version'>[];
}

export interface Verdict {
  id: string;
  version: number;
  verdict: string;
  change: string;
  reason: string;
  by?: string;
  at?: string;
}

export interface Detail extends Item {
  derivedFrom: Brief[];
  history: Verdict[];
  blastRadius: {
    sessions: { session: string; agent: string; memory: string; at?: string }[];
    memories: Brief[];
    truncated: boolean;
  };
}

/** A deletion erases the reasons, which may quote the text, and leaves who decided what. */
export function reasonOf({ reason, change, verdict, by }: Verdict): string {
  if (reason) return reason;
  if (['approved', 'rejected', 'restored'].includes(change)) return `${by} ${change} it.`;
  return by && verdict === 'admitted' && change !== 'doubted'
    ? `Admitted on the word of ${by}.`
    : 'The reason was erased.';
}

export const memoryPath = (id: string, rest = '') =>
  `/v1/memories/${encodeURIComponent(id)}${rest}`;
