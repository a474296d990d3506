import type { ComponentChildren } from 'preact';
import { useCaller, useGet } from '../api.ts';
import { parameters, setParameters, withQuery } from '../location.tsx';
import { More, usePaged } from '../paged.tsx';
import { Empty, Loaded } from '../states.tsx';
import { Ago, Badge } from '../words.tsx';
import type { Memory, Verdict } from './memory.ts';

function Row(props: {
  tenant: string;
  id: string;
  text: string;
  badge: string;
  children: ComponentChildren;
}) {
  const spansTenants = useCaller().tenant === '*';
  const open = () => {
    setParameters({ memory: props.id, of: spansTenants ? props.tenant : undefined });
    document.querySelector('.inspector')?.scrollIntoView({ block: 'nearest' });
  };
  return (
    <li>
      <div class="grow">
        <button
          type="button"
          class="link row-link"
          aria-current={parameters().memory === props.id}
          onClick={open}
        >
          <span class="clamp">{props.text}</span>
        </button>
        <p class="meta">
          {spansTenants && <span>{props.tenant}</span>}
          {props.children}
        </p>
      </div>
      <Badge word={props.badge} />
    </li>
  );
}

export function Queue() {
  const { tenant } = parameters();
  const list = usePaged<Memory>('/v1/memories/review', 'memories', { tenant });
  return (
    <Loaded from={list}>
      {({ items }) => (
        <>
          {items.length === 0 && (
            <Empty title="Nothing waits for review">
              A memory comes here when nobody has verified it, or when an agent doubts it.
            </Empty>
          )}
          <ul class="rows">
            {items.map((memory) => (
              <Row key={memory.id} {...memory} badge={memory.doubt ? 'doubted' : memory.verdict}>
                <span>{memory.agent}</span>
                <code>{memory.session}</code>
                <Ago at={memory.requestedAt} />
              </Row>
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}

/** The very search that agents make, so it shows what they would be given. */
export function Found({ tenant }: { tenant: string }) {
  const { q, user, agent } = parameters();
  const found = useGet<{
    memories: Pick<Memory, 'id' | 'text' | 'said' | 'verifier' | 'admittedAt'>[];
  }>(withQuery('/v1/memories', { tenant, q, user, agent }), true);
  return (
    <Loaded from={found}>
      {({ memories }) => (
        <>
          {memories.length === 0 && (
            <Empty title={q ? 'No admitted memory matches' : 'No memory has been admitted'}>
              What a user said is found only by a search that names that user.
            </Empty>
          )}
          <ul class="rows">
            {memories.map((memory) => (
              <Row key={memory.id} {...memory} tenant={tenant} badge="admitted">
                <span>
                  {memory.said
                    ? 'said, not checked'
                    : `checked by ${memory.verifier ?? 'an outside source'}`}
                </span>
                <Ago at={memory.admittedAt} />
              </Row>
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}

export function Audit() {
  const { tenant } = parameters();
  const list = usePaged<Verdict & { tenant: string; text?: string }>(
    '/v1/memories/audit',
    'verdicts',
    { tenant },
  );
  return (
    <Loaded from={list}>
      {({ items }) => (
        <>
          {items.length === 0 && (
            <Empty title="No verdicts yet">
              Every verdict on a memory is listed here, with who gave it.
            </Empty>
          )}
          <ul class="rows">
            {items.map((entry) => (
              <Row
                key={`${entry.id} ${entry.version}`}
                {...entry}
                text={entry.text ?? '(deleted)'}
                badge={entry.verdict}
              >
                <Ago at={entry.at} />
                <span>{entry.reason}</span>
              </Row>
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}
