/** The limits of the console, each with its reason. A unit ends the name. */
export const limits = {
  /** How often an open page asks for news. */
  consoleRefreshMs: 3000,
  /** Events of one session that the page holds at once, about 20 MB of text. A longer session is shown in parts. */
  consoleEvents: 10_000,
  /** A pause that the timeline marks: the shortest silence that a default rule minds. */
  shownGapMs: 5 * 60_000,
  /** Episodes come from a session's first events only, since a draw and an evaluation fold them all again. */
  labelledEvents: 5000,
  /** Earlier events that a labeller is shown before an episode. */
  contextEvents: 1000,
  /** Sessions that one draw reads, of those with incidents and again of those without, and how many it tries to find them. */
  drawnSessions: 40,
  triedSessions: 2000,
} as const;
