import { useCaller } from '../api.ts';
import { Dismiss, Dismissals, type Incident, standingOf } from '../dismiss.tsx';
import { Link, parameters, type Query, sessionUrl, withQuery } from '../location.tsx';
import { More, usePaged } from '../paged.tsx';
import { Empty, Loaded } from '../states.tsx';
import { useSteady } from '../steady.ts';
import { Ago, Badge, counted, kindTitles } from '../words.tsx';

type Listed = Incident & {
  tenant: string;
  session: string;
  title?: string;
  agent: string;
  recordedAt: string;
  waiting: boolean;
};

/** The values of the address's `state`, each with its name and what it asks the server for. */
export const views: Record<string, { name: string; none: string; query: Query }> = {
  '': { name: 'Needs attention', none: 'Nothing needs attention', query: { only: 'waiting' } },
  open: { name: 'Open', none: 'No open incidents', query: { state: 'open' } },
  resolved: {
    name: 'Resolved, notices',
    none: 'No resolved incidents or notices',
    query: { state: 'resolved' },
  },
  lapsed: { name: 'Lapsed', none: 'No lapsed incidents', query: { state: 'lapsed' } },
  dismissed: { name: 'Dismissed', none: 'No dismissed incidents', query: { only: 'dismissed' } },
  shadow: { name: 'Shadow', none: 'No shadow findings', query: { only: 'shadow' } },
  all: { name: 'All', none: 'No incidents', query: {} },
};

function Rows({ items, onChange }: { items: Listed[]; onChange(): void }) {
  const spansTenants = useCaller().tenant === '*';
  const { rows, watch } = useSteady(items, ({ incident }) => incident);
  return (
    <ul class="rows" {...watch}>
      {rows.map((item) => (
        <li key={item.incident} class={item.waiting ? item.severity : ''}>
          <div class="grow">
            <p class="line">
              <Link
                class="row-link"
                href={sessionUrl(item.tenant, item.session, { incident: item.incident })}
              >
                {kindTitles[item.kind]}
              </Link>
              <Badge word={item.severity} />
              {standingOf(item) !== 'open' && <Badge word={standingOf(item)} />}
              {item.mode === 'shadow' && <Badge word="shadow" />}
              {item.backfill && <Badge word="history" />}
            </p>
            <p class="clamp">
              {item.summary} {item.quote && <q>{item.quote}</q>}
            </p>
            <Dismissals incident={item} />
            <p class="meta">
              {item.title && <span class="cut title">{item.title}</span>}
              <code class="cut">{item.session}</code>
              <span>{item.agent}</span>
              {spansTenants && <span>{item.tenant}</span>}
              <Ago at={(item.backfill && item.openedAt) || item.recordedAt} />
            </p>
          </div>
          <Dismiss incident={item} of={item} onDone={onChange} />
        </li>
      ))}
    </ul>
  );
}

export function Incidents({ filter, onChange }: { filter: Query; onChange(): void }) {
  const { state = '' } = parameters();
  const view = views[Object.hasOwn(views, state) ? state : ''];
  const list = usePaged<Listed>('/v1/incidents', 'incidents', { ...filter, ...view?.query });
  const filtered = Object.values(filter).some(Boolean);
  const changed = () => {
    list.reload();
    onChange();
  };
  return (
    <Loaded from={list}>
      {({ items, more, unavailable }) => (
        <>
          {unavailable > 0 && (
            <p class="stale" role="status">
              {counted(unavailable, 'incident')} could not be read from the archive.
            </p>
          )}
          {items.length === 0 && more && <Empty title="None among the latest" />}
          {items.length === 0 && !more && unavailable === 0 && (
            <Empty title={`${view?.none}${filtered ? ' under these filters' : ''}`}>
              {filtered && <Link href="/console/">Clear the filters</Link>}
              {filtered && !state && ' · '}
              {!state && (
                <Link href={withQuery('/console/', { ...parameters(), state: 'all' })}>
                  Show closed and shadow ones
                </Link>
              )}
            </Empty>
          )}
          <Rows items={items} onChange={changed} />
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}
