/** The limits of reading a tool's output, each with its reason. A unit ends the name. */
export const limits = {
  /** Output that is searched for errors: half from its start and half from its end. */
  scannedChars: 16 * 1024,
  /** Lines of one output that are compared with the error patterns, and how much of each. */
  errorLines: 16,
  /** The name of an inferred premise, which with its kind has to fit an id. */
  premiseChars: 200,
} as const;
