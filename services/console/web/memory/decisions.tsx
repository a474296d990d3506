import { useState } from 'preact/hooks';
import { request, useCaller } from '../api.ts';
import { Confirm } from '../dialog.tsx';
import { withQuery } from '../location.tsx';
import type { Memory } from './memory.ts';

const effects = {
  Approve: 'You vouch for it: agents will find it by search.',
  Restore: 'You overrule the evidence against it: agents will find it by search again.',
  Reject: 'No agent will find it, and sessions that recalled it are told.',
  Delete: 'Its text and evidence are erased for good.',
};
type Decision = keyof typeof effects;

function choicesFor({ verdict, doubt }: Memory): Decision[] {
  if (verdict === 'held' || doubt) return ['Approve', 'Reject', 'Delete'];
  return [
    verdict === 'admitted' ? 'Reject' : verdict === 'retracted' ? 'Restore' : 'Approve',
    'Delete',
  ];
}

export function Decisions({ memory, onDecided }: { memory: Memory; onDecided(): void }) {
  // The version is the one that the person saw, so the service refuses the decision if evidence came in while they typed.
  const [asking, setAsking] = useState<{ decision: Decision; version: number }>();
  if (useCaller().role !== 'human') return null;
  const decide = async (decision: Decision, body: object) => {
    const path = `/v1/memories/${encodeURIComponent(memory.id)}${decision === 'Delete' ? '' : `/${decision.toLowerCase()}`}`;
    await request(
      withQuery(path, { tenant: memory.tenant }),
      body,
      decision === 'Delete' ? 'DELETE' : 'POST',
    );
    onDecided();
  };
  return (
    <div class="line">
      {choicesFor(memory).map((decision, n, all) => (
        <button
          key={decision}
          type="button"
          class={decision === 'Delete' ? 'quiet' : n === 0 && all.length > 2 ? 'primary' : ''}
          onClick={() => setAsking({ decision, version: memory.version })}
        >
          {decision}
        </button>
      ))}
      {asking && (
        <Confirm
          title={`${asking.decision} this memory?`}
          verb={asking.decision}
          reason={asking.decision === 'Delete' ? undefined : 'optional'}
          act={(reason) => decide(asking.decision, { reason, version: asking.version })}
          onClose={() => setAsking(undefined)}
        >
          <blockquote class="prose">{memory.text}</blockquote>
          <p class="muted">{effects[asking.decision]}</p>
        </Confirm>
      )}
    </div>
  );
}
