/** The limits of reading words, each with its reason. A unit ends the name. */
export const limits = {
  /** Agents announce and report at the start and the end of a message, so only the lines within this much of either are read. */
  messageEndChars: 1000,
  /** The same for a message of very long lines: half of this from each end. */
  messageChars: 32 * 1024,
  /** A longer run of words is data, not a sentence. It bounds what the grammar costs for each word. */
  sentenceWords: 120,
  /** A keep-alive, or a user asking how it is going, is a line or two. */
  shortMessageChars: 160,
} as const;
