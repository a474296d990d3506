import { useState } from 'preact/hooks';
import { useCaller } from '../api.ts';
import { ChooseTenant, TenantFilter, Typed, useTenant } from '../filters.tsx';
import { useRowKeys } from '../keyboard.tsx';
import { parameters, setParameters, useTitle } from '../location.tsx';
import { Empty } from '../states.tsx';
import { MemoryDetail } from './detail.tsx';
import { Audit, Found, Queue } from './lists.tsx';

const tabs = [
  ['review', 'Review queue'],
  ['search', 'Search'],
  ['audit', 'Audit'],
];

export function MemoryPage() {
  const caller = useCaller();
  const { tenant, known } = useTenant();
  const { memory, of, q, tab = q ? 'search' : 'review' } = parameters();
  // Counts decisions, each of which starts the lists afresh.
  const [decided, setDecided] = useState(0);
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
          {tab === 'search' && (
            <search class="filters finder">
              <Typed name="q" label="Search admitted memories" />
              <Typed name="user" label="As user" known={[]} />
              <Typed name="agent" label="As agent" known={[]} />
            </search>
          )}
          {tab === 'search' &&
            (tenant ? (
              <Found key={decided} tenant={tenant} />
            ) : (
              known && <ChooseTenant known={known} />
            ))}
          {tab === 'audit' && <Audit key={decided} />}
          {tab !== 'search' && tab !== 'audit' && <Queue key={decided} />}
        </section>
        <aside class="card inspector" aria-label="Details">
          {memory && owner ? (
            <MemoryDetail
              key={memory}
              tenant={owner}
              id={memory}
              onDecided={() => setDecided((count) => count + 1)}
            />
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
