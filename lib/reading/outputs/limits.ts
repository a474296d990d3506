/** The limits of reading a tool's output, each with its reason. A unit ends the name. */
export const limits = {
  /** Output that is searched for receipts: half from its start and half from its end. */
  scannedChars: 16 * 1024,
  /** The same for a script or a user's message, where a tally is the exception and comes last. */
  glancedChars: 3000,
  /** The start of an output, where it says what it is about. */
  headChars: 2000,
  /** The end of an output, where a program says why it stopped. */
  endChars: 600,
  /** A line of output as a finding shows it. */
  lineChars: 240,
  /** The paths and names that are kept of a test run's command. */
  operands: 6,
  /** Failures of one run that are kept to compare it with the next. */
  failures: 8,
  /** Hashes, numbers and ids read from one text, and how much of it is searched for them. */
  references: 32,
  referenceChars: 4096,
  /** A tool's JSON answer is parsed up to this size. An error is far shorter. */
  answerChars: 16 * 1024,
  /** Files named by one editing call. A patch of more is taken to have written any file. */
  editedFiles: 32,
} as const;
