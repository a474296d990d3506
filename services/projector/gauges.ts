import { debtKinds, totals } from '../../lib/core/debt/hypotheses.ts';
import { incidentCounts } from '../../lib/core/incidents.ts';
import type { Session } from '../../lib/core/session.ts';
import type { Metrics } from '../../lib/platform/metrics.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { keys } from '../../lib/state/sessions/layout.ts';

const gauges = {
  sessions: { help: 'Sessions that have not expired.', labels: [] },
  doubt: { help: 'Doubt, summed over live sessions.', labels: [] },
  hypotheses: { help: 'Candidate and contradicted hypotheses of live sessions.', labels: ['debt'] },
  debt_exposure: { help: 'Actions that rested on those hypotheses.', labels: ['debt'] },
  debt_persistence: {
    help: 'Actions that rested on those hypotheses while they stood contradicted.',
    labels: ['debt'],
  },
  debt_momentum: {
    help: 'Actions that rested on those hypotheses since evidence last bore on them.',
    labels: ['debt'],
  },
  stated_hypotheses: { help: 'The stated diagnoses among debtwatch_hypotheses.', labels: ['debt'] },
  stated_exposure: {
    help: 'The part of debtwatch_debt_exposure that rested on stated diagnoses.',
    labels: ['debt'],
  },
  stated_persistence: {
    help: 'The part of debtwatch_debt_persistence that rested on stated diagnoses.',
    labels: ['debt'],
  },
  incidents_open: { help: 'Open incidents.', labels: ['kind', 'severity'] },
};
const debtColumns = ['hypotheses', 'debt_exposure', 'debt_persistence', 'debt_momentum'];
const statedColumns = ['stated_hypotheses', 'stated_exposure', 'stated_persistence'];
const seriesOf = (kinds: readonly string[], columns: string[]) =>
  kinds.map((kind) => columns.map((column) => `${column} ${kind}`));
const debtSeries = seriesOf(debtKinds, debtColumns);
const statedSeries = seriesOf(debtKinds, statedColumns);

/** What one session adds to the gauges. A series is a gauge's name and its label values, with spaces between. */
export type Share = readonly (readonly [series: string, value: number])[];

const nothing: Share = [];
const justItself: Share = [['sessions', 1]];

export function shareOf(session: Session | undefined): Share {
  if (!session || session.head.phase === 'expired') return nothing;
  const [debt, incidents] = [totals.peek(session), incidentCounts.peek(session)];
  if (!debt && !incidents) return justItself;
  const share = [...justItself, ['doubt', debt?.doubt ?? 0] as const];
  const add = (rows: number[][] | undefined, names: string[][]) =>
    rows?.forEach((row, kind) => {
      if (row[0])
        for (const [column, series] of names[kind]?.entries() ?? [])
          share.push([series, row[column] ?? 0]);
    });
  add(debt?.byKind, debtSeries);
  add(debt?.stated, statedSeries);
  for (const series in incidents?.open)
    share.push([`incidents_open ${series}`, incidents.open[series] as number]);
  return share;
}

type Sums = Record<string, number>;

/** Takes one share out of the sums and puts another in. A series that comes to zero is left out. */
function moved(sums: Sums, before: Share, after: Share): Sums {
  for (const [series, value] of before) sums[series] = (sums[series] ?? 0) - value;
  for (const [series, value] of after) sums[series] = (sums[series] ?? 0) + value;
  return Object.fromEntries(Object.entries(sums).filter(([, value]) => value !== 0));
}

/** A partition's sums. They are stored with its sessions, so a new owner has them without reading any session. */
export class PartitionGauges {
  /** The same sums by their labels. Agents past the limit on series share one entry, so a scrape never walks them. */
  readonly labelled = new Map<string, { labels: { tenant: string; agent: string }; sums: Sums }>();
  /** By `tenant/agent`, then by series. */
  private readonly sums = new Map<string, Sums>();
  private readonly changed = new Set<string>();
  private readonly metrics: Metrics | undefined;

  constructor(stored: Map<string, string> = new Map(), metrics?: Metrics) {
    this.metrics = metrics;
    for (const [pair, text] of stored) {
      const sums: Sums = JSON.parse(text);
      const slash = pair.indexOf('/');
      this.sums.set(pair, sums);
      this.label(pair.slice(0, slash), pair.slice(slash + 1), nothing, Object.entries(sums));
    }
  }

  move({ tenant, head }: Session, before: Share, after: Share): void {
    if (
      before.length === after.length &&
      before.every(([series, value], i) => after[i]?.[0] === series && after[i][1] === value)
    )
      return;
    const pair = `${tenant}/${head.agent}`;
    this.sums.set(pair, moved(this.sums.get(pair) ?? {}, before, after));
    this.changed.add(pair);
    this.label(tenant, head.agent, before, after);
  }

  private label(tenant: string, agent: string, before: Share, after: Share): void {
    const labels = this.metrics?.series(tenant, agent);
    if (!labels) return;
    const pair = `${labels.tenant}/${labels.agent}`;
    const sums = moved(this.labelled.get(pair)?.sums ?? {}, before, after);
    if (Object.keys(sums).length > 0) this.labelled.set(pair, { labels, sums });
    else this.labelled.delete(pair);
  }

  save(writes: Write[]): void {
    for (const pair of this.changed) {
      const sums = Object.entries(this.sums.get(pair) ?? {});
      if (sums.length === 0) this.sums.delete(pair);
      writes.push(
        sums.length > 0
          ? ['set', keys.gauges, pair, JSON.stringify(Object.fromEntries(sums.sort()))]
          : ['unset', keys.gauges, pair],
      );
    }
    this.changed.clear();
  }
}

/** An agent with no debt shows zeros, so that a panel tells "none" from "no data". */
const zeros = Object.fromEntries(
  // A stated diagnosis is an inference until it is contradicted, and never of another kind.
  ['doubt', ...debtSeries.flat(), ...seriesOf(['inference', 'ignored'], statedColumns).flat()].map(
    (series) => [series, 0],
  ),
);

export function exposeGauges(metrics: Metrics, owned: () => PartitionGauges[]): void {
  for (const [gauge, { help, labels }] of Object.entries(gauges)) {
    metrics.gauge(gauge, help, ['tenant', 'agent', ...labels], function* () {
      for (const { labels: who, sums } of owned().flatMap(({ labelled }) => [
        ...labelled.values(),
      ])) {
        for (const [series, value] of Object.entries({ ...zeros, ...sums })) {
          if (series !== gauge && !series.startsWith(`${gauge} `)) continue;
          const values = series.split(' ').slice(1);
          yield [
            { ...who, ...Object.fromEntries(labels.map((label, i) => [label, values[i]])) },
            value,
          ];
        }
      }
    });
  }
}
