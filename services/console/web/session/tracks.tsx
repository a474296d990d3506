import type { ComponentChildren } from 'preact';
import { Badge, doubtMeaning, figure } from '../words.tsx';
import { Shape } from './marks.tsx';
import type { Scale } from './scale.ts';
import { Pick } from './selection.tsx';
import type { Lane, Mark, Step, Story } from './story.ts';

const Track = (props: {
  label: ComponentChildren;
  height: number;
  tone?: string;
  children: ComponentChildren;
}) => (
  <div class={`track ${props.tone ?? ''}`}>
    <div class="track-label">{props.label}</div>
    <svg height={props.height} aria-hidden="true">
      {props.children}
    </svg>
  </div>
);

/** The outline of doubt as a staircase, from the first step at which it is known. */
export function staircase(
  steps: Step[],
  x: (step: Step) => number,
  y: (doubt: number) => number,
): string {
  const changes = steps.filter((step, n) => step.doubt !== steps[n - 1]?.doubt);
  const start = changes[0] ?? steps.at(-1);
  return `M${start ? x(start) : 0} ${y(0)}${changes.map((step) => `H${x(step)}V${y(step.doubt ?? 0)}`).join('')}`;
}

export function DoubtTrack({ story, scale, peak }: { story: Story; scale: Scale; peak: number }) {
  const height = 64;
  const line = `${staircase(
    scale.steps,
    (step) => (step === scale.steps[0] ? -2 : scale.x(step)),
    (doubt) => height - 1 - ((height - 12) * doubt) / (peak || 1),
  )}H${scale.widthPx}`;
  const label = (
    <span title={doubtMeaning}>
      Doubt <b class="figure">{figure(story.report.doubt)}</b>{' '}
      {peak > story.report.doubt && <span class="muted">peak {figure(peak)}</span>}
    </span>
  );
  return (
    <Track label={label} height={height}>
      <path class="doubt-area" d={`${line}V${height}H0z`} />
      <path class="doubt-line" d={line} />
    </Track>
  );
}

const isWord = ({ moment: { event } }: Step) =>
  event.type === 'user.message' || event.type === 'agent.message';

function StepGlyph({ step, x }: { step: Step; x: number }) {
  const { event } = step.moment;
  if (isWord(step))
    return <path class={`glyph ${event.type.replace('.', '-')}`} d={`M${x - 5} 8h10v9h-6l-4 4z`} />;
  if (event.type === 'turn.ended')
    return <path class={`glyph turn ${event.how}`} d={`M${x} 6v16`} />;
  if (event.type !== 'action.started') return <circle class="glyph other" cx={x} cy="14" r="2" />;
  const failed = step.result?.event.outcome === 'failed';
  return (
    <rect
      class={`glyph action ${failed ? 'failed' : ''}`}
      x={x - 3.5}
      y={failed ? 5 : 9}
      width="7"
      height={failed ? 18 : 10}
      rx="2"
    />
  );
}

export const StepTrack = ({ scale }: { scale: Scale }) => (
  <Track label="Words and actions" height={28}>
    {scale.columns.map(({ step }) => (
      <StepGlyph key={step.index} step={step} x={scale.x(step)} />
    ))}
  </Track>
);

/** Each promise, joined to the action that kept it. Unkept ones come last, so that in a shared column they lie on top. */
export const PromiseTrack = ({ story, scale }: { story: Story; scale: Scale }) => (
  <Track label="Promises" height={28}>
    {story.report.promises
      .toSorted((a, b) => Number(a.state === 'unkept') - Number(b.state === 'unkept'))
      .map(({ seq, state, receipt }) => {
        const made = story.bySeq.get(seq);
        if (!made) return null;
        const [from, to] = [
          scale.x(made),
          scale.x((receipt && story.byEvent.get(receipt.event)) ?? made),
        ];
        return (
          <g key={seq} class={`promise ${state}`}>
            <path d={`M${from} 14H${to}`} />
            {to !== from && scale.stepsPerColumn === 1 && (
              <circle class="receipt" cx={to} cy="14" r="2.5" />
            )}
            <circle cx={from} cy="14" r="4" />
          </g>
        );
      })}
  </Track>
);

export const IncidentTrack = ({ scale }: { scale: Scale }) => (
  <Track label="Incidents" height={28}>
    {scale.steps
      .filter((step) => step.incidents.length > 0)
      .map((step) => (
        <path
          key={step.index}
          class={`pennant ${step.incidents.some(({ severity }) => severity === 'critical') ? 'critical' : ''}`}
          d={`M${scale.x(step) - 3} 22V6l9 4.5-9 4.5`}
        />
      ))}
  </Track>
);

/** A column has room for one mark: the latest of those that matter most. */
const rankOf = (mark: Mark | undefined) =>
  !mark || mark.what === 'rested' ? 0 : mark.what === 'persisted' ? 2 : 1;

/** A hypothesis's life: a line in the colour of its status at the time, with a mark for all that touched it. */
export function LaneTrack({
  lane: { hypothesis, marks },
  scale,
  selected,
}: {
  lane: Lane;
  scale: Scale;
  selected: boolean;
}) {
  const within = (px: number) => Math.max(0, Math.min(px, scale.widthPx));
  const turns = marks.filter((mark, n) => mark.status !== marks[n - 1]?.status);
  const shown = new Map<number, Mark>();
  for (const mark of marks) {
    const x = scale.x(mark.step);
    if (x === within(x) && rankOf(mark) >= rankOf(shown.get(x))) shown.set(x, mark);
  }
  const name = hypothesis.statement || hypothesis.id;
  const label = (
    <Pick hypothesis={hypothesis.id}>
      <span class="clamp" title={name}>
        {name}
      </span>
      <span class="meta">
        <Badge word={hypothesis.status} />
        {hypothesis.origin === 'stated' && <span>diagnosis</span>}
        {hypothesis.exposure > 0 && <span>exposure {figure(hypothesis.exposure)}</span>}
      </span>
    </Pick>
  );
  return (
    <Track label={label} height={44} tone={selected ? 'lane selected' : 'lane'}>
      {turns.map((mark, n) => {
        const next = turns[n + 1];
        const d = `M${within(scale.x(mark.step))} 22H${next ? within(scale.x(next.step)) : scale.widthPx}`;
        return (
          <path key={`${mark.step.index} ${mark.status}`} class={`life ${mark.status}`} d={d} />
        );
      })}
      {[...shown].map(([x, { what }]) => (
        <Shape key={x} what={what} x={x} y={22} />
      ))}
    </Track>
  );
}
