/** The limits of the projector, each with its reason. A unit ends the name. */
export const limits = {
  /** Estimated heap for the sessions that one thread keeps loaded, unless that is set. The rest are read from the Store when needed. */
  cachedSessionBytes: 72 * 1024 * 1024,
  /** A full cache takes in one of this many sessions that it did not hold, so a busy one is soon there. */
  cacheNewcomers: 8,
  /** The heap at which a full collection is due, and the least that it may grow between two once the cache has filled it. */
  heapBytes: 200 * 1024 * 1024,
  heapGrowthPercent: 25,
  /**
   * By default a replica has a thread for each two cores, since V8 collects garbage on a second one, and for each
   * gigabyte that it may use. Past a few, separate replicas are as good and fail apart.
   */
  coresPerThread: 2,
  bytesPerThread: 2 ** 30,
  defaultThreads: 4,
  /** How soon a replica's readiness follows that of its threads. */
  threadReportMs: 100,
  /**
   * Records that are folded before the event loop gets a turn: a few milliseconds. Without the pause, a replica
   * that is short of processor time misses heartbeats and replies, and folds the same backlog again and again.
   */
  unbrokenRecords: 100,
  /** Batches of over `unbrokenRecords` in hand at once: one loads its sessions, one is folded, one is committed. More only take memory. */
  longBatches: 3,
  /** One that takes longer is waiting for a server, and no longer counts, so that it holds up no other partition. */
  longBatchMs: 3000,
  /** Pages of timelines that are compressed before the event loop gets a turn, at about a millisecond each. */
  unbrokenPages: 50,
  /** Sessions whose timers fire in one commit. */
  wakeSessions: 1000,
  /** A signed command that reaches the log later than this is taken for a copy of an old one. */
  commandAgeMs: 10 * 60_000,
  /**
   * Signals, notices and writes at which a commit takes no more records or sessions. The rest of the batch
   * follows in further commits. A usual batch stays far below both.
   */
  commitOutputs: 2000,
  commitWrites: 20_000,
  /** Between two looks at the archive's queues when nothing has added to them, and before another try after a failure. */
  archivePollMs: 5000,
  /** Sessions of one partition that are on their way to or from the archive at once. */
  archiveJobs: 16,
  /** Far longer than any request to the archive can take. */
  discardAgainMs: 10 * 60_000,
  /** Parked records that are folded at once. Each can be 1 MB. */
  unparkedRecords: 100,
  /** Sessions of an earlier release that are brought up to date in one commit. */
  upgradedSessions: 200,
} as const;
