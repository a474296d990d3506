import { useEffect, useId, useState } from 'preact/hooks';
import type { AgentTotals } from '../fleet.ts';
import { useCaller, useGet } from './api.ts';
import { parameters, setParameters } from './location.tsx';
import { Empty } from './states.tsx';

/** A drop-down bound to a parameter of the address. Without that it shows `value`, or else the option "". */
export const Choice = ({
  name,
  label,
  options,
  value = parameters()[name] ?? '',
}: {
  name: string;
  label: string;
  options: string[][];
  value?: string;
}) => (
  <select
    aria-label={label}
    value={value}
    onChange={(event) => setParameters({ [name]: event.currentTarget.value })}
  >
    {options.map(([value, text = value]) => (
      <option key={value} value={value}>
        {text}
      </option>
    ))}
  </select>
);

/** What someone means by a name that they typed: a known one, whatever its case and the space around it. */
function meant(typed: string, known: string[] = []): string {
  if (known.includes(typed)) return typed;
  const text = typed.trim();
  if (known.includes(text)) return text;
  return known.find((name) => name.toLowerCase() === text.toLowerCase()) ?? text;
}

interface TypedProps {
  name: string;
  label: string;
  known?: string[];
  /** The parameter's name in older links. */
  formerly?: string;
}

/** A text field bound to a parameter of the address, which follows once the typing pauses. */
export function Typed({ name, label, known, formerly = name }: TypedProps) {
  const value = parameters()[name] ?? parameters()[formerly] ?? '';
  const [typed, setTyped] = useState<{ text: string; over: string }>();
  const list = useId();
  const wanted = typed && meant(typed.text, known);
  // What was typed stays on show, spaces and all, until something else changes the address.
  const draft = typed && [typed.over, wanted].includes(value) ? typed.text : undefined;
  useEffect(() => {
    if (!typed || wanted === undefined) return;
    if (draft === undefined) return setTyped(undefined);
    const timer = setTimeout(() => {
      setParameters({ [formerly]: undefined, [name]: wanted });
      setTyped({ text: typed.text, over: wanted });
    }, 250);
    return () => clearTimeout(timer);
  }, [name, draft, wanted]);
  const shared = {
    'aria-label': label,
    placeholder: label,
    value: draft ?? value,
    onInput: (event: Event) =>
      setTyped({ text: (event.target as HTMLInputElement).value, over: value }),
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
