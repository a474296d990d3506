import { useRef, useState } from 'preact/hooks';
import { request, useCaller } from '../api.ts';
import { Confirm } from '../dialog.tsx';
import { withQuery } from '../location.tsx';
import { counted } from '../words.tsx';
import { type Item, type Memory, memoryPath } from './memory.ts';

const effects = {
  Approve: 'You vouch for this text: agents will find it by search.',
  Restore: 'You overrule the evidence against this text: agents will find it by search again.',
  Reject: 'No agent will find this text or save it again, and sessions that recalled it are told.',
  Delete: 'Its text and evidence are erased for good.',
};
export type Decision = keyof typeof effects;

function effectOf(decision: Decision, { said, twins }: Item): string {
  if (decision === 'Reject' && said)
    return `No agent will find this as the words of ${said.user ?? `${said.agent}’s user`}, and sessions that recalled it are told.`;
  const others =
    twins > 0 ? ` That goes for the ${counted(twins, 'other session')} that asked for it too.` : '';
  return effects[decision] + others;
}

function choicesFor({ verdict, doubt }: Memory): Decision[] {
  if (verdict === 'held' || doubt) return ['Approve', 'Reject', 'Delete'];
  return [
    verdict === 'admitted' ? 'Reject' : verdict === 'retracted' ? 'Restore' : 'Approve',
    'Delete',
  ];
}

interface Asking {
  decision: Decision;
  /** As the person saw it. The service refuses the decision if the memory has changed since. */
  item: Item;
}

function Question({
  decision,
  item,
  onClose,
  onSent,
}: Asking & { onClose(): void; onSent(done: boolean): void }) {
  const others = item.verdict === 'held' ? item.sameWrite : [];
  const [leftOut, setLeftOut] = useState<string[]>([]);
  // After a failure part of the way, a second try must not repeat what went through.
  const sent = useRef(new Set<string>());
  async function decide(reason: string): Promise<void> {
    const [rest, method] =
      decision === 'Delete' ? ['', 'DELETE'] : [`/${decision.toLowerCase()}`, 'POST'];
    const chosen = [item, ...others].filter(({ id }) => !leftOut.includes(id));
    try {
      for (const { id, version } of chosen.filter(({ id }) => !sent.current.has(id))) {
        await request(
          withQuery(memoryPath(id, rest), { tenant: item.tenant }),
          { reason, version },
          method,
        );
        sent.current.add(id);
      }
    } finally {
      onSent(chosen.every(({ id }) => sent.current.has(id)));
    }
  }
  const toggle = (id: string) =>
    setLeftOut(leftOut.includes(id) ? leftOut.filter((other) => other !== id) : [...leftOut, id]);
  return (
    <Confirm
      title={`${decision} this memory?`}
      verb={decision}
      reason={decision === 'Delete' ? undefined : 'optional'}
      act={decide}
      onClose={onClose}
    >
      <blockquote class="prose memory-text">{item.text}</blockquote>
      {others.length > 0 && (
        <ul class="memory-text" aria-label="From the same write">
          {others.map(({ id, text }) => (
            <li key={id}>
              <label>
                <input
                  type="checkbox"
                  checked={!leftOut.includes(id)}
                  onChange={() => toggle(id)}
                />
                {text}
              </label>
            </li>
          ))}
        </ul>
      )}
      <p class="muted">{effectOf(decision, item)}</p>
    </Confirm>
  );
}

/** `onSent` is told the decision once it went through, and nothing if it was refused. */
export function Decisions({ memory, onSent }: { memory: Item; onSent(decision?: Decision): void }) {
  const [asking, setAsking] = useState<Asking>();
  if (useCaller().role !== 'human') return null;
  return (
    <div class="line">
      {choicesFor(memory).map((decision, n, all) => (
        <button
          key={decision}
          type="button"
          class={decision === 'Delete' ? 'quiet' : n === 0 && all.length > 2 ? 'primary' : ''}
          onClick={() => setAsking({ decision, item: memory })}
        >
          {decision}
        </button>
      ))}
      {asking && (
        <Question
          {...asking}
          onClose={() => setAsking(undefined)}
          onSent={(done) => onSent(done ? asking.decision : undefined)}
        />
      )}
    </div>
  );
}
