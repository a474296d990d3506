/** The limits of recovery, each with its reason. A unit ends the name. */
export const limits = {
  /** Sessions held in memory while they move to another shard. */
  movedSessions: 50,
} as const;
