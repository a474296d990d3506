import { useState } from 'preact/hooks';
import type { Report } from '../../../lib/core/report.ts';
import { request, useCaller } from './api.ts';
import { Confirm } from './dialog.tsx';
import { withQuery } from './location.tsx';

export type Incident = Report['signals'][number];

interface Props {
  incident: Incident;
  of: { tenant: string; session: string; agent: string };
  onDone(): void;
}

/** The button that dismisses an incident. It is there for a human's token only. */
export function Dismiss({ incident, of: { tenant, session, agent }, onDone }: Props) {
  const { role, name } = useCaller();
  const [stage, setStage] = useState<'asking' | 'sent'>();
  if (incident.dismissal || role !== 'human') return null;
  const send = async (reason: string) => {
    const { kind, subject } = incident;
    const event = {
      id: `dismissal:${incident.incident}`,
      session,
      agent,
      type: 'incident.dismissed',
      kind,
      subject,
      reason,
    };
    await request(withQuery('/v1/events', { tenant }), event);
    setStage('sent');
    onDone();
  };
  return (
    <>
      <button
        type="button"
        class="small"
        disabled={stage === 'sent'}
        onClick={() => setStage('asking')}
      >
        {stage === 'sent' ? 'Dismissed' : 'Dismiss'}
      </button>
      {stage === 'asking' && (
        <Confirm
          title="Dismiss this incident?"
          verb="Dismiss for good"
          reason="required"
          act={send}
          onClose={() => setStage((now) => (now === 'sent' ? now : undefined))}
        >
          <blockquote>{incident.summary}</blockquote>
          <p class="muted">
            It will not open again. The audit keeps your reason under the name “{name}”.
          </p>
        </Confirm>
      )}
    </>
  );
}
