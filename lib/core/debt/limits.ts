/** The limits of hypotheses and premises, each with its reason. A unit ends the name. */
export const limits = {
  /** A session is loaded whole, so its tables are bounded. */
  sessionHypotheses: 10_000,
  /** Failed high-risk actions that a retry is compared with. */
  failedRiskyActions: 100,
  /** The latest actions and counter-evidence listed on a hypothesis. The timeline has them all. */
  listedActions: 200,
  listedEvidence: 20,
  /** Refuted premises that a session follows at once. Each is looked at for every result, and the stalest gives way. */
  openPremises: 24,
  /** Directories, interpreters or machines in which one premise is remembered to have failed. */
  premiseScopes: 12,
  /** An error of no known wording counts as repeated within this many events: about ten calls. */
  repeatEvents: 24,
  /** A failed check is the symptom of a diagnosis that comes within this many events: about twenty calls. */
  symptomEvents: 50,
  /** It outlasts a user's message only if it was among the last things that the agent did, as when the user says "fix it". */
  symptomEventsBeforeRequest: 6,
  /** A check that gave no verdict is matched with a poll for this many events: about a hundred calls. */
  pendingCheckEvents: 200,
  /** After a start, failed uses are polling for this many events: about twenty calls. */
  pollingEvents: 50,
  /** A pause this long counts as a sleep. A model's own reply seldom takes as long. */
  pollingPauseMs: 60_000,
} as const;
