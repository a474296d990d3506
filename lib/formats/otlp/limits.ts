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
  /** A tool that seems to end this soon after the next model call began is taken to have ended first. */
  spanSkewMs: 1000,
} as const;
