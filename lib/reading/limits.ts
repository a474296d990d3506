/** The limits of reading calls and their errors, each with its reason. A unit ends the name. */
export const limits = {
  /** Output that is searched for errors: half from its start and half from its end. */
  scannedChars: 16 * 1024,
  /** Lines of one output that are compared with the known wordings of errors. */
  errorLines: 16,
  /** How much of each such line is compared. Error messages are shorter, and minified code is not. */
  errorLineChars: 400,
  /** The name of an inferred premise, which with its kind has to fit an id. */
  premiseChars: 200,
  /** Tool names whose class a process remembers. */
  toolNames: 10_000,
} as const;
