/** The limits of those who look into the trace stage, each with its reason. A unit ends the name. */
export const limits = {
  /** How often a replica notes that a sender is still sending spans. */
  senderNoteMs: 60_000,
  /** The gate looks for traces only in a tenant that has sent some this recently, so that others never wait. */
  tracingTenantMs: 7 * 24 * 60 * 60_000,
  /** OpenTelemetry's exporters send every 5 seconds by default, and the SDK waits 10 for the gate. */
  exporterWaitMs: 6000,
  stagePollMs: 100,
} as const;
