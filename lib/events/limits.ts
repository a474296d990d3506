/** The limits of one event, each with its reason. A unit ends the name. */
export const limits = {
  /** Ids and names become keys and labels. UUIDs, tool-call ids and session keys are far shorter. */
  idChars: 256,
  /** The longest tool output seen in real runs is 218 kB, and an event has to fit a 1 MB Kafka record. */
  textChars: 256 * 1024,
  /** A statement or a memory is a few sentences, and is kept in the hot state. */
  statementChars: 4096,
  /** Hypotheses named by one `dependsOn`, `derivedFrom` or `basis`, and twins that one contradiction reaches at once. */
  references: 100,
  /** A count or a duration. Thirty years in milliseconds, and well inside what Avro's reader takes. */
  wholeNumber: 1e12,
  /** Text quoted in a signal or a report, which has to fit a chat message. */
  excerptChars: 300,
} as const;
