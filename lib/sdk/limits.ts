/** The limits of the SDK and the hooks, each with its reason. A unit ends the name. */
export const limits = {
  /** Texts in one call of the gate or of a look-up: a long memory file. */
  judgedTexts: 1000,
  /** What the SDK holds while it cannot send: minutes of a busy agent, and little beside that agent's own memory. */
  bufferedEvents: 10_000,
  bufferedChars: 16 * 1024 * 1024,
  /** Values that the SDK reads of one call's arguments or result. More would not fit an event's text. */
  toolValues: 50_000,
  /** Sessions for which the SDK remembers that it lost events. Further losses are only counted. */
  lossySessions: 10_000,
  /** One send. At three bytes a character, with one largest event on top, it fits a request. */
  sendEvents: 500,
  sendChars: 1024 * 1024,
  /** How long an event waits for others to share its send. */
  lingerMs: 50,
  /** The longest pause between two attempts to send. */
  resendPauseMs: 10_000,
  /** For an answer from the gateway, which itself gives up on the log after 8 seconds. */
  answerMs: 10_000,
  /** For what an agent or its user waits on without having asked: a hook's send, advice, the last send before exit. */
  briefWaitMs: 1500,
  /** Between two looks for an event in its session's timeline. */
  timelinePollMs: 40,
  /** How far from a timeline's end the event that preceded a request for advice is looked for. */
  adviceLookbackEvents: 20,
  /** Incidents in one piece of advice, and refused texts in one denial. Claude Code cuts a hook's reply at 10,000 characters. */
  adviceIncidents: 5,
  deniedTexts: 8,
  /** Texts in one request to the gate, so that the longest ones fit its body. */
  gateRequestTexts: 30,
  /** For all the verdicts on one write, which has to end before a runtime gives up on the hook and lets the write through. */
  gateMs: 20_000,
  /** For a hook call that judges no write. It waits a few seconds at most, so this is only for a machine under load, where a hook that is killed would lose its events. */
  hookMs: 30_000,
  /** The most that Codex grants a hook when a session ends or a turn is interrupted. */
  codexPartingMs: 3000,
  /** Hook calls kept on disk while the gateway is away: hours of work, at about two a tool call. */
  spooledCalls: 5000,
  /** After a send that timed out, hooks only spool for this long, so that a dead gateway does not slow every call. */
  hookPauseMs: 15_000,
  /** What a hook left on disk is removed after this long. */
  hookStateMs: 7 * 24 * 60 * 60_000,
  /** Sessions that the OpenClaw plugin follows at a time. One that it forgets is picked up again at its next run. */
  pluginSessions: 1000,
  /** Prompts of one session that the plugin can know again: more than queue up behind a run. */
  pluginPromptKeys: 32,
  /** Failures that the SDK remembers having warned of, so that an outage is one line and not thousands. */
  recentWarnings: 16,
  /** Lines in a list that an MCP tool gives, all of which take room in the agent's context. */
  toolListItems: 50,
  /** Signal ids that a subscriber remembers. A repeat follows its original within a batch or two. */
  rememberedSignals: 100_000,
} as const;
