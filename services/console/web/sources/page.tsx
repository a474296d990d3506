import type { SourceReport } from '../../../../lib/state/sources/report.ts';
import { useCaller, useGet } from '../api.ts';
import { parameters, useTitle, withQuery } from '../location.tsx';
import { Empty, Liveness, Loaded } from '../states.tsx';
import { Ago, Badge, figure } from '../words.tsx';

const Counts = ({ of }: { of: SourceReport['understood'] }) => (
  <dd>{of.map(({ what, count }) => `${what} (${figure(count)})`).join(', ') || 'Nothing'}</dd>
);

function healthOf({ lastSentAt, understood, gaps }: SourceReport): string {
  if (!lastSentAt) return 'unused';
  if (understood.length === 0) return 'unreadable';
  return gaps.length > 0 ? 'partial' : 'ok';
}

function Source({ source }: { source: SourceReport }) {
  const { name, role, token, tenant, agent, lastSentAt, understood, ignored, gaps } = source;
  const spansTenants = useCaller().tenant === '*';
  return (
    <section class="card source" aria-label={name}>
      <header>
        <h2>
          {name} <Badge word={healthOf(source)} />
        </h2>
        <p class="meta">
          <span>{role}</span>
          <code>{token}</code>
          {agent && <span>{agent}</span>}
          {spansTenants && <span>{tenant}</span>}
        </p>
      </header>
      <dl class="facts">
        <dt>Last sent</dt>
        <dd>{lastSentAt ? <Ago at={lastSentAt} /> : 'Never'}</dd>
        {lastSentAt && (
          <>
            <dt>Understood</dt>
            <Counts of={understood} />
            <dt>Ignored</dt>
            <Counts of={ignored} />
          </>
        )}
        {gaps.map(({ lacking, rules, remedy }) => (
          <div key={lacking}>
            <dt>Lacks</dt>
            <dd>
              <b>{lacking}</b>. {rules}. <span class="muted">{remedy}</span>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

/** What each token has sent, and which rules that leaves unable to work. */
export function SourcesPage() {
  const { tenant } = parameters();
  const all = useGet<{ sources: SourceReport[] }>(withQuery('/v1/sources', { tenant }), true);
  useTitle('Sources');
  return (
    <>
      <div class="heading">
        <h1>Sources</h1>
        <Liveness of={all} />
      </div>
      <Loaded from={all}>
        {({ sources }) =>
          sources.length > 0 ? (
            sources.map((source) => <Source key={source.token} source={source} />)
          ) : (
            <Empty title="No token can send yet">
              Make one with <code>debtwatch token create --tenant TENANT --role sender</code>.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
