import { Badge, figure } from '../words.tsx';
import { lineOf } from './describe.ts';
import { Cited } from './evidence.tsx';
import { Pick } from './selection.tsx';
import type { Lane, Mark, Story } from './story.ts';

export const markTitles: Record<Mark['what'], string> = {
  declared: 'Declared',
  rested: 'Rested on it',
  contradicted: 'Contradicted',
  persisted: 'Carried on',
  revised: 'Revised',
  repaired: 'Repaired',
  verified: 'Verified',
  withdrawn: 'Withdrawn',
};

const origins: Record<string, string> = {
  inferred: 'inferred from a tool’s output',
  stated: 'a diagnosis that the agent stated',
};

export function HypothesisView({
  lane: { hypothesis, marks },
  story,
}: {
  lane: Lane;
  story: Story;
}) {
  const { id, statement, status, origin, kind, derivedFrom, counterEvidence, verification } =
    hypothesis;
  const counts = [
    ['Exposure', hypothesis.exposure, 'Actions that rested on it while it was unverified'],
    ['Persistence', hypothesis.persistence, 'Those that began while it stood contradicted'],
    ['Momentum', hypothesis.momentum, 'Those since evidence last bore on it'],
  ] as const;
  return (
    <>
      <h2>{statement || id}</h2>
      <p class="meta">
        <Badge word={status} />
        <code>{id}</code>
        <span>{origins[origin] ?? kind}</span>
      </p>
      <dl class="counts">
        {counts.map(([name, count, meaning]) => (
          <div key={name} title={meaning}>
            <dt>{name}</dt>
            <dd class="figure">{figure(count)}</dd>
          </div>
        ))}
      </dl>
      {derivedFrom.length > 0 && <h3>Derived from</h3>}
      <ul class="standings">
        {derivedFrom.map((parent) => (
          <li key={parent}>
            <Pick hypothesis={parent}>
              {story.laneOf.get(parent)?.hypothesis.statement || parent}
            </Pick>
          </li>
        ))}
      </ul>
      {counterEvidence.length > 0 && <h3>Evidence against it</h3>}
      <div class="cites">
        {counterEvidence.map((citation) => (
          <Cited key={citation.seq} story={story} citation={citation} />
        ))}
      </div>
      {verification && (
        <>
          <h3>Verified by {verification.by ?? 'an outside source'}</h3>
          <div class="cites">
            <Cited story={story} citation={verification.evidence} />
          </div>
        </>
      )}
      <h3>History</h3>
      <ol class="history">
        {marks.map(({ step, what }) => (
          <li key={`${step.index} ${what}`}>
            <span class={what === 'persisted' || what === 'contradicted' ? 'bad' : 'muted'}>
              {markTitles[what]}
            </span>
            <Pick step={step.moment.seq}>
              <span class="cut">{lineOf(step)}</span>
            </Pick>
          </li>
        ))}
      </ol>
    </>
  );
}
