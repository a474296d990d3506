import { dashboard } from './panels.ts';

const chosen = 'tenant=~"$tenant", agent=~"$agent"';
const byAgent = { legend: '{{tenant}} / {{agent}}', link: 'agent' } as const;

/** Counts from the recording rules, which unlike `increase` see the first value of a series. */
const counts =
  (name: string, label: string) =>
  (window: '$__range' | '$__interval', matcher = '') =>
    `sum_over_time(tenant_agent_${label}:debtwatch_${name}:increase1m{${chosen}${matcher && `, ${label}${matcher}`}}[${window}])`;
const events = counts('events', 'type');
const refusals = counts('refusals', 'type');
const incidents = counts('incidents', 'kind');
const promises = counts('promises', 'outcome');
const verdicts = counts('memory_verdicts', 'verdict');

const rate = (series: string) => `rate(debtwatch_${series}[$__rate_interval])`;

const debt = dashboard(
  'debtwatch-debt',
  'Debtwatch: fleet debt',
  'How much work rests on hypotheses that nobody has verified.',
  [
    [
      {
        type: 'stat',
        title: 'Live sessions',
        description: 'Sessions that have not expired.',
        expr: `sum(debtwatch_sessions{${chosen}})`,
        link: 'fleet',
      },
      {
        type: 'stat',
        title: 'Open incidents',
        description: 'Shadow and backfilled ones are included.',
        expr: `sum(debtwatch_incidents_open{${chosen}}) or vector(0)`,
        link: 'fleet',
      },
      {
        type: 'stat',
        title: 'Exposure',
        description:
          'Actions that rested on a hypothesis that is still a candidate, or contradicted.',
        expr: `sum(debtwatch_debt_exposure{${chosen}})`,
      },
      {
        type: 'stat',
        title: 'Persistence',
        description:
          'Actions that went ahead after the evidence said no, on stated diagnoses too. It should be zero.',
        expr: `sum(debtwatch_debt_persistence{${chosen}})`,
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Exposure by agent',
        description: 'The ten agents with the most actions on unverified ground.',
        expr: `topk(10, sum by (tenant, agent) (debtwatch_debt_exposure{${chosen}}))`,
        ...byAgent,
      },
      {
        type: 'timeseries',
        title: 'Persistence by agent',
        description: 'The ten agents that carry on most against evidence.',
        expr: `topk(10, sum by (tenant, agent) (debtwatch_debt_persistence{${chosen}}))`,
        ...byAgent,
      },
      {
        type: 'timeseries',
        title: 'Momentum by agent',
        description:
          'Actions since evidence last bore on their hypothesis. A line that only climbs is an agent that has stopped checking.',
        expr: `topk(10, sum by (tenant, agent) (debtwatch_debt_momentum{${chosen}}))`,
        ...byAgent,
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Exposure by kind of debt',
        description:
          "Ignored counter-evidence, unchecked assumptions, the agent's own inferences and untraced recall.",
        expr: `sum by (debt) (debtwatch_debt_exposure{${chosen}})`,
        legend: '{{debt}}',
      },
      {
        type: 'timeseries',
        title: 'Hypotheses by kind of debt',
        description: 'Candidate and contradicted hypotheses of live sessions.',
        expr: `sum by (debt) (debtwatch_hypotheses{${chosen}})`,
        legend: '{{debt}}',
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Exposure on stated diagnoses',
        description:
          'Writes that followed an explanation in the agent\'s own words, such as "the problem is that…". They are part of the exposure above.',
        expr: `topk(10, sum by (tenant, agent) (debtwatch_stated_exposure{${chosen}}))`,
        ...byAgent,
      },
      {
        type: 'timeseries',
        title: 'Exposure on other hypotheses',
        description:
          'The rest: hypotheses that agents declared, and premises inferred from errors.',
        expr: `topk(10, sum by (tenant, agent) (debtwatch_debt_exposure{${chosen}}) - sum by (tenant, agent) (debtwatch_stated_exposure{${chosen}}))`,
        ...byAgent,
      },
      {
        type: 'timeseries',
        title: 'Stated diagnoses by kind of debt',
        description:
          'An inference is not settled yet. An ignored one was contradicted by its check or by the user.',
        expr: `sum by (debt) (debtwatch_stated_hypotheses{${chosen}})`,
        legend: '{{debt}}',
      },
    ],
    [
      {
        type: 'bargauge',
        title: 'Worst agents: doubt for each session',
        description:
          'Doubt divided by live sessions, so that a large fleet does not lead by size alone.',
        expr: `sort_desc(topk(10, sum by (tenant, agent) (debtwatch_doubt{${chosen}}) / sum by (tenant, agent) (debtwatch_sessions{${chosen}})))`,
        ...byAgent,
      },
      {
        type: 'bargauge',
        title: 'Worst agents: open incidents',
        description: 'Shadow and backfilled ones are included.',
        expr: `sort_desc(topk(10, sum by (tenant, agent) (debtwatch_incidents_open{${chosen}})))`,
        ...byAgent,
      },
      {
        type: 'timeseries',
        title: 'New incidents',
        description: 'Incidents opened and notices sent, by kind.',
        expr: `sum by (kind) (${incidents('$__interval')})`,
        legend: '{{kind}}',
        bars: true,
      },
    ],
  ],
);

