/** The limits of reading calls and their errors, each with its reason. A unit ends the name. */
export const limits = {
  /** Output that is searched for errors: half from its start and half from its end. */
  scannedChars: 16 * 1024,
  /** Lines of one output that are compared with the known wordings of errors. */
  errorLines: 16,
  /** How much of each such line is compared. Error messages are shorter, and minified code is not. */
  errorLineChars: 400,
  /** An error of no known wording is read only up to this length. A longer output is a report, with many subjects. */
  shortErrorChars: 1600,
  /** How far from the word that calls it missing a name may stand. A long path fits. */
  nameReachChars: 120,
  /** An output of so few lines is one error and its exit code, and nothing else. */
  bareErrorLines: 2,
  /** The name of an inferred premise, which with its kind has to fit an id. */
  premiseChars: 200,
  /** The part of a sentence that is read for a diagnosis. A cause is introduced near the start. */
  diagnosisChars: 400,
  /** Less than this after "the problem is" names no cause: two short words, or three Chinese characters. */
  causeBytes: 8,
  /** The sentences of a user's message in which "still broken" is looked for. Later ones are often a pasted log. */
  complaintSentences: 3,
  /** An output of fewer lines was not cut short by `head`, which keeps ten unless told otherwise. */
  uncutLines: 10,
  /** The commands of one line that are remembered as its checks. */
  checkRuns: 4,
} as const;
