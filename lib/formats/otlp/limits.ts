/** The limits of the readers of telemetry, each with its reason. A unit ends the name. */
export const limits = {
  /** Objects and arrays in one request, which is what parsing it costs in memory. */
  bodyContainers: 300_000,
  /** A collector's default batch has 8,192 spans, and each of their attributes is two objects. */
  requestSpans: 50_000,
  traceContainers: 1_000_000,
  /** What is kept of one span has to fit a record of the log. */
  spanBytes: 900_000,
  /** Calls read from one reply of a model. */
  spanCalls: 100,
  /** Levels of a structured answer that are searched for sentences. */
  answerDepth: 4,
  /** The start of a reply by which it is found again in a graph's conversation. No text is shortened below it. */
  markChars: 24,
  /** Conversations of one trace that are compared with each other to find the user's. */
  comparedThreads: 8,
  /** A prompt that repeats this much of a model's reply was put together by a program. A shorter reply may recur by chance. */
  quotedReplyChars: 20,
  /** A gap this short before a run's first step, or after its last, has no room for a step that was lost. */
  noStepMs: 750,
  /** A tool that seems to end this soon after the next model call began is taken to have ended first. */
  spanSkewMs: 1000,
} as const;
