/** The limits of the alerter, each with its reason. A unit ends the name. */
export const limits = {
  /** Room for a few thousand routes. */
  routesChars: 500_000,
  /** How soon the delivering replica notices what any replica has queued. */
  queuePollMs: 250,
  /** Waiting alerts that one sink holds in memory, and so the most that one digest can count. The rest stay in the Store. */
  loadedAlerts: 24_000,
  /** An open incident with no signal for this long is let go, so that one whose end was lost does not fire for ever. */
  openAlertMs: 30 * 24 * 3_600_000,
  /** Alerts in one request to Alertmanager: about half a megabyte. */
  alertsPerPost: 256,
  /** The low end of what Standard Webhooks advises. */
  sinkTimeoutMs: 15_000,
  /** The longest pause before a failing sink is tried again. */
  sinkPauseMs: 60_000,
  /** The longest pause that a sink can ask for. */
  retryAfterMs: 3_600_000,
  /** One line of a message. Escaping can make five characters of one, and the line still fits a Slack section. */
  alertLineChars: 600,
  /** Pieces of evidence in a message, and kinds or agents named in a digest. The console has the rest. */
  alertEvidence: 3,
  digestNames: 5,
  /** While more keep arriving, a chat's message waits at most this many times `gatherSeconds`. */
  gatherRounds: 6,
  /** A burst goes on while each such window brings a burst's worth of incidents. */
  burstWindowMs: 60_000,
  /** Between two digests of one burst. An outage's silences come due over the 30 minutes of the longest default deadline. */
  burstHoldMs: 30 * 60_000,
  /** Slack and Telegram take about one message a second, and a Telegram group 20 a minute. */
  chatSpacingMs: 1000,
  telegramGroupSpacingMs: 3000,
  /** Their own limits on text. */
  slackSectionChars: 3000,
  telegramChars: 4096,
} as const;
