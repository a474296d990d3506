/** The limits of the claim rules, each with its reason. A unit ends the name. */
export const limits = {
  /** The part of an output that a claim is checked against. Summaries and errors come last. */
  shownChars: 600,
  /** Names of edited files remembered. Past this, any file may have been written. */
  editedFiles: 8,
  /** Blank outputs in a row after which a terminal is taken to be dead. Writes print nothing, so a dozen are usual. */
  blankOutputs: 20,
} as const;
