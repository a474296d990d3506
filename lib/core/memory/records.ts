import type { Citation } from '../citation.ts';
import { type Session, Table } from '../session.ts';
import { type Proof, storedId, type Verdict } from './notices.ts';

/** One request for a memory, as its session sees it. */
export interface Memory {
  id: string;
  seq: number;
  /** As requested, and once admitted as verified. */
  text: string;
  /** The normalised statement that the verdict follows. */
  statement: string;
  hypothesis: string;
  derivedFrom: string[];
  verdict: Verdict;
  reason: string;
  /** Set once it has been admitted. */
  proof?: Proof;
  /** The latest contradiction, of the statement or of a source, that it has been judged against. */
  against?: { seq: number; evidence: Citation };
  /** Times that it went from rejected back to held. */
  reprieves?: number;
  forGood?: true;
}

export const memories = new Table<Memory>('memory');

export const memoriesOf = (session: Session) =>
  memories
    .all(session)
    .sort((a, b) => a.seq - b.seq)
    .map(({ id, verdict, reason, text, hypothesis, statement, proof }) => ({
      id,
      stored: storedId(session, statement),
      verdict,
      reason,
      text,
      hypothesis,
      said: proof?.said && true,
    }));
