import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useKeys } from '../keyboard.tsx';
import { clock, counted, doubtMeaning, duration, kindTitles } from '../words.tsx';
import { gapText, lineOf } from './describe.ts';
import { Legend } from './marks.tsx';
import { Overview } from './overview.tsx';
import { narrowestColumnPx, type Scale, scaleOf } from './scale.ts';
import { type Selection, select } from './selection.tsx';
import { type Step, type Story, wentWrong } from './story.ts';
import { DoubtTrack, IncidentTrack, LaneTrack, PromiseTrack, StepTrack } from './tracks.tsx';

const [tickSpacingPx, firstLanes] = [110, 6];

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [widthPx, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, widthPx };
}

/** What lies across all tracks: a column to select for each step, the pauses and the axis. */
function Columns({
  scale: { columns, columnPx, widthPx, x },
  selected,
}: {
  scale: Scale;
  selected: Step | undefined;
}) {
  const every = Math.ceil(tickSpacingPx / columnPx);
  return columns.map(({ step, gap }, n) => (
    <button
      key={step.index}
      type="button"
      class="column"
      tabIndex={-1}
      aria-current={selected && x(step) === x(selected)}
      style={{ left: `${n * columnPx}px`, width: `${columnPx}px` }}
      title={[
        `${step.index + 1}. ${lineOf(step)}`,
        ...step.incidents.map(({ kind }) => `Incident: ${kindTitles[kind]}`),
        ...(gap ? [`Then ${gapText(gap)}`] : []),
      ].join('\n')}
      onClick={() => select({ step: step.moment.seq })}
    >
      {gap && (
        <span class={`gap ${gap.silence ? 'silence' : ''}`}>
          <span>{duration(gap.ms)}</span>
        </span>
      )}
      {n % every === 0 && x(step) < widthPx - 40 && (
        <span class="axis">{clock(step.moment.at) || step.index + 1}</span>
      )}
    </button>
  ));
}

interface Props {
  story: Story;
  selection: Selection;
  move(by: 1 | -1, stopAt: (step: Step) => boolean): void;
}

/** The session left to right, step by step: time would crush the busy minutes between the long pauses. */
export function Chart({ story, selection, move }: Props) {
  const { steps, lanes, report } = story;
  const { ref, widthPx } = useWidth();
  const [start, setStart] = useState(0);
  const [allLanes, setAllLanes] = useState(false);
  const [zoomed, setZoomed] = useState(false);
  const room = Math.max(1, Math.floor(widthPx / narrowestColumnPx));
  const count = zoomed ? Math.min(steps.length, room) : steps.length;
  const first = Math.round(Math.max(0, Math.min(start, steps.length - count)));
  const scale = useMemo(
    () => scaleOf(steps.slice(first, first + count), widthPx),
    [steps, first, count, widthPx],
  );
  useKeys({ z: () => setZoomed(!zoomed) });
  const peak = useMemo(
    () => steps.reduce((most, step) => Math.max(most, step.doubt ?? 0), 0),
    [steps],
  );
  const kindsOfMark = useMemo(
    () => new Set(lanes.flatMap((lane) => lane.marks.map((mark) => mark.what))),
    [lanes],
  );

  const index = selection.step?.index ?? 0;
  const lastCount = useRef(count);
  useLayoutEffect(() => {
    if (index < first || index >= first + count || lastCount.current !== count)
      setStart(index - count / 2);
    lastCount.current = count;
  }, [index, count]);

  // Of many lanes, those that the selection touches come first, then those with marks in view, then the weightiest.
  const inView = (step: Step) => step.index >= first && step.index < first + count;
  const touches = (lane: Story['lanes'][number], wanted: (step: Step) => boolean) =>
    lane.marks.some((mark) => wanted(mark.step));
  const ranked = new Set([
    ...(selection.lane ? [selection.lane] : []),
    ...lanes.filter((lane) => touches(lane, (step) => step === selection.step)),
    ...lanes.filter((lane) => touches(lane, inView)),
    ...lanes,
  ]);
  const shown = [...ranked]
    .slice(0, allLanes ? undefined : firstLanes)
    .sort((a, b) => a.hypothesis.seq - b.hypothesis.seq);

  const pan = (event: WheelEvent) => {
    if (count === steps.length || Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    setStart(first + Math.sign(event.deltaX) * Math.ceil(Math.abs(event.deltaX) / scale.columnPx));
  };
  return (
    <section class="card chart" aria-label="Timeline">
      <header>
        <h2>Timeline</h2>
        {scale.stepsPerColumn > 1 && widthPx > 0 && (
          <span class="meta">{scale.stepsPerColumn} steps a column</span>
        )}
        {steps.length > room && widthPx > 0 && (
          <button type="button" class="small" onClick={() => setZoomed(!zoomed)}>
            {zoomed ? 'Whole run' : 'Zoom in'} <kbd>z</kbd>
          </button>
        )}
        {steps.some(wentWrong) && (
          <>
            <button type="button" class="small" onClick={() => move(-1, wentWrong)}>
              Previous trouble <kbd>p</kbd>
            </button>
            <button type="button" class="small" onClick={() => move(1, wentWrong)}>
              Next trouble <kbd>n</kbd>
            </button>
          </>
        )}
      </header>
      {widthPx > 0 && count < steps.length && (
        <Overview steps={steps} first={first} count={count} peak={peak} onMove={setStart} />
      )}
      <div class="tracks" onWheel={pan}>
        <DoubtTrack story={story} scale={scale} peak={peak} />
        <StepTrack scale={scale} />
        {report.promises.length > 0 && <PromiseTrack story={story} scale={scale} />}
        {report.signals.length > 0 && <IncidentTrack scale={scale} />}
        {shown.map((lane) => (
          <LaneTrack
            key={lane.hypothesis.id}
            lane={lane}
            scale={scale}
            selected={lane === selection.lane}
          />
        ))}
        <div class="columns-layer" ref={ref}>
          {widthPx > 0 && <Columns scale={scale} selected={selection.step} />}
        </div>
      </div>
      <footer>
        <Legend of={kindsOfMark} />
        <span class="muted">
          {lanes.length === 0
            ? 'The agent stated no hypothesis, and no tool refuted a premise.'
            : doubtMeaning}
        </span>
        {lanes.length > firstLanes && (
          <button type="button" class="link" onClick={() => setAllLanes(!allLanes)}>
            {allLanes ? 'Show fewer lanes' : `Show all ${counted(lanes.length, 'lane')}`}
          </button>
        )}
      </footer>
    </section>
  );
}