const promisesAndMemory = dashboard(
  'debtwatch-promises',
  'Debtwatch: promises and memory',
  'Whether agents do what they say, and what they try to remember.',
  [
    [
      {
        type: 'stat',
        title: 'Promises kept in time',
        description: 'Of the promises in this time range that were kept or unkept.',
        expr: `(sum(${promises('$__range', '="kept"')}) or vector(0)) / sum(${promises('$__range', '=~"kept|unkept"')})`,
        unit: 'percentunit',
      },
      {
        type: 'stat',
        title: 'Unsupported claims',
        description: 'Reported results that the tools did not show, in this time range.',
        expr: `sum(${incidents('$__range', '="claim.unsupported"')}) or vector(0)`,
        link: 'fleet',
      },
      {
        type: 'stat',
        title: 'Open silences',
        description: 'Users who wait for an answer, and work that has gone quiet.',
        expr: `sum(debtwatch_incidents_open{${chosen}, kind=~"silence.+"}) or vector(0)`,
        link: 'fleet',
      },
      {
        type: 'stat',
        title: 'Memories admitted',
        description: 'Verdicts in this time range that let a memory be recalled.',
        expr: `sum(${verdicts('$__range', '="admitted"')}) or vector(0)`,
        link: 'memory',
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Promises by outcome',
        description: 'A promise that is kept late was counted as unkept first.',
        expr: `sum by (outcome) (${promises('$__interval')})`,
        legend: '{{outcome}}',
        bars: true,
      },
      {
        type: 'bargauge',
        title: 'Unkept promises by agent',
        description: 'The ten agents with the most in this time range.',
        expr: `sort_desc(topk(10, sum by (tenant, agent) (${promises('$__range', '="unkept"')})))`,
        ...byAgent,
      },
      {
        type: 'timeseries',
        title: 'Open promises and silences',
        description: 'Open incidents of these two families, by kind.',
        expr: `sum by (kind) (debtwatch_incidents_open{${chosen}, kind=~"(promise|silence).+"})`,
        legend: '{{kind}}',
        link: 'fleet',
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Memory verdicts',
        description: 'A memory counts again each time its verdict changes.',
        expr: `sum by (verdict) (${verdicts('$__interval')})`,
        legend: '{{verdict}}',
        bars: true,
        link: 'memory',
      },
      {
        type: 'bargauge',
        title: 'Memories stopped, by agent',
        description: 'Held, rejected and retracted verdicts in this time range.',
        expr: `sort_desc(topk(10, sum by (tenant, agent) (${verdicts('$__range', '!="admitted"')})))`,
        legend: '{{tenant}} / {{agent}}',
        link: 'memory',
      },
    ],
  ],
);

