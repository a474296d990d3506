/** Every limit of the product, each with its reason. A unit ends the name. */
export const limits = {
  // Events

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

  // One session

  /** Each event leaves 8 bytes in the hot state, which is what recognises a repeat. */
  sessionEvents: 1_000_000,
  /** A session is loaded whole, so its tables are bounded. */
  sessionHypotheses: 10_000,
  /** Counted for each kind, so that a flood of one kind cannot hide another. */
  sessionIncidents: 2000,
  /** Refusals listed in a report. Later ones are counted, and shown in the timeline. */
  sessionRefusals: 1000,
  /** Hypotheses that one action can rest on through derivation, which also bounds the depth. */
  ancestors: 1000,
  /** Calls that never report a result are forgotten, oldest first. */
  runningActions: 256,
  /** Actions kept to match an agent's report with a witness's, when one overtakes the other. */
  crossedReports: 8,
  /** Failed high-risk actions that a retry is compared with. */
  failedRiskyActions: 100,
  /** The latest actions and counter-evidence listed on a hypothesis. The timeline has them all. */
  listedActions: 200,
  listedEvidence: 20,

  /** A rules file travels as one record to every partition. */
  rulesChars: 200_000,

  // Kept text

  /** The input of a running call, held until its result arrives. */
  inputChars: 16 * 1024,
  /** Evidence in the vault. Longer text keeps its start and its end. */
  evidenceChars: 64 * 1024,
  /** Tool output and user messages in the timeline, from where a later event can cite them. */
  citableChars: 8 * 1024,
  /** Agent messages and tool input in the timeline. */
  timelineChars: 2 * 1024,
  /** Text quoted in a signal or a report, which has to fit a chat message. */
  excerptChars: 300,

  // Readers

  /** A JSON document, or one line of JSON Lines, is parsed whole at several times its size. Real ones stay under 10 MB. */
  jsonBytes: 128 * 1024 * 1024,
  /** Real records nest about 10 deep, and writing JSON recurses. */
  jsonDepth: 200,
  /** Bad lines named for one file. Later ones are counted. */
  fileProblems: 20,
  /** Lines typed ahead into a busy terminal, which each later screen is searched for. */
  typedAhead: 100,
  /** Subagents of one session whose result is awaited, which each notice is searched for. */
  awaitedTasks: 256,
  /** A followed file's last error cuts the turn after this much quiet. Runtimes retry within about half a minute. */
  retryQuietMs: 45_000,
  /** A reply with no stop reason ends the turn after this much quiet. Writing one large call can take minutes. */
  replyQuietMs: 5 * 60_000,
  /** What a follower finds, and did not see arrive, is history past this age: twice the default wait for an answer. */
  recentMs: 60 * 60_000,
  /** Between two looks at followed files. Polling also works on network and container mounts, where file events do not. */
  followPollMs: 1000,
  /** A replay outlasts a restart of the gateway. A follower waits for as long as it takes. */
  replayRetryMs: 2 * 60_000,
  replayPauseMs: 15_000,

  // Inferred premises

  /** Simple commands read from one shell line. Agents' longest lines hold a few dozen. */
  shellCommands: 200,
  /** Levels of shell syntax that are followed; one `bash -c` or `$(…)` takes about six. */
  shellDepth: 48,
  /** Redirections read from one command, since each command inside it inherits them. */
  shellRedirects: 16,
  /** Arguments read from a call to a tool that is not a shell. */
  toolFields: 64,
  /** Output that is searched for errors: half from its start and half from its end. */
  scannedChars: 16 * 1024,
  /** Lines of one output that are compared with the error patterns, and how much of each. */
  errorLines: 16,
  errorLineChars: 400,
  /** The name of an inferred premise, which with its kind has to fit an id. */
  premiseChars: 200,
  /** Refuted premises that a session follows at once. Each is looked at for every result, and the stalest gives way. */
  openPremises: 24,
  /** Directories, interpreters or machines in which one premise is remembered to have failed. */
  premiseScopes: 12,
  /** After a start, failed uses are polling for this many events: about twenty calls. */
  pollingEvents: 50,
  /** A pause this long counts as a sleep. A model's own reply seldom takes as long. */
  pollingPauseMs: 60_000,

  // Commitments and silence

  /** Agents announce and report at the start and the end of a message, so only the lines within this much of either are read. */
  messageEndChars: 1000,
  /** The same for a message of very long lines: half of this from each end. */
  messageChars: 32 * 1024,
  /** A longer run of words is data, not a sentence. It bounds what the grammar costs for each word. */
  sentenceWords: 120,
  /** A keep-alive, or a user asking how it is going, is a line or two. */
  shortMessageChars: 160,
  /** A phrase in the rules file. Its length bounds how far the matcher looks ahead from each word. */
  phraseChars: 60,
  /** Promises followed at once. Each finished action is tried against all of them. */
  owedPromises: 16,
  /** With this many fruitless calls among its latest, an agent that announces another try is struggling in plain sight. */
  fruitlessCalls: 3,
  recentCalls: 8,
  /** The latest settled promises, listed in a report. Unkept ones stay among its signals. */
  listedPromises: 200,
  /** Sorts of finished action remembered: by effect, topic and outcome. A session with many tools has a few dozen. */
  deedSorts: 128,
  /** The part of an output that a claim is checked against. Summaries and errors come last. */
  shownChars: 600,
  /** Names of edited files remembered. Past this, any file may have been written. */
  editedFiles: 8,
  /** Blank outputs in a row after which a terminal is taken to be dead. Writes print nothing, so a dozen are usual. */
  blankOutputs: 20,
  /** How long a claim waits for the report of its action, and a reopened turn for more late events. */
  lateEventMs: 60_000,
  /** Tasks that never finish are forgotten, oldest first. */
  openTasks: 64,
  /** Tool names whose class a process remembers. */
  toolNames: 10_000,

  // Memory

  /** Requests of one session. Each verdict is looked at again when evidence arrives. */
  sessionMemories: 2000,
  /** The hypotheses that they derive from, added up, which is what that look costs. Ten for each is a lot. */
  memorySources: 20_000,
  /** The user's latest messages, whose sentences can become memories. They are kept in the hot state. */
  saidMessages: 500,
  saidChars: 64 * 1024,
  /** How long a request waits for its verdict. Callers wait longer, so they hear why it was not admitted. */
  verdictMs: 5000,
  /** Texts in one call of the gate or of a look-up: a long memory file. */
  judgedTexts: 1000,
  /** Words of a query that count, and the newest memories under its rarest words that are compared with it. */
  searchWords: 32,
  searchedMemories: 2000,
  /** Sessions that hear of a retraction in one commit. The rest follow in later ones. */
  toldSessions: 100,
  /** Sessions and memories past which a blast radius is cut short. A retraction still reaches them all. */
  radiusItems: 1000,

  // Log and Store

  /** Kafka's default `max.message.bytes`, so no topic needs it raised. */
  kafkaBatchBytes: 1_048_588,
  /** Key, value and headers of one record, or of all in one batch. It leaves room for the batch's own header. */
  recordBytes: 1_048_000,
  /** Records handed to a consumer at once: enough to spread the cost of a commit, few enough to keep it short. */
  batchRecords: 2000,
  /** Fetched from one partition at once, which bounds a consumer's memory. */
  fetchBytes: 1024 * 1024,
  /** The same for all the partitions of one broker. */
  answerBytes: 10 * 1024 * 1024,
  /** What is taken from one partition's fetch once it is decompressed. The rest is fetched again. */
  fetchRecords: 20_000,
  fetchInflatedBytes: 4 * 1024 * 1024,
  /** One Kafka batch, decompressed. Producers fill a batch to 1 MB or less, and text shrinks about ten times. */
  inflatedBytes: 32 * 1024 * 1024,
  /** Headers read from one record. Debtwatch uses two, and tracing adds a few. */
  recordHeaders: 100,
  /** How long a fetch waits for records, and so how late a timer can be on an idle partition. */
  idleMs: 250,
  /** Between attempts to reach a server that is down. */
  retryPauseMs: 1000,
  /** The longest pause before a partition that keeps failing is claimed again. */
  reclaimPauseMs: 5000,
  /** A server that takes longer counts as down. Senders get their 503 before their own timeouts end. */
  serverTimeoutMs: 8000,
  /** A readiness probe gives up after a few seconds, and should hear "no" before that. */
  pingMs: 2000,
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

  // Projector

  /** Estimated heap for the sessions that one replica keeps loaded. The rest are read from the Store when needed. */
  cachedSessionBytes: 96 * 1024 * 1024,
  /** A full cache takes in one of this many sessions that it did not hold, so a busy one is soon there. */
  cacheNewcomers: 8,
  /** The heap at which a full collection is due, and the least that it may grow between two once the cache has filled it. */
  heapBytes: 200 * 1024 * 1024,
  heapGrowthPercent: 25,
  /** Sessions whose timers fire in one commit. */
  wakeSessions: 1000,
  /** How long to wait for a tick before appending another. */
  tickRetryMs: 1000,
  /** A signed command that reaches the log later than this is taken for a copy of an old one. */
  commandAgeMs: 10 * 60_000,
  /** How often a consumer looks at the log's end and its partition count. */
  lagCheckMs: 2000,
  /** Idle calls between two looks at whether the Store still has a partition's last commit: about two seconds. */
  idlesPerCheck: 8,

  // Recovery

  /** Sessions held in memory while they move to another shard. */
  movedSessions: 50,
  /** Dead letters held in memory while they are sent again. Each can be 1 MB. */
  resentLetters: 200,

  // Gateway

  /** One request, after any decompression. */
  bodyBytes: 8 * 1024 * 1024,
  requestEvents: 10_000,
  /** How far ahead of its rate a tenant may send. */
  burstMs: 1000,
  /** To send a whole request, so that stalled senders cannot use up the connections. */
  requestMs: 60_000,
  /** Objects and arrays in one request, which is what parsing it costs in memory. */
  bodyContainers: 300_000,
  /** How stale a replica's view of tokens and signing keys can be. */
  credentialCacheMs: 1000,
  /** A signing key stays good this long after its retirement, so that every replica has heard of it by then. */
  keyGraceMs: 30_000,
  pageItems: 500,
  /** Index entries that one request looks through for matches, before it hands back a cursor. */
  scannedItems: 200_000,

  // Traces

  /** One export, after any decompression. Each model span repeats the history, so a batch of 512 can pass 8 MiB. */
  traceBodyBytes: 32 * 1024 * 1024,
  /** A collector's default batch has 8,192 spans, and each of their attributes is two objects. */
  requestSpans: 50_000,
  traceContainers: 1_000_000,
  /** What is kept of one span has to fit a record of the log. */
  spanBytes: 900_000,
  /** Calls read from one reply of a model. */
  spanCalls: 100,
  /** A trace is loaded whole. One that stages more, about 5,000 steps, is published in parts. */
  traceBytes: 16 * 1024 * 1024,
  /** A published trace is kept this long for stragglers, which is how long a collector retries by default. */
  lateSpanMs: 5 * 60_000,
  /** A tool that seems to end this soon after the next model call began is taken to have ended first. */
  spanSkewMs: 1000,
  /** Traces that are put in order and published at once. */
  wakeTraces: 1000,
  /** The most that Kafka keeps of the traces topic, all of which is read again when the Store is lost. */
  traceRetentionMs: 24 * 60 * 60_000,

  // Alerter

  /** Room for a few thousand routes. */
  routesChars: 500_000,
  /** How soon the delivering replica notices what any replica has queued. */
  queuePollMs: 250,
  /** Waiting alerts that one sink holds in memory, and so the most that one digest can count. The rest stay in the Store. */
  loadedAlerts: 24_000,
  /** An open incident with no signal for this long is let go, so that one whose end was lost does not fire for ever. */
  openAlertMs: 30 * 24 * 3_600_000,
  /** Alerts in one request to Alertmanager: about half a megabyte. */
  alertsPerPost: 256,
  /** The low end of what Standard Webhooks advises. */
  sinkTimeoutMs: 15_000,
  /** The longest pause before a failing sink is tried again. */
  sinkPauseMs: 60_000,
  /** The longest pause that a sink can ask for. */
  retryAfterMs: 3_600_000,
  /** One line of a message. Escaping can make five characters of one, and the line still fits a Slack section. */
  alertLineChars: 600,
  /** Pieces of evidence in a message, and kinds or agents named in a digest. The console has the rest. */
  alertEvidence: 3,
  digestNames: 5,
  /** While more keep arriving, a chat's message waits at most this many times `gatherSeconds`. */
  gatherRounds: 6,
  /** A burst goes on while each such window brings a burst's worth of incidents. */
  burstWindowMs: 60_000,
  /** Between two digests of one burst. An outage's silences come due over the 30 minutes of the longest default deadline. */
  burstHoldMs: 30 * 60_000,
  /** Slack and Telegram take about one message a second, and a Telegram group 20 a minute. */
  chatSpacingMs: 1000,
  telegramGroupSpacingMs: 3000,
  /** Their own limits on text. */
  slackSectionChars: 3000,
  telegramChars: 4096,

  // SDK and hooks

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
  /** For all the verdicts on one write, which has to end before Claude Code gives up on the hook and lets the write through. */
  gateMs: 20_000,
  /** Hook calls kept on disk while the gateway is away: hours of work, at about two a tool call. */
  spooledCalls: 5000,
  /** After a send that timed out, hooks only spool for this long, so that a dead gateway does not slow every call. */
  hookPauseMs: 15_000,
  /** What a hook left on disk is removed after this long. */
  hookStateMs: 7 * 24 * 60 * 60_000,
  /** Failures that the SDK remembers having warned of, so that an outage is one line and not thousands. */
  recentWarnings: 16,
  /** Lines in a list that an MCP tool gives, all of which take room in the agent's context. */
  toolListItems: 50,
  /** Signal ids that a subscriber remembers. A repeat follows its original within a batch or two. */
  rememberedSignals: 100_000,

  // Console and labelling

  /** How often an open page asks for news. */
  consoleRefreshMs: 3000,
  /** Events of one session that the page holds at once, about 20 MB of text. A longer session is shown in parts. */
  consoleEvents: 10_000,
  /** A pause that the timeline marks: the shortest silence that a default rule minds. */
  shownGapMs: 5 * 60_000,
  /** A longer turn is cut into episodes of about this many events, which someone can read in a few minutes. */
  episodeEvents: 60,
  /** A turn that is still open can be labelled after this much quiet: the longest default wait of a silence rule. */
  episodeQuietMs: 30 * 60_000,
  /** Episodes come from a session's first events only, since a draw and an evaluation fold them all again. */
  labelledEvents: 5000,
  /** Earlier events that a labeller is shown before an episode. */
  contextEvents: 1000,
  /** Sessions that one draw reads, of those with incidents and again of those without, and how many it tries to find them. */
  drawnSessions: 40,
  triedSessions: 2000,
} as const;
