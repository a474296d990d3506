/** The limits of the claim rules, each with its reason. A unit ends the name. */
export const limits = {
  /** The part of a failing output that is kept as evidence: half from its start, half from its end. */
  shownChars: 400,
  /** Names of edited files remembered. Past this, any file may have been written. */
  editedFiles: 24,
  /** Hashes and ids, test counts and program names remembered, newest last. Claims are about recent ones. */
  references: 80,
  counts: 48,
  programs: 48,
  /** The programs of a failed line that are kept, from its end. */
  errorPrograms: 6,
  /** Subagents that only read and are open at once. The end of one more may have done anything. */
  explorers: 8,
  /** Blank outputs in a row after which a terminal is taken to be dead. Writes print nothing, so a dozen are usual. */
  blankOutputs: 20,
  /** A blank from a command that always prints, such as `pwd`, counts as this many. */
  printingBlanks: 5,
  /** Messages whose claims wait for a late action. One more settles them all. */
  waitingClaims: 16,
} as const;
