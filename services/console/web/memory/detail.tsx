import { useGet } from '../api.ts';
import { Link, sessionUrl, setParameters, withQuery } from '../location.tsx';
import { evidenceUrl } from '../session/audit.ts';
import { Empty, Loaded } from '../states.tsx';
import { Ago, Badge, counted } from '../words.tsx';
import { type Decision, Decisions } from './decisions.tsx';
import {
  type Brief,
  type Detail,
  memoryPath,
  type Objection,
  reasonOf,
  type Verdict,
} from './memory.ts';

/** Longer text reads badly as a heading. */
const headingChars = 200;

const Memories = ({ list }: { list: Pick<Brief, 'id' | 'text' | 'verdict'>[] }) => (
  <ul class="standings">
    {list.map(({ id, text, verdict }) => (
      <li key={id}>
        <button type="button" class="link" onClick={() => setParameters({ memory: id })}>
          <span class="clamp">{text}</span>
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
  const { tenant, session, hypothesis, evidence, objection, doubt, overruled, derivedFrom } =
    memory;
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
      {overruled && (
        <Evidence title="Overruled evidence against it" tenant={tenant} {...overruled} />
      )}
      {doubt && <Evidence title="An agent’s doubt" tenant={tenant} {...doubt} />}
    </>
  );
}

const History = ({ entries }: { entries: Verdict[] }) => (
  <>
    <h3>History</h3>
    <ol class="history">
      {entries.map((entry) => (
        <li key={entry.version}>
          <span>
            <Badge word={entry.verdict} />
          </span>
          <span>
            {reasonOf(entry)}{' '}
            <span class="muted">
              <Ago at={entry.at} />
            </span>
          </span>
        </li>
      ))}
    </ol>
  </>
);

function Gone({ tenant, id }: { tenant: string; id: string }) {
  const { data } = useGet<{ history: Verdict[] }>(
    withQuery(memoryPath(id, '/history'), { tenant }),
  );
  const entries = data?.history ?? [];
  return (
    <>
      <Empty title="There is no such memory">{entries.length > 0 && 'It was deleted.'}</Empty>
      {entries.length > 0 && <History entries={entries} />}
    </>
  );
}

/** What else a decision on a held memory covers. */
function Alongside({ verdict, twins, sameWrite }: Detail) {
  if (verdict !== 'held') return null;
  return (
    <>
      {twins > 0 && <p class="muted">{counted(twins, 'other session')} asked for the same text.</p>}
      {sameWrite.length > 0 && <h3>From the same write</h3>}
      <Memories list={sameWrite.map((other) => ({ ...other, verdict }))} />
    </>
  );
}

export function MemoryDetail(props: {
  tenant: string;
  id: string;
  onDecided(memory: Detail, decision: Decision): void;
}) {
  const { tenant, id } = props;
  const detail = useGet<Detail>(withQuery(memoryPath(id), { tenant }), true);
  if (detail.error?.status === 404) return <Gone tenant={tenant} id={id} />;
  const sent = (memory: Detail, decision?: Decision) => {
    detail.reload();
    if (decision) props.onDecided(memory, decision);
  };
  return (
    <Loaded from={detail}>
      {(memory) => (
        <>
          <h2 class={`prose memory-text ${memory.text.length > headingChars ? 'long' : ''}`}>
            {memory.text}
          </h2>
          <Decisions memory={memory} onSent={(decision) => sent(memory, decision)} />
          <p>
            <Badge word={memory.verdict} /> <span class="muted">{memory.reason}</span>
          </p>
          <Alongside {...memory} />
          <Lineage memory={memory} />
          <BlastRadius {...memory} />
          <History entries={memory.history} />
        </>
      )}
    </Loaded>
  );
}
