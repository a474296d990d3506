/** The limits of the memory service, each with its reason. A unit ends the name. */
export const limits = {
  /** How long a request waits for its verdict. Callers wait longer, so they hear why it was not admitted. */
  verdictMs: 5000,
  /** Words of a query that count, and the newest memories under its rarest words that are compared with it. */
  searchWords: 32,
  searchedMemories: 2000,
  /** Sessions that hear of a retraction in one commit. The rest follow in later ones. */
  toldSessions: 100,
  /** Sessions and memories past which a blast radius is cut short. A retraction still reaches them all. */
  radiusItems: 1000,
} as const;
