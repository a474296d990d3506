/** The limits of the archive, each with its reason. A unit ends the name. */
export const limits = {
  /** One object is a few megabytes at most, and a reader may be waiting for it. */
  requestMs: 20_000,
} as const;
