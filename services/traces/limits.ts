/** The limits of the trace stage, each with its reason. A unit ends the name. */
export const limits = {
  /** One export, after any decompression. Each model span repeats the history, so a batch of 512 can pass 8 MiB. */
  traceBodyBytes: 32 * 1024 * 1024,
  /** A trace is loaded whole. One that stages more, about 5,000 steps, is published in parts. */
  traceBytes: 16 * 1024 * 1024,
  /** A published trace is kept this long for stragglers, which is how long a collector retries by default. */
  lateSpanMs: 5 * 60_000,
  /** Sessions under which one trace is listed. A deletion reaches any further one when the trace is published. */
  traceSessions: 100,
  /** A deletion is remembered for this many idle times: one until a rootless trace is published, and one for its root to come. */
  deletionIdles: 2,
  /** A connection that has not said by then whether it speaks HTTP/1 or gRPC is closed. */
  firstBytesMs: 60_000,
  /** Exports that one gRPC connection may have under way, since each can hold a whole body. */
  grpcCalls: 16,
  /** Traces that are put in order and published at once. */
  wakeTraces: 1000,
} as const;
