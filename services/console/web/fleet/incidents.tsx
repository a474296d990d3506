import { useCaller } from '../api.ts';
import { Dismiss, type Incident } from '../dismiss.tsx';
import { Link, parameters, type Query, sessionUrl, withQuery } from '../location.tsx';
import { More, usePaged } from '../paged.tsx';
import { Empty, Loaded } from '../states.tsx';
import { Ago, Badge, kindTitles } from '../words.tsx';

type Listed = Incident & { tenant: string; session: string; agent: string; recordedAt: string };

export function Incidents({ filter }: { filter: Query }) {
  const spansTenants = useCaller().tenant === '*';
  const { state, severity } = parameters();
  const list = usePaged<Listed>('/v1/incidents', 'incidents', {
    ...filter,
    severity,
    state: state === 'all' ? '' : state || 'open',
  });
  const filtered = severity || Object.values(filter).some(Boolean);
  return (
    <Loaded from={list}>
      {({ items }) => (
        <>
          {items.length === 0 && (
            <Empty
              title={`No ${state === 'all' ? '' : state || 'open'} incidents${filtered ? ' match' : ''}`}
            >
              {filtered && <Link href="/console/">Clear the filters</Link>}
              {filtered && !state && ' · '}
              {!state && (
                <Link href={withQuery('/console/', { ...parameters(), state: 'all' })}>
                  Show notices and closed ones
                </Link>
              )}
            </Empty>
          )}
          <ul class="rows">
            {items.map((item) => (
              <li key={item.incident} class={item.state === 'open' ? item.severity : ''}>
                <div class="grow">
                  <p class="line">
                    <Link
                      class="row-link"
                      href={sessionUrl(item.tenant, item.session, { incident: item.incident })}
                    >
                      {kindTitles[item.kind]}
                    </Link>
                    <Badge word={item.severity} />
                    {item.state !== 'open' && (
                      <Badge word={item.dismissal ? 'dismissed' : item.state} />
                    )}
                    {item.mode === 'shadow' && <Badge word="shadow" />}
                    {item.backfill && <Badge word="history" />}
                  </p>
                  <p class="clamp">
                    {item.summary} {item.quote && <q>{item.quote}</q>}
                  </p>
                  <p class="meta">
                    <code>{item.session}</code>
                    <span>{item.agent}</span>
                    {spansTenants && <span>{item.tenant}</span>}
                    <span>{item.kind}</span>
                    <Ago at={item.openedAt ?? item.recordedAt} />
                  </p>
                </div>
                <Dismiss incident={item} of={item} onDone={list.reload} />
              </li>
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}
