/** The limits of the readers of transcripts, each with its reason. A unit ends the name. */
export const limits = {
  /** A JSON document, or one line of JSON Lines, is parsed whole at several times its size. Real ones stay under 10 MB. */
  jsonBytes: 128 * 1024 * 1024,
  /** Real records nest about 10 deep, and writing JSON recurses. */
  jsonDepth: 200,
  /** A longer script stays one opaque call. A model writes at most about 100,000 characters at once. */
  scriptChars: 512 * 1024,
  /** So does a script with more calls, since each becomes an action. Real ones make up to 30. */
  scriptCalls: 100,
  /** Fields read from the argument of a call in a script. Real tools take up to 10. */
  scriptArguments: 32,
  /** Bad lines named for one file. Later ones are counted. */
  fileProblems: 20,
  /** Lines typed ahead into a busy terminal, which each later screen is searched for. */
  typedAhead: 100,
  /** Subagents, processes and scripts of one session whose result is awaited. Real sessions have up to 30. */
  awaitedTasks: 256,
  /** Messages typed while Claude Code is busy, and prompts that it has scheduled. There are a few of each. */
  queuedPrompts: 100,
  /** Codex copies a parent's history into a fork within this long. A thousand records take 15 ms. */
  forkCopyMs: 2000,
  /** Bytes compared at each end of what was read from a followed file. That spans several records and their ids. */
  markBytes: 32 * 1024,
  /** A followed file's last error cuts the turn after this much quiet. Runtimes retry within about half a minute. */
  retryQuietMs: 45_000,
  /** A reply with no stop reason ends the turn after this much quiet. Writing one large call can take minutes. */
  replyQuietMs: 5 * 60_000,
  /** What a follower finds, and did not see arrive, is history past this age: twice the default wait for an answer. */
  recentMs: 60 * 60_000,
} as const;
