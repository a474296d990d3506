/** The limits of a session's memories, each with its reason. A unit ends the name. */
export const limits = {
  /** Requests of one session. Each verdict is looked at again when evidence arrives. */
  sessionMemories: 2000,
  /** The hypotheses that they derive from, added up, which is what that look costs. Ten for each is a lot. */
  memorySources: 20_000,
  /** The user's latest messages, whose sentences can become memories. They are kept in the hot state. */
  saidMessages: 500,
  saidChars: 64 * 1024,
} as const;
