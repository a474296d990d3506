import { useCaller } from '../api.ts';
import { Link, parameters, type Query, sessionUrl, withQuery } from '../location.tsx';
import { More, usePaged } from '../paged.tsx';
import { Empty, Loaded } from '../states.tsx';
import { Ago, counted, figure } from '../words.tsx';

interface Listed {
  tenant: string;
  session: string;
  agent: string;
  lastAt?: string;
  recordedAt: string;
  doubt: number;
  openIncidents: number;
}

function NoSessions({ byDoubt, filtered }: { byDoubt: boolean; filtered: boolean }) {
  if (byDoubt) {
    return (
      <Empty title="No session here is in debt">
        <Link href={withQuery('/console/', { ...parameters(), sort: 'newest' })}>
          Show the newest sessions
        </Link>
      </Empty>
    );
  }
  if (filtered) return <Empty title="No sessions match" />;
  return (
    <Empty title="No sessions yet">
      Send events to <code>POST /v1/events</code>, or load transcripts with{' '}
      <code>debtwatch replay</code>.
    </Empty>
  );
}

export function Sessions({ filter }: { filter: Query }) {
  const spansTenants = useCaller().tenant === '*';
  // Someone who looks for an id wants that session, in debt or not.
  const sort = filter.session ? 'newest' : parameters().sort || 'doubt';
  const list = usePaged<Listed>('/v1/sessions', 'sessions', { ...filter, sort });
  const most = Math.max(1, ...(list.data?.items.map(({ doubt }) => doubt) ?? []));
  return (
    <Loaded from={list}>
      {({ items }) => (
        <>
          {items.length === 0 && (
            <NoSessions byDoubt={sort === 'doubt'} filtered={Object.values(filter).some(Boolean)} />
          )}
          <ul class="rows">
            {items.map((item) => (
              <li key={`${item.tenant}/${item.session}`}>
                <div class="grow">
                  <Link class="row-link cut" href={sessionUrl(item.tenant, item.session)}>
                    {item.session}
                  </Link>
                  <p class="meta">
                    <span>{item.agent}</span>
                    {spansTenants && <span>{item.tenant}</span>}
                    {item.openIncidents > 0 && (
                      <span class="bad">{counted(item.openIncidents, 'open incident')}</span>
                    )}
                    <Ago at={item.lastAt ?? item.recordedAt} />
                  </p>
                </div>
                <div class="doubt">
                  <span>
                    <span class="muted">doubt</span> <b>{figure(item.doubt)}</b>
                  </span>
                  <span class="bar">
                    <span style={{ width: `${(100 * item.doubt) / most}%` }} />
                  </span>
                </div>
              </li>
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}
