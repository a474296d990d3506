/** The limits of stored state and of requests for it, each with its reason. A unit ends the name. */
export const limits = {
  /** One request, after any decompression. */
  bodyBytes: 8 * 1024 * 1024,
  /** How far ahead of its rate a tenant may send. */
  burstMs: 1000,
  /** To send a whole request, so that stalled senders cannot use up the connections. */
  requestMs: 60_000,
  /** How stale a replica's view of tokens and signing keys can be. */
  credentialCacheMs: 1000,
  /** A signing key stays good this long after its retirement, so that every replica has heard of it by then. */
  keyGraceMs: 30_000,
  pageItems: 500,
  /** Index entries that one request looks through for matches, before it hands back a cursor. */
  scannedItems: 200_000,
  /** How soon what a token has sent shows in `debtwatch sources`. */
  sourceSaveMs: 1000,
  /** Sorts of input counted for one token, and the length of each name. There are 23 event types. */
  sourceNames: 40,
  sourceNameChars: 160,
  /** A token that has sent for this long without showing something is taken to have stopped showing it. */
  sourceAbilityMs: 24 * 3_600_000,
} as const;
