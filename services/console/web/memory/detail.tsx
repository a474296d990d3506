import { useGet } from '../api.ts';
import { Link, sessionUrl, setParameters, withQuery } from '../location.tsx';
import { evidenceUrl } from '../session/audit.ts';
import { Empty, Loaded } from '../states.tsx';
import { Ago, Badge, counted } from '../words.tsx';
import { Decisions } from './decisions.tsx';
import type { Brief, Detail, Objection } from './memory.ts';

const Memories = ({ list }: { list: Brief[] }) => (
  <ul class="standings">
    {list.map(({ id, text, verdict }) => (
      <li key={id}>
        <button type="button" class="link" onClick={() => setParameters({ memory: id })}>
          {text}
        </button>
        <Badge word={verdict} />
      </li>
    ))}
  </ul>
);

/** The whole of the evidence once the vault has answered, and until then its excerpt. */
function Evidence({
  title,
  tenant,
  session,
  evidence,
}: Objection & { title: string; tenant: string }) {
  const whole = useGet<{ content: string }>(evidenceUrl(tenant, evidence.hash));
  return (
    <>
      <h3>{title}</h3>
      <pre>{whole.data?.content ?? evidence.excerpt}</pre>
      <p class="meta">
        <span>
          recorded by {evidence.by ?? 'an unnamed sender'} ({evidence.source})
        </span>
        {session && (
          <Link href={sessionUrl(tenant, session, { step: evidence.seq })}>in {session}</Link>
        )}
        <Ago at={evidence.at} />
      </p>
    </>
  );
}

function BlastRadius({ tenant, blastRadius: { sessions, memories, truncated } }: Detail) {
  const recalls = [...new Map(sessions.map((recall) => [recall.session, recall])).values()];
  return (
    <>
      <h3>Blast radius</h3>
      <p class="muted">
        {recalls.length + memories.length === 0
          ? 'No session has recalled it, and no memory derives from it.'
          : `If it is wrong, that reaches ${truncated ? 'more than ' : ''}${counted(recalls.length, 'session')} and ${counted(memories.length, 'derived memory', 'derived memories')}.`}
      </p>
      <Memories list={memories} />
      <ul class="standings">
        {recalls.map(({ session, agent, memory, at }) => (
          <li key={session}>
            <Link href={sessionUrl(tenant, session, { hypothesis: `recall:${memory}` })}>
              {session}
            </Link>
            <span class="meta">
              <span>{agent}</span>
              <Ago at={at} />
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

function Lineage({ memory }: { memory: Detail }) {
  const { tenant, session, hypothesis, evidence, objection, doubt, derivedFrom } = memory;
  return (
    <>
      <h3>Lineage</h3>
      <p>
        Requested by {memory.agent} in{' '}
        <Link href={sessionUrl(tenant, session, { hypothesis })}>{session}</Link>,{' '}
        <Ago at={memory.requestedAt} />.{derivedFrom.length > 0 && ' It derives from:'}
      </p>
      <Memories list={derivedFrom} />
      {evidence && (
        <Evidence
          title={memory.said ? 'What the user said' : 'Evidence for it'}
          {...{ tenant, session, evidence }}
        />
      )}
      {objection && <Evidence title="Evidence against it" tenant={tenant} {...objection} />}
      {doubt && <Evidence title="An agent’s doubt" tenant={tenant} {...doubt} />}
    </>
  );
}

export function MemoryDetail({
  tenant,
  id,
  onDecided,
}: {
  tenant: string;
  id: string;
  onDecided(): void;
}) {
  const detail = useGet<Detail>(
    withQuery(`/v1/memories/${encodeURIComponent(id)}`, { tenant }),
    true,
  );
  if (detail.error?.status === 404)
    return <Empty title="There is no such memory">It may have been deleted.</Empty>;
  const decided = () => {
    detail.reload();
    onDecided();
  };
  return (
    <Loaded from={detail}>
      {(memory) => (
        <>
          <h2 class="prose">{memory.text}</h2>
          <p>
            <Badge word={memory.verdict} /> <span class="muted">{memory.reason}</span>
          </p>
          <Decisions memory={memory} onDecided={decided} />
          <Lineage memory={memory} />
          <BlastRadius {...memory} />
          <h3>History</h3>
          <ol class="history">
            {memory.history.map(({ version, verdict, reason, at }) => (
              <li key={version}>
                <span>
                  <Badge word={verdict} />
                </span>
                <span>
                  {reason}{' '}
                  <span class="muted">
                    <Ago at={at} />
                  </span>
                </span>
              </li>
            ))}
          </ol>
        </>
      )}
    </Loaded>
  );
}
