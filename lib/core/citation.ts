import type { Source } from '../events/events.ts';

/** An output, a record or a user's message that something may cite. */
export interface Citable {
  /** The id of its event. */
  evidence: string;
  seq: number;
  at?: string;
  source: Source;
  by?: string;
  content: string;
}

/** What the vault keeps, under the SHA-256 of `content`. */
export type Evidence = Citable & { hash: string };
export type Citation = Omit<Evidence, 'content'> & { excerpt: string };
