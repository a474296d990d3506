/** The limits of episodes, each with its reason. A unit ends the name. */
export const limits = {
  /** A longer turn is cut into episodes of about this many events, which someone can read in a few minutes. */
  episodeEvents: 60,
  /** A turn that is still open can be labelled after this much quiet: the longest default wait of a silence rule. */
  episodeQuietMs: 30 * 60_000,
} as const;
