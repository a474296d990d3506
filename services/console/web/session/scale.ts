import { persisted, type Step, wentWrong } from './story.ts';

export const narrowestColumnPx = 13;

/** Where steps lie on the chart. When there are more steps than room, several share a column. */
export interface Scale {
  /** The steps in view. */
  steps: Step[];
  /** For each column, the step that speaks for it, and its longest pause. */
  columns: { step: Step; gap: Step['gap'] }[];
  stepsPerColumn: number;
  columnPx: number;
  widthPx: number;
  /** The middle of the step's column, which for a step out of view is off the chart. */
  x(step: Step): number;
}

/** What makes a step stand out among its neighbours, strongest first. */
const distinctions: ((step: Step) => boolean)[] = [
  (step) => step.incidents.length > 0 || persisted(step),
  wentWrong,
  (step) => step.changes.length > 0,
  (step) => step.moment.event.type === 'user.message',
  (step) => step.result?.event.outcome === 'failed',
  (step) => step.moment.event.type === 'action.started',
];

export function scaleOf(steps: Step[], widthPx: number): Scale {
  const stepsPerColumn =
    Math.ceil(steps.length / Math.max(1, Math.floor(widthPx / narrowestColumnPx))) || 1;
  const columns = Array.from({ length: Math.ceil(steps.length / stepsPerColumn) }, (_, n) => {
    const shared = steps.slice(n * stepsPerColumn, (n + 1) * stepsPerColumn);
    const [gap] = shared.flatMap((step) => step.gap ?? []).sort((a, b) => b.ms - a.ms);
    return {
      step: distinctions.map((has) => shared.find(has)).find(Boolean) ?? (shared[0] as Step),
      gap,
    };
  });
  const [first, columnPx] = [steps[0]?.index ?? 0, widthPx / (columns.length || 1)];
  const x = (step: Step) => (Math.floor((step.index - first) / stepsPerColumn) + 0.5) * columnPx;
  return { steps, columns, stepsPerColumn, columnPx, widthPx, x };
}
