import { useEffect, useId, useState } from 'preact/hooks';
import type { AgentTotals } from '../fleet.ts';
import { useCaller, useGet } from './api.ts';
import { parameters, setParameters } from './location.tsx';
import { Empty } from './states.tsx';

/** A drop-down bound to a parameter of the address. The first option has the value "". */
export const Choice = ({
  name,
  label,
  options,
}: {
  name: string;
  label: string;
  options: string[][];
}) => (
  <select
    aria-label={label}
    value={parameters()[name] ?? ''}
    onChange={(event) => setParameters({ [name]: event.currentTarget.value })}
  >
    {options.map(([value, text = value]) => (
      <option key={value} value={value}>
        {text}
      </option>
    ))}
  </select>
);

/** A text field bound to a parameter of the address, which follows once the typing pauses. */
export function Typed({ name, label, known }: { name: string; label: string; known?: string[] }) {
  const value = parameters()[name] ?? '';
  const [draft, setDraft] = useState<string>();
  const list = useId();
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => {
      setParameters({ [name]: draft });
      setDraft(undefined);
    }, 250);
    return () => clearTimeout(timer);
  }, [name, draft]);
  const shared = {
    'aria-label': label,
    placeholder: label,
    value: draft ?? value,
    onInput: (event: Event) => setDraft((event.target as HTMLInputElement).value),
  };
  if (!known) return <input type="search" {...shared} />;
  return (
    <>
      <input type="text" list={list} autocomplete="off" {...shared} />
      <datalist id={list}>
        {[...new Set(known)].sort().map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </>
  );
}

export const useAgents = (live = false) =>
  useGet<{ agents: AgentTotals[] }>('/console/api/fleet', live);

/** The one tenant in question: the token's, the one in the address, or the only one that has sessions. `known` are those that have. */
export function useTenant() {
  const caller = useCaller();
  const { data, error } = useAgents();
  const known =
    data || error ? [...new Set(data?.agents.map(({ tenant }) => tenant))].sort() : undefined;
  const only = known?.length === 1 ? known[0] : undefined;
  return { tenant: parameters().tenant || (caller.tenant === '*' ? only : caller.tenant), known };
}

export const TenantFilter = ({ known = [] }: { known?: string[] }) => (
  <div class="filters">
    <Typed name="tenant" label="Tenant" known={known} />
  </div>
);

export const ChooseTenant = ({ known }: { known: string[] }) => (
  <Empty title="Choose a tenant">
    Your token spans tenants, and this shows one at a time.
    <span class="actions">
      {known.slice(0, 20).map((name) => (
        <button key={name} type="button" onClick={() => setParameters({ tenant: name })}>
          {name}
        </button>
      ))}
    </span>
  </Empty>
);
