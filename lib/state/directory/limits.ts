/** The limits of the directory, each with its reason. A unit ends the name. */
export const limits = {
  /** How often a service compares the Store's credentials with the log. It matches how long a token is cached. */
  mirrorMs: 1000,
  /** Replicas that copy at the same moment interrupt each other, and try again after a random pause that grows by this. */
  mirrorPauseMs: 200,
  mirrorAttempts: 20,
} as const;
