/** The limits of the silence rules, each with its reason. A unit ends the name. */
export const limits = {
  /** Tasks that never finish are forgotten, oldest first. */
  openTasks: 64,
  /** Of a user's message, in a summary. A longer one is not taken to ask for progress. */
  quotedChars: 160,
  /** A possible wait that is shorter leaves the count of a silence running, or every call would restart it. */
  briefWaitMs: 60_000,
} as const;
