/** The limits of the Log, the Store and their consumers, each with its reason. A unit ends the name. */
export const limits = {
  /** Kafka's default `max.message.bytes`, so no topic needs it raised. */
  kafkaBatchBytes: 1_048_588,
  /** Key, value and headers of one record, or of all in one batch. It leaves room for the batch's own header. */
  recordBytes: 1_048_000,
  /** What a process lets wait for the log before it turns senders away. A healthy log takes this in about a second. */
  waitingBytes: 32 * 1024 * 1024,
  /** Records handed to a consumer at once: enough to spread the cost of a commit, few enough to keep it short. */
  batchRecords: 2000,
  /** Fetched from one partition at once, which bounds a consumer's memory. */
  fetchBytes: 1024 * 1024,
  /** A partition that has this much waiting for its next batch is left out of fetches. */
  backlogBytes: 512 * 1024,
  /** How long such a fetch waits for the other partitions, so that the busy one is soon asked again. */
  busyFetchMs: 10,
  /** Fetched from all the partitions of one broker at once. */
  answerBytes: 10 * 1024 * 1024,
  /** What is taken from one partition's fetch once it is decompressed. The rest is fetched again. */
  fetchRecords: 20_000,
  fetchInflatedBytes: 4 * 1024 * 1024,
  /** One Kafka batch, decompressed. Producers fill a batch to 1 MB or less, and text shrinks about ten times. */
  inflatedBytes: 32 * 1024 * 1024,
  /** Headers read from one record. Debtwatch uses two, and tracing adds a few. */
  recordHeaders: 100,
  /** A dead letter's reason, which may quote the record, and its signature, of which a real one has 60 characters. */
  reasonChars: 300,
  signatureChars: 256,
  /** How long a fetch waits for records, and so how late a timer can be on an idle partition. */
  idleMs: 250,
  /** How long to wait for a tick before appending another. */
  tickRetryMs: 1000,
  /** Between attempts to reach a server that is down. */
  retryPauseMs: 1000,
  /** The longest pause before a partition that keeps failing is claimed again. */
  reclaimPauseMs: 5000,
  /** A server that takes longer counts as down. Senders get their 503 before their own timeouts end. */
  serverTimeoutMs: 8000,
  /** A readiness probe gives up after a few seconds, and should hear "no" before that. */
  pingMs: 2000,
  /** A process opens several connections at once, and they share one run of the command that gives a bearer token. */
  tokenReuseMs: 5000,
  /** Batches in one produce request, which keeps it well under the 100 MB that a broker accepts. */
  requestPartitions: 32,
  /** How soon a change in a topic's partition count is noticed. */
  metadataMs: 5000,
  /** A member learns of a rebalance from its next heartbeat, and the whole group waits for that. */
  heartbeatMs: 500,
  /** How long a group waits for a member to finish its batch and join again. */
  rebalanceMs: 60_000,
  /** Replicas that start together race to register a schema, and a registry may fail the losers. */
  registerAttempts: 6,
  /** How soon the embedded log notices what another process has appended. */
  pollMs: 50,
  /** A frozen process loses its place in an embedded consumer group after this long. A dead one loses it at once. */
  leaseMs: 15_000,
  /** Between two runs of the embedded log's retention. */
  sweepMs: 5 * 60_000,
  /** A replaced record stays in the directory for this long, so that a running service sees every change. */
  compactionLagMs: 3_600_000,
  /** How often a consumer looks at the log's end and its partition count. */
  lagCheckMs: 2000,
  /** Idle calls between two looks at whether the Store still has a partition's last commit: about two seconds. */
  idlesPerCheck: 8,
  /** The most that Kafka keeps of the traces topic, all of which is read again when the Store is lost. */
  traceRetentionMs: 24 * 60 * 60_000,
} as const;
