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
  /** Only the last few in a message count: what it announces early on, it goes on to do or to replace. */
  announcements: 4,
  /** More words than this after "let me check" are what the check found. */
  findingWords: 30,
  /** More than this after "let me shorten it" are the shortened text. */
  rewordingWords: 5,
  /** More than this after "hold on" make it an objection, and no request for time. */
  objectionWords: 12,
} as const;
