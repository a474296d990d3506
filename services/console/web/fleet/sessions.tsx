import type { Tally } from '../../../../lib/state/sessions/listings.ts';
import { useCaller } from '../api.ts';
import { Link, parameters, type Query, sessionUrl, withQuery } from '../location.tsx';
import { More, usePaged } from '../paged.tsx';
import { Empty, Loaded } from '../states.tsx';
import { Ago, counted, doubtMeaning, figure } from '../words.tsx';

interface Listed extends Tally {
  tenant: string;
  session: string;
  title?: string;
  agent: string;
  lastAt?: string;
  recordedAt: string;
  doubt: number;
}

/** Only the order by time has every session, so a search or a filter by findings uses it. */
export function sessionOrder(): string {
  const { q, session, has, sort } = parameters();
  return sort || (q || session || has ? 'newest' : 'worst');
}

function NoSessions({ sort, filtered }: { sort: string; filtered: boolean }) {
  if (sort !== 'newest') {
    return (
      <Empty
        title={`No current session here ${sort === 'doubt' ? 'is in debt' : 'has findings or debt'}`}
      >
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

function Row({ item, mostDoubt }: { item: Listed; mostDoubt: number }) {
  const spansTenants = useCaller().tenant === '*';
  const settled = item.findings - item.waiting;
  return (
    <li>
      <div class="grow">
        <Link class="row-link cut" href={sessionUrl(item.tenant, item.session)}>
          {item.title ?? item.session}
        </Link>
        <p class="meta">
          {item.title && <code class="cut">{item.session}</code>}
          <span>{item.agent}</span>
          {spansTenants && <span>{item.tenant}</span>}
          {item.waiting > 0 && <span class="bad">{figure(item.waiting)} waiting</span>}
          {settled > 0 && <span>{counted(settled, 'past finding')}</span>}
          {item.dismissed > 0 && <span>{figure(item.dismissed)} dismissed</span>}
          <Ago at={item.lastAt ?? item.recordedAt} />
        </p>
      </div>
      {item.doubt > 0 && (
        <div class="doubt">
          <span>
            <span class="muted">doubt</span> <b>{figure(item.doubt)}</b>
          </span>
          <span class="bar">
            <span style={{ width: `${(100 * item.doubt) / mostDoubt}%` }} />
          </span>
        </div>
      )}
    </li>
  );
}

export function Sessions({ filter }: { filter: Query }) {
  const [sort, { has }] = [sessionOrder(), parameters()];
  const list = usePaged<Listed>('/v1/sessions', 'sessions', { ...filter, sort, has });
  const mostDoubt = Math.max(0, ...(list.data?.items.map(({ doubt }) => doubt) ?? []));
  return (
    <Loaded from={list}>
      {({ items, more }) => (
        <>
          {items.length === 0 && more && <Empty title="None among the latest" />}
          {items.length === 0 && !more && (
            <NoSessions sort={sort} filtered={Object.values({ ...filter, has }).some(Boolean)} />
          )}
          {mostDoubt > 0 && <p class="aside muted">{doubtMeaning}</p>}
          <ul class="rows">
            {items.map((item) => (
              <Row key={`${item.tenant}/${item.session}`} item={item} mostDoubt={mostDoubt} />
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}