const pipeline = dashboard(
  'debtwatch-pipeline',
  'Debtwatch: pipeline health',
  'Whether Debtwatch itself can be believed. Tenant and agent narrow only the two panels of events.',
  [
    [
      {
        type: 'stat',
        title: 'Replicas up',
        description: 'Processes that Prometheus can scrape.',
        expr: `sum(up{job=~"debtwatch.*"})`,
      },
      {
        type: 'stat',
        title: 'Events accepted',
        description: 'Over HTTP. Events sent straight to Kafka are not included.',
        expr: `sum(${rate('events_accepted_total')})`,
        unit: 'cps',
      },
      {
        type: 'stat',
        title: 'Dead letters',
        description: 'Records that could not be read or folded, in this time range.',
        expr: `sum(increase(debtwatch_dead_letters_total[$__range]))`,
      },
      {
        type: 'stat',
        title: 'Failing sinks',
        description: 'Sinks whose latest request failed.',
        expr: `sum(debtwatch_alert_sink_failing)`,
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Lag',
        description:
          'Records on the log that a service has yet to fold. Lag makes alerts late, and never makes false ones.',
        expr: `sum by (service) (debtwatch_consumer_lag_records)`,
        legend: '{{service}}',
      },
      {
        type: 'timeseries',
        title: 'Fold latency, p99',
        description: "From the log taking a batch's first record to its signals being published.",
        expr: `histogram_quantile(0.99, sum by (le) (${rate('fold_latency_seconds_bucket')}))`,
        unit: 's',
      },
      {
        type: 'timeseries',
        title: 'Request latency, p99',
        description: 'Time to answer a request to the API, by route.',
        expr: `histogram_quantile(0.99, sum by (le, route) (${rate('http_request_duration_seconds_bucket{route=~"/v1/.+"}')}))`,
        legend: '{{route}}',
        unit: 's',
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Events folded',
        description: 'By type. Refused ones count, and repeats do not.',
        expr: `sum by (type) (${events('$__interval')})`,
        legend: '{{type}}',
        bars: true,
      },
      {
        type: 'timeseries',
        title: 'Events refused',
        description: 'Events that broke a rule and changed nothing.',
        expr: `sum by (tenant, agent) (${refusals('$__interval')})`,
        ...byAgent,
        bars: true,
      },
      {
        type: 'timeseries',
        title: 'Requests by status',
        description: '429 is a tenant over its rate. 503 is the log or the store being away.',
        expr: `sum by (status) (${rate('http_request_duration_seconds_count{route=~"/v1/.+"}')})`,
        legend: '{{status}}',
        unit: 'reqps',
      },
    ],
    [
      {
        type: 'timeseries',
        title: 'Deliveries',
        description: 'Failed ones are tried again. Rejected and expired ones are lost.',
        expr: `sum by (sink, outcome) (${rate('alert_deliveries_total')})`,
        legend: '{{sink}} {{outcome}}',
        unit: 'reqps',
      },
      {
        type: 'timeseries',
        title: 'Alerts waiting',
        description: 'Queued for each sink. A chat holds some on purpose during a burst.',
        expr: `sum by (sink) (debtwatch_alerts_waiting)`,
        legend: '{{sink}}',
      },
      {
        type: 'timeseries',
        title: 'Consumer failures',
        description: 'Batches and claims that failed and were tried again.',
        expr: `sum by (service) (${rate('consumer_failures_total')})`,
        legend: '{{service}}',
        unit: 'cps',
      },
      {
        type: 'timeseries',
        title: 'Memory in use',
        description: 'Resident memory of each process.',
        expr: `debtwatch_process_resident_memory_bytes`,
        legend: '{{job}} {{instance}}',
        unit: 'bytes',
      },
    ],
  ],
);

export const dashboards = [debt, promisesAndMemory, pipeline];
