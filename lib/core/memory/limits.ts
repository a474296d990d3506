/** The limits of a session's memories, each with its reason. A unit ends the name. */
export const limits = {
  /** Requests of one session, and so the most notices that one event can cause. */
  sessionMemories: 2000,
  /** The hypotheses that a session's memories derive from, added up. It bounds what one piece of evidence costs. */
  memorySources: 20_000,
  /** Times that a rejected memory goes back to held without a new request. Each time is a notice. */
  reprieves: 2,
  /** The user's latest messages, whose sentences can become memories. They are kept in the hot state. */
  saidMessages: 500,
  saidChars: 64 * 1024,
  /** The part of one message that is kept, so that a pasted file does not push out all the others. */
  messageChars: 32 * 1024,
  /** Evidence quoted in a verdict's reason, which an agent reads. */
  quotedChars: 160,
} as const;
