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
  /** Only a message's last sentences announce work: what it announces early on, it goes on to do or to replace. */
  announcingSentences: 8,
  /** A promised report closes a message too, but advice and a sign-off may follow it. */
  reportSentences: 6,
  /** Nine in ten messages between two calls are shorter than this, and most that close a turn are longer. */
  noteWords: 90,
  /** A step that is given by a verb alone is no longer than this. */
  loneStepWords: 10,
  /** More words than this after "let me write it up" are the write-up. */
  draftWords: 60,
  /** More words than this after an attempt may explain why nothing more was done. */
  explanationWords: 15,
  /** More words than this after "let me check" are what the check found. */
  findingWords: 30,
  /** More than this after "let me shorten it" are the shortened text. */
  rewordingWords: 5,
  /** More than this after "hold on" make it an objection, and no request for time. */
  objectionWords: 12,
} as const;
