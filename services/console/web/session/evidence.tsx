import type { Citation } from '../../../../lib/core/citation.ts';
import { useGet } from '../api.ts';
import { keepPlace } from '../location.tsx';
import { Loaded } from '../states.tsx';
import { fullTime } from '../words.tsx';
import { evidenceUrl } from './audit.ts';
import { lineOf, placeOf } from './describe.ts';
import { plain } from './layout.ts';
import { LongText } from './long-text.tsx';
import { Pick, reveal } from './selection.tsx';
import type { Step, Story } from './story.ts';

type Props = { story: Story; citation: Citation };

export const excerptsOf = ({ citations, bySeq }: Story, step: Step): string[] =>
  citations.flatMap(({ seq, excerpt }) => (bySeq.get(seq) === step ? excerpt : []));

export function Cited({ story, citation: { hash, seq, excerpt } }: Props) {
  const read = () => {
    keepPlace();
    reveal({ evidence: hash, step: seq });
  };
  return (
    <button type="button" class="link" onClick={read}>
      <small>{placeOf(story, seq)} · Read the evidence</small>
      <code class="clamp">{plain(excerpt) || '(no output)'}</code>
    </button>
  );
}

/** Evidence as the vault holds it, which may be more than the timeline kept. */
export function EvidenceView({ story, citation: { hash, seq, source, by, at, excerpt } }: Props) {
  const evidence = useGet<{ content: string }>(evidenceUrl(story.report.tenant, hash));
  const step = story.bySeq.get(seq);
  const failed = step?.result?.event.outcome === 'failed';
  return (
    <>
      <h2>Evidence</h2>
      <Loaded from={evidence}>
        {({ content }) => (
          <LongText name="Text" text={content} excerpts={[excerpt]} failed={failed} />
        )}
      </Loaded>
      <dl class="facts">
        <div>
          <dt>From</dt>
          <dd>
            <Pick step={seq}>
              {placeOf(story, seq)}
              {step && `, ${lineOf(step)}`}
            </Pick>
          </dd>
        </div>
        <div>
          <dt>Recorded by</dt>
          <dd>
            {by ?? 'an unnamed sender'} ({source === 'agent' ? 'the agent’s own word' : source})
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
