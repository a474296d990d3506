/** The limits of stored sessions, each with its reason. A unit ends the name. */
export const limits = {
  /** A session's rows are packed each time that it has grown by this much. */
  packEveryEvents: 64,
  /** Packing costs in proportion to the session, so it stops at this size. Few sessions reach it. */
  packedEvents: 1024,
  packedRows: 1000,
  /** Entries that one commit adds to a timeline are compressed at once above this. Shorter ones would gain little. */
  plainTailChars: 6000,
  /** Archived objects that a replica keeps expanded, since an open page asks for the same ones again. */
  cachedArchiveChars: 32 * 1024 * 1024,
  /** Archived sessions that are read for one piece of evidence. Its content is the same in all. */
  archivedCopies: 20,
  /** Sessions that a gateway indexes for search, at about 300 bytes each. Past this it searches ids one by one. */
  searchedSessions: 1_000_000,
  /** Index entries that search reads at once. */
  searchPageItems: 5000,
  /** Between two updates of the search index when nobody searches, so that a search finds little left to read. */
  searchRefreshMs: 10_000,
  /** How long a list waits for an archived incident before it goes on without it. */
  listedArchiveMs: 2000,
} as const;
