/** The limits of one session, each with its reason. A unit ends the name. */
export const limits = {
  /** Each event leaves 8 bytes in the hot state, which is what recognises a repeat. */
  sessionEvents: 1_000_000,
  /** Counted for each kind, so that a flood of one kind cannot hide another. */
  sessionIncidents: 2000,
  /** Reasons kept from people who dismiss an incident that is dismissed already. The timeline has all. */
  dismissals: 10,
  /** Refusals listed in a report. Later ones are counted, and shown in the timeline. */
  sessionRefusals: 1000,
  /** Hypotheses that one action can rest on through derivation, which also bounds the depth. */
  ancestors: 1000,
  /** Calls that never report a result are forgotten, oldest first. */
  runningActions: 256,
  /** Actions kept to match an agent's report with a witness's, when one overtakes the other. */
  crossedReports: 8,
  /** A rules file travels as one record to every partition. */
  rulesChars: 200_000,
  /** Evidence in the vault. Longer text keeps its start and its end. */
  evidenceChars: 64 * 1024,
  /** Tool output and messages in the timeline, from where a later event can cite them. */
  citableChars: 8 * 1024,
  /** Tool input in the timeline. A reader looks for a command by any part of it, and some write whole files. */
  inputChars: 32 * 1024,
  /** A result that has overtaken its call, and waits for it in the hot state. */
  earlyResultChars: 2 * 1024,
  /** A phrase in the rules file. Its length bounds how far the matcher looks ahead from each word. */
  phraseChars: 60,
  /** Promises followed at once. Each finished action is tried against all of them. */
  owedPromises: 16,
  /** With this many fruitless calls among its latest, an agent that announces another try is struggling in plain sight. */
  fruitlessCalls: 3,
  recentCalls: 8,
  /** Sorts of finished action remembered: by effect, topic and outcome. A session with many tools has a few dozen. */
  deedSorts: 128,
  /** How long a claim waits for the report of its action, and a reopened turn for more late events. */
  lateEventMs: 60_000,
} as const;
