/** The limits of the console, each with its reason. A unit ends the name. */
export const limits = {
  /** How often an open page asks for news. */
  consoleRefreshMs: 3000,
  /** Events of one session that the page holds at once, about 20 MB of text. A longer session is shown in parts. */
  consoleEvents: 10_000,
  /** A pause that the timeline marks: the shortest silence that a default rule minds. */
  shownGapMs: 5 * 60_000,
  /** Calls or uses that an incident's card lists. The timeline has the rest. */
  trailSteps: 50,
  /** Episodes come from a session's first events only, since a draw and an evaluation fold them all again. */
  labelledEvents: 5000,
  /** Earlier events that a labeller is shown before an episode. */
  contextEvents: 1000,
  /** Sessions that one draw reads, of those with incidents and again of those without, and how many it tries to find them. */
  drawnSessions: 40,
  triedSessions: 2000,
  /** A page that has waited this long for news says that it may be out of date. */
  stalledMs: 5000,
  /** A request that has had no answer for this long is given up, and a live page asks again. */
  answerMs: 30_000,
  /** The longest pause between two refreshes, however slow the answers are. */
  slowestRefreshMs: 10_000,
  /** How long a list holds its rows still after the pointer last moved over it. */
  steadyMs: 2000,
  /** Lists that are kept for the Back button. */
  rememberedLists: 8,
  /** Requests that one page of a list may take when a filter is rare, and the items that one may ask for. */
  requestsPerPage: 10,
  itemsPerRequest: 500,
  /** How long a dismissal waits to see itself in the report, and the pause between two looks. */
  reviewMs: 5000,
  reviewPollMs: 150,
  /** Incidents that the fleet's tiles and trends count on each refresh. Past this they show "at least". */
  countedIncidents: 50_000,
  rankedAgents: 8,
} as const;
