/** The limits of calls that await a result, each with its reason. A unit ends the name. */
export const limits = {
  /** A call is overdue after this many events, which is more than a batch of parallel calls takes. */
  overdueEvents: 40,
  /** What is kept of an overdue call's input. Its program, path and redirections are at the two ends. */
  overdueInputChars: 200,
} as const;
