import { useMemo } from 'preact/hooks';
import { figure } from '../words.tsx';
import { persisted, type Step } from './story.ts';
import { staircase } from './tracks.tsx';

interface Props {
  steps: Step[];
  first: number;
  count: number;
  peak: number;
  onMove(first: number): void;
}

const height = 40;

/** The whole of a run that does not fit, with the part in view framed. Dragging or the arrow keys move the frame. */
export function Overview({ steps, first, count, peak, onMove }: Props) {
  const drawing = useMemo(() => {
    const ticks = (wanted: (step: Step) => unknown, y: number, length: number) =>
      steps.flatMap((step) => (wanted(step) ? `M${step.index + 0.5} ${y}v${length}` : [])).join('');
    const doubt = staircase(
      steps,
      (step) => step.index,
      (level) => height - ((height - 12) * level) / (peak || 1),
    );
    return (
      <>
        <path class="doubt-area" d={`${doubt}H${steps.length}V${height}z`} />
        <path
          class="tick"
          d={ticks((step) => step.result?.event.outcome === 'failed', height - 6, 6)}
        />
        <path
          class="tick user"
          d={ticks((step) => step.moment.event.type === 'user.message', height - 12, 12)}
        />
        <path class="tick silence" d={ticks((step) => step.gap?.silence, 0, 8)} />
        <path
          class="tick wrong"
          d={ticks((step) => step.incidents.length > 0 || persisted(step), 0, 14)}
        />
      </>
    );
  }, [steps, peak]);
  const drag = (event: PointerEvent) => {
    if (event.buttons !== 1) return;
    const element = event.currentTarget as HTMLElement;
    const { left, width } = element.getBoundingClientRect();
    element.setPointerCapture(event.pointerId);
    onMove(((event.clientX - left) / width) * steps.length - count / 2);
  };
  const press = (event: KeyboardEvent) => {
    const to = {
      ArrowLeft: first - count / 2,
      ArrowRight: first + count / 2,
      Home: 0,
      End: steps.length,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onMove(to);
  };
  const range = `steps ${figure(first + 1)} to ${figure(first + count)} of ${figure(steps.length)}`;
  return (
    <div class="track overview">
      <div class="track-label">
        <span>
          Whole run
          <br />
          <span class="muted">{range}</span>
        </span>
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label="Part of the run in view"
        aria-valuemin={0}
        aria-valuemax={steps.length - count}
        aria-valuenow={first}
        aria-valuetext={range}
        onPointerDown={drag}
        onPointerMove={drag}
        onKeyDown={press}
      >
        <svg
          height={height}
          viewBox={`0 0 ${steps.length} ${height}`}
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          {drawing}
          <rect class="frame" x={first} y="1" width={count} height={height - 2} />
        </svg>
      </div>
    </div>
  );
}
