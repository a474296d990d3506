import { severities } from '../../../../lib/core/signals.ts';
import type { AgentTotals } from '../../fleet.ts';
import { useCaller } from '../api.ts';
import { Choice, Typed, useAgents } from '../filters.tsx';
import { useRowKeys } from '../keyboard.tsx';
import { parameters, useTitle } from '../location.tsx';
import { figure, kindTitles } from '../words.tsx';
import { Incidents } from './incidents.tsx';
import { Sessions } from './sessions.tsx';

function Totals({ agents }: { agents: AgentTotals[] | undefined }) {
  const sum = (column: Exclude<keyof AgentTotals, 'tenant' | 'agent'>) =>
    agents?.reduce((total, row) => total + row[column], 0);
  const tiles = [
    ['Open incidents', sum('open'), `${figure(sum('critical') ?? 0)} critical`],
    ['Persistence', sum('persistence'), 'actions after the evidence said no'],
    ['Exposure', sum('exposure'), 'actions on unverified hypotheses'],
    ['Sessions', sum('sessions'), 'that have not expired'],
  ] as const;
  return (
    <dl class="tiles">
      {tiles.map(([name, value, note]) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd class="figure">{value === undefined ? '–' : figure(value)}</dd>
          <dd class="muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

export function FleetPage() {
  const caller = useCaller();
  const { tenant, agent, session, kind } = parameters();
  const fleet = useAgents(true);
  const ofTenant = fleet.data?.agents.filter((row) => !tenant || row.tenant === tenant);
  const filter = { tenant, agent, session: session?.trim(), kind };
  useTitle('Fleet');
  useRowKeys();
  return (
    <>
      <div class="heading">
        <h1>Fleet</h1>
        {fleet.data && !fleet.error && <span class="live">Live</span>}
        <search class="filters">
          <Typed name="session" label="Session id" />
          {caller.tenant === '*' && (
            <Typed
              name="tenant"
              label="Tenant"
              known={fleet.data?.agents.map((row) => row.tenant) ?? []}
            />
          )}
          <Typed name="agent" label="Agent" known={ofTenant?.map((row) => row.agent) ?? []} />
          <Choice
            name="kind"
            label="Kind"
            options={[['', 'Any kind'], ...Object.keys(kindTitles).map((name) => [name])]}
          />
        </search>
      </div>
      <Totals agents={ofTenant?.filter((row) => !agent || row.agent === agent)} />
      <div class="columns">
        <section class="card" aria-label="Incidents">
          <header>
            <h2>Incidents</h2>
            <Choice
              name="state"
              label="State"
              options={[
                ['', 'Open'],
                ['resolved', 'Resolved, notices'],
                ['lapsed', 'Lapsed'],
                ['all', 'All'],
              ]}
            />
            <Choice
              name="severity"
              label="Severity"
              options={[['', 'Any severity'], ...severities.map((name) => [name])]}
            />
          </header>
          <Incidents filter={filter} />
        </section>
        <section class="card" aria-label="Sessions">
          <header>
            <h2>Sessions</h2>
            <Choice
              name="sort"
              label="Order"
              options={[
                ['', 'Most indebted'],
                ['newest', 'Newest'],
              ]}
            />
          </header>
          <Sessions filter={filter} />
        </section>
      </div>
    </>
  );
}
