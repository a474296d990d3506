import type { Citation } from '../../../../lib/core/evidence.ts';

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
}

export interface Verdict {
  id: string;
  version: number;
  verdict: string;
  reason: string;
  by?: string;
  at?: string;
}

export interface Detail extends Memory {
  derivedFrom: Brief[];
  history: Verdict[];
  blastRadius: {
    sessions: { session: string; agent: string; memory: string; at?: string }[];
    memories: Brief[];
    truncated: boolean;
  };
}
