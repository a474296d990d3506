import type { Citation } from '../../../../lib/core/evidence.ts';
import { useGet } from '../api.ts';
import { Loaded } from '../states.tsx';
import { fullTime } from '../words.tsx';
import { evidenceUrl } from './audit.ts';
import { describe } from './describe.ts';
import { Pick, select } from './selection.tsx';
import type { Step } from './story.ts';

export const Cited = ({ citation: { hash, seq, excerpt } }: { citation: Citation }) => (
  <button type="button" class="link" onClick={() => select({ evidence: hash, step: seq })}>
    <small>Read the evidence</small>
    <code class="cut">{excerpt || '(no output)'}</code>
  </button>
);

/** Evidence as the vault holds it, which may be more than the timeline kept. */
export function EvidenceView({ tenant, hash, step }: { tenant: string; hash: string; step: Step }) {
  const evidence = useGet<{ content: string }>(evidenceUrl(tenant, encodeURIComponent(hash)));
  const { event, by, at, seq } = step.result ?? step.moment;
  return (
    <>
      <h2>Evidence</h2>
      <Loaded from={evidence}>
        {({ content }) => <pre class="tall">{content || '(no output)'}</pre>}
      </Loaded>
      <dl class="facts">
        <div>
          <dt>From</dt>
          <dd>
            <Pick step={seq}>
              Step {step.index + 1}:{' '}
              {describe(step.moment.event)[step.result ? 1 : 0].slice(0, 160)}
            </Pick>
          </dd>
        </div>
        <div>
          <dt>Recorded by</dt>
          <dd>
            {by ?? 'an unnamed sender'} (
            {event.source === 'agent' ? 'the agent’s own word' : event.source})
          </dd>
        </div>
        {at && (
          <div>
            <dt>At</dt>
            <dd>{fullTime(at)}</dd>
          </div>
        )}
        <div>
          <dt>SHA-256</dt>
          <dd>
            <code>{hash}</code>
          </dd>
        </div>
      </dl>
    </>
  );
}
