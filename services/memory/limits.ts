/** The limits of the memory service, each with its reason. A unit ends the name. */
export const limits = {
  /** How long a request waits for its verdict. Callers wait longer, so they hear why it was not admitted. */
  verdictMs: 5000,
  /** Words of a query that count, and the newest memories under its rarest words that are compared with it. */
  searchWords: 32,
  searchedMemories: 2000,
  /** Denied texts of one request that get an offer, and the nearest candidates that are tried for each. */
  offeredTexts: 30,
  offerCandidates: 5,
  /** Rows that one record may change or tell. The rest wait their turn on the log, behind other tenants' records. */
  sweptRows: 250,
  /** The worker commits once it has read and written this much, even in the middle of a batch. */
  commitChars: 4 * 1024 * 1024,
  /** Evidence up to this length is copied to each memory and session that it reaches. Longer evidence is kept once. */
  copiedChars: 1000,
  /** What one stored memory derives from, over all its requests: twice what a single request can name. */
  sourceIds: 4000,
  /** What an upgrade keeps of that list, which had no limit in format 1. So many still fit a 1 MB record. */
  upgradedSourceIds: 25_000,
  /** Objections that a person has overruled, remembered so that they do not count again. */
  overruledObjections: 20,
  /** Evidence quoted in a verdict's reason. */
  quotedChars: 160,
  /** Other texts of its write that a review item shows. The rest come up once these are decided. */
  shownOfWrite: 50,
  /** Sessions and memories past which a blast radius is cut short. A retraction still reaches them all. */
  radiusItems: 1000,
} as const;
