/** The limits of the commands, each with its reason. A unit ends the name. */
export const limits = {
  /** Between two looks at followed files. Polling also works on network and container mounts, where file events do not. */
  followPollMs: 1000,
  /** A replay outlasts a restart of the gateway. A follower waits for as long as it takes. */
  replayRetryMs: 2 * 60_000,
  replayPauseMs: 15_000,
  /** Dead letters held in memory while they are sent again. Each can be 1 MB. */
  resentLetters: 200,
} as const;
