import type { Session } from '../../lib/core/session.ts';
import type { Output } from '../../lib/core/step.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { Metrics } from '../../lib/platform/metrics.ts';

const counters = {
  events_total: { help: 'Events folded, refused ones too and repeats not.', label: 'type' },
  refusals_total: { help: 'Events that broke a rule and changed nothing.', label: 'type' },
  incidents_total: { help: 'Incidents opened and notices sent.', label: 'kind' },
  promises_total: { help: 'Promises, by how they turned out.', label: 'outcome' },
};
type Name = keyof typeof counters;

/** What a batch adds to the counters. It is added only after the commit, so a batch that is folded twice counts once. */
export class Tally {
  private readonly byAgent = new Map<
    string,
    { tenant: string; agent: string; counts: Record<Name, Map<string, number>> }
  >();
  deadLetters = 0;

  add({ tenant, head: { agent } }: Session, entries: Entry[], output: Output): void {
    const pair = `${tenant}/${agent}`;
    const tally = this.byAgent.get(pair) ?? {
      tenant,
      agent,
      counts: {
        events_total: new Map(),
        refusals_total: new Map(),
        incidents_total: new Map(),
        promises_total: new Map(),
      },
    };
    this.byAgent.set(pair, tally);
    const count = (name: Name, value: string) =>
      tally.counts[name].set(value, (tally.counts[name].get(value) ?? 0) + 1);
    for (const { event, refused } of entries) {
      count('events_total', event.type);
      if (refused) count('refusals_total', event.type);
    }
    for (const { change, kind } of output.signals)
      if (change === 'opened' || change === 'notice') count('incidents_total', kind);
    for (const outcome of output.promises) count('promises_total', outcome);
  }

  addTo(metrics: Metrics): void {
    metrics
      .counter('dead_letters_total', 'Records that could not be read or folded.')
      .inc(this.deadLetters);
    for (const [name, { help, label }] of Object.entries(counters)) {
      const counter = metrics.counter(name, help, ['tenant', 'agent', label]);
      for (const { tenant, agent, counts } of this.byAgent.values()) {
        for (const [value, count] of counts[name as Name])
          counter.inc({ [label]: value, ...metrics.series(tenant, agent) }, count);
      }
    }
  }
}
