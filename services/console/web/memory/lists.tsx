import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { useCaller } from '../api.ts';
import { parameters, setParameters } from '../location.tsx';
import { More, type Paged, usePaged } from '../paged.tsx';
import { showInspector } from '../show-inspector.ts';
import { Empty, Loaded } from '../states.tsx';
import { Ago, Badge, counted } from '../words.tsx';
import { type Item, type Memory, reasonOf, type Verdict } from './memory.ts';

/** The latest decision. Each is a new object, which has the lists read again. */
export interface Props {
  decided: { id: string } | undefined;
}

function useReloadOn(decided: Props['decided'], list: Paged<unknown>): void {
  const seen = useRef(decided);
  useEffect(() => {
    if (seen.current !== decided) list.reload();
    seen.current = decided;
  }, [decided]);
}

/** Once a decided item has left the queue, selects the one that followed it. */
function useNextItem(decided: Props['decided'], items: Item[] = []): void {
  const spansTenants = useCaller().tenant === '*';
  const last = useRef({ items, decided });
  useEffect(() => {
    const before = last.current.items;
    last.current.items = items;
    const isThere = (id?: string) => items.some((item) => item.id === id);
    if (!decided || decided === last.current.decided || isThere(decided.id)) return;
    last.current.decided = decided;
    const at = before.findIndex(({ id }) => id === decided.id);
    if (at < 0 || parameters().memory !== decided.id) return;
    const next = before.slice(at).find(({ id }) => isThere(id)) ?? items[at] ?? items.at(-1);
    if (!next) return;
    setParameters({ memory: next.id, of: spansTenants ? next.tenant : undefined });
    requestAnimationFrame(() =>
      document
        .querySelector<HTMLElement>('.row-link[aria-current=true]')
        ?.focus({ preventScroll: true }),
    );
  }, [decided, items]);
}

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
    showInspector();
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

export function Queue({ decided }: Props) {
  const { tenant } = parameters();
  const list = usePaged<Item>('/v1/memories/review', 'memories', { tenant });
  useReloadOn(decided, list);
  useNextItem(decided, list.data?.items);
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
                {memory.sameWrite.length > 0 && (
                  <span>with {counted(memory.sameWrite.length, 'more line')}</span>
                )}
                {memory.twins > 0 && <span>asked by {memory.twins + 1} sessions</span>}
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
export function Found({ tenant, decided }: Props & { tenant: string }) {
  const { q, user, agent } = parameters();
  type Hit = Pick<Memory, 'id' | 'text' | 'said' | 'verifier' | 'admittedAt'>;
  const list = usePaged<Hit>('/v1/memories', 'memories', { tenant, q, user, agent }, 100);
  useReloadOn(decided, list);
  return (
    <Loaded from={list}>
      {({ items: memories }) => (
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
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}

export function Fallen({ verdict, decided }: Props & { verdict: 'retracted' | 'rejected' }) {
  const { tenant, q, agent } = parameters();
  const list = usePaged<Memory>(`/v1/memories/${verdict}`, 'memories', { tenant, q, agent }, 100);
  useReloadOn(decided, list);
  return (
    <Loaded from={list}>
      {({ items, more }) => (
        <>
          {items.length === 0 && !more && (
            <Empty
              title={q || agent ? `No ${verdict} memory matches` : `No memory stands ${verdict}`}
            />
          )}
          <ul class="rows">
            {items.map((memory) => (
              <Row key={memory.id} {...memory} badge={memory.verdict}>
                <span>{memory.agent}</span>
                <span class="clamp">{memory.reason}</span>
              </Row>
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}

export function Audit({ decided }: Props) {
  const { tenant } = parameters();
  const list = usePaged<Verdict & { tenant: string; text?: string }>(
    '/v1/memories/audit',
    'verdicts',
    { tenant },
  );
  useReloadOn(decided, list);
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
                <span>{reasonOf(entry)}</span>
              </Row>
            ))}
          </ul>
          <More list={list} />
        </>
      )}
    </Loaded>
  );
}
