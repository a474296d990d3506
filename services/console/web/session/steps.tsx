import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Empty } from '../states.tsx';
import { Badge, clock } from '../words.tsx';
import { describe, gapText } from './describe.ts';
import { reveal } from './selection.tsx';
import { persisted, refuted, type Step } from './story.ts';

const [rowPx, visibleRows, spareRows] = [32, 12, 12];

function Row({ step, row, selected }: { step: Step; row: number; selected: boolean }) {
  const { event, seq, at, refused } = step.moment;
  const [label, text] = describe(event);
  return (
    <button
      type="button"
      class={`step ${event.type.replace('.', '-')}`}
      style={{ top: `${row * rowPx}px`, height: `${rowPx}px` }}
      aria-current={selected}
      tabIndex={selected || row === 0 ? 0 : -1}
      onClick={() => reveal({ step: seq })}
    >
      <span class="number">{step.index + 1}</span>
      {at && <span class="time">{clock(at)}</span>}
      <span class="label cut">{label}</span>
      <span class={`text cut grow ${label ? '' : 'muted'}`}>{text.slice(0, 300)}</span>
      {step.gap && (
        <span class={`badge ${step.gap.silence ? 'warn' : ''}`}>then {gapText(step.gap)}</span>
      )}
      {refused && <Badge word="refused" />}
      {persisted(step) && <span class="badge bad">carried on</span>}
      {!persisted(step) && refuted(step) && <span class="badge bad">contradicts</span>}
      {!persisted(step) && !refuted(step) && step.result?.event.outcome === 'failed' && (
        <span class="badge">failed</span>
      )}
      {step.incidents.length > 0 && <span class="flag" role="img" aria-label="incident" />}
    </button>
  );
}

/** Every step, a line each. Only the lines near the visible ones exist, so its length costs nothing. */
export function StepList({ steps, selected }: { steps: Step[]; selected: Step | undefined }) {
  const list = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const index = steps.indexOf(selected as Step);
  const top = Math.max(0, first - spareRows);
  useLayoutEffect(() => {
    const element = list.current as HTMLDivElement;
    if (index < 0) return;
    const offset = index * rowPx - element.scrollTop;
    if (offset < 0 || offset > (visibleRows - 1) * rowPx)
      element.scrollTop = (index - visibleRows / 2) * rowPx;
    if (element.contains(document.activeElement))
      element.querySelector<HTMLElement>('[aria-current=true]')?.focus();
  }, [index]);
  return (
    <div
      ref={list}
      class="steps"
      style={{ maxHeight: `${visibleRows * rowPx}px` }}
      onScroll={(event) => setFirst(Math.floor(event.currentTarget.scrollTop / rowPx))}
    >
      {steps.length === 0 && <Empty title="No step has that text" />}
      <div style={{ height: `${steps.length * rowPx}px` }}>
        {steps.slice(top, first + visibleRows + spareRows).map((step, n) => (
          <Row key={step.index} step={step} row={top + n} selected={step === selected} />
        ))}
      </div>
    </div>
  );
}
