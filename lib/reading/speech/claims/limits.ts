/** The limits of reading claims, each with its reason. A unit ends the name. */
export const limits = {
  /** Agents report at the start and the end of a message, so only lines this near to either are read. */
  endChars: 2000,
  /** The part of a line that is read. It bounds what the patterns cost. */
  lineChars: 1200,
  /** An answer in JSON is read field by field up to this size and depth, and past them as text. */
  answerChars: 64 * 1024,
  answerDepth: 4,
  /** An agent leads with what it did. Later sentences explain, and often tell of other things. */
  leadSentences: 3,
  leadLines: 2,
  /** It ends with what is left over. */
  closingSentences: 2,
  /** How far a denial reaches, as in "no new correctness issues". */
  denialChars: 40,
  /** Verdicts read in one sentence. Each has the words before it searched again. */
  verdicts: 8,
  /** Words between a subject and its verdict, as in "the tests for the parser all pass". */
  gapWords: 5,
  /** A longer message from a user holds pasted text, in which an order is not the user's own. */
  typedChars: 600,
  /** Claims kept from one message. A summary has about ten. */
  claims: 32,
} as const;
