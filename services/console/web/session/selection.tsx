import type { ComponentChildren } from 'preact';
import { parameters, type Query, setParameters } from '../location.tsx';
import type { Story } from './story.ts';

/** Shows one thing in the inspector. An open incident stays open above it. */
export const select = (query: Query) =>
  setParameters({ step: undefined, hypothesis: undefined, evidence: undefined, ...query });

export const openIncident = (incident: string) => select({ incident });

/** What the address selects. With no word there, the step that shows the incident or the session's worst trouble. */
export function selectionOf(story: Story) {
  const { step, hypothesis, evidence, incident } = parameters();
  const lane = story.laneOf.get(hypothesis ?? '');
  const { signals } = story.report;
  const open = signals.filter(({ state }) => state === 'open');
  const worst = open.find(({ severity }) => severity === 'critical') ?? open[0] ?? signals[0];
  const implied = lane
    ? lane.marks[0]?.step
    : story.stepOfIncident.get(incident ?? worst?.incident ?? '');
  return {
    step:
      story.bySeq.get(Number(step)) ??
      implied ??
      story.steps.find(({ moment }) => moment.event.type !== 'session.started') ??
      story.steps[0],
    lane,
    evidence,
  };
}

export type Selection = ReturnType<typeof selectionOf>;

export const Pick = ({
  children,
  ...query
}: {
  children: ComponentChildren;
  step?: number;
  hypothesis?: string;
}) => (
  <button type="button" class="link" onClick={() => select(query)}>
    {children}
  </button>
);
