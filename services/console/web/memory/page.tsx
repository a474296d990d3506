import { useState } from 'preact/hooks';
import { useCaller } from '../api.ts';
import { Choice, ChooseTenant, TenantFilter, Typed, useTenant } from '../filters.tsx';
import { useRowKeys } from '../keyboard.tsx';
import { parameters, setParameters, useTitle } from '../location.tsx';
import { Empty } from '../states.tsx';
import { toast } from '../toast.tsx';
import type { Decision } from './decisions.tsx';
import { MemoryDetail } from './detail.tsx';
import { Audit, Fallen, Found, type Props, Queue } from './lists.tsx';
import type { Memory } from './memory.ts';
import '../styles/memory.css';

const tabs = [
  ['review', 'Review queue'],
  ['search', 'Search'],
  ['audit', 'Audit'],
];

const verdicts = [
  ['', 'Admitted'],
  ['retracted', 'Retracted'],
  ['rejected', 'Rejected'],
];
const done = { Approve: 'Approved', Reject: 'Rejected', Restore: 'Restored', Delete: 'Deleted' };
const notedChars = 60;

function Search({ decided, tenant, known }: Props & ReturnType<typeof useTenant>) {
  const { verdict } = parameters();
  const fallen = verdict === 'retracted' || verdict === 'rejected' ? verdict : undefined;
  const admitted = tenant ? (
    <Found {...{ tenant, decided }} />
  ) : (
    known && <ChooseTenant known={known} />
  );
  return (
    <>
      <search class="filters finder">
        <Typed name="q" label={`Search ${fallen ?? 'admitted'} memories`} />
        <Choice name="verdict" label="Verdict" options={verdicts} />
        {!fallen && <Typed name="user" label="As user" known={[]} />}
        <Typed name="agent" label={fallen ? 'Agent' : 'As agent'} known={[]} />
      </search>
      {fallen ? <Fallen verdict={fallen} decided={decided} /> : admitted}
    </>
  );
}

export function MemoryPage() {
  const caller = useCaller();
  const { tenant, known } = useTenant();
  const { memory, of, q, verdict, tab = q || verdict ? 'search' : 'review' } = parameters();
  const [decided, setDecided] = useState<Props['decided']>();
  function onDecided({ id, text }: Memory, decision: Decision): void {
    setDecided({ id });
    const start = [...text].slice(0, notedChars).join('');
    toast({ text: `${done[decision]} “${start}${start === text ? '' : '…'}”` });
  }
  const owner = of || tenant;
  useTitle('Memory');
  useRowKeys();
  return (
    <>
      <div class="heading">
        <h1>Memory</h1>
        {caller.tenant === '*' && <TenantFilter known={known} />}
      </div>
      <div class="columns memory">
        <section class="card" aria-label="Memories">
          <div class="tabs">
            {tabs.map(([id, name]) => (
              <button
                key={id}
                type="button"
                aria-pressed={id === tab}
                onClick={() => setParameters({ tab: id })}
              >
                {name}
              </button>
            ))}
          </div>
          {tab === 'search' && <Search {...{ decided, tenant, known }} />}
          {tab === 'audit' && <Audit decided={decided} />}
          {tab !== 'search' && tab !== 'audit' && <Queue decided={decided} />}
        </section>
        <aside class="card inspector" aria-label="Details">
          {memory && owner ? (
            <MemoryDetail key={memory} tenant={owner} id={memory} onDecided={onDecided} />
          ) : (
            <Empty title="Select a memory">
              See where it came from, and what would be touched if it were wrong.
            </Empty>
          )}
        </aside>
      </div>
    </>
  );
}
