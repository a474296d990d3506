import { severities } from '../../../../lib/core/kind.ts';
import type { InboxTotals } from '../../inbox.ts';
import { useCaller, useGet } from '../api.ts';
import { Choice, Typed, useAgents } from '../filters.tsx';
import { useRowKeys } from '../keyboard.tsx';
import { Link, parameters, useTitle, withQuery } from '../location.tsx';
import { Empty, Liveness } from '../states.tsx';
import { kindTitles, sentence } from '../words.tsx';
import { Agents } from './agents.tsx';
import { Incidents, views } from './incidents.tsx';
import { Sessions, sessionOrder } from './sessions.tsx';
import { Tiles } from './tiles.tsx';

export function FleetPage() {
  const caller = useCaller();
  const { tenant, agent, session, q = session, kind, severity } = parameters();
  const ofSessions = { tenant, agent, q, kind };
  const filter = { ...ofSessions, severity };
  const fleet = useAgents(true);
  const inbox = useGet<InboxTotals>(withQuery('/console/api/inbox', filter), true);
  const ofTenant = fleet.data?.agents.filter((row) => !tenant || row.tenant === tenant);
  useTitle('Fleet');
  useRowKeys();
  if (inbox.error?.status === 403) {
    return (
      <Empty title="This token cannot see that">
        {sentence(inbox.error.message)} <Link href="/console/">Go to what it can see</Link>
      </Empty>
    );
  }
  return (
    <>
      <div class="heading">
        <h1>Fleet</h1>
        <Liveness of={inbox} />
        <search class="filters">
          <Typed name="q" label="Session title or id" formerly="session" />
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
      <Tiles
        inbox={inbox.data}
        agents={ofTenant?.filter((row) => !agent || row.agent === agent)}
        narrowed={Boolean(q || kind || severity)}
      />
      <div class="columns">
        <section class="card" aria-label="Incidents">
          <header>
            <h2>Incidents</h2>
            <Choice
              name="state"
              label="State"
              options={Object.entries(views).map(([value, { name }]) => [value, name])}
            />
            <Choice
              name="severity"
              label="Severity"
              options={[['', 'Any severity'], ...severities.map((name) => [name])]}
            />
          </header>
          <Incidents filter={filter} onChange={inbox.reload} />
        </section>
        <div class="stack">
          <Agents agents={inbox.data?.agents ?? []} />
          <section class="card" aria-label="Sessions">
            <header>
              <h2>Sessions</h2>
              <Choice
                name="has"
                label="Sessions with"
                options={[
                  ['', 'Any'],
                  ['findings', 'Has findings'],
                  ['dismissed', 'Has dismissed'],
                ]}
              />
              <Choice
                name="sort"
                label="Order"
                value={sessionOrder()}
                options={[
                  ['worst', 'Worst first'],
                  ['doubt', 'Most indebted'],
                  ['newest', 'Newest'],
                ]}
              />
            </header>
            <Sessions filter={ofSessions} />
          </section>
        </div>
      </div>
    </>
  );
}
