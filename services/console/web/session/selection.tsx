import type { ComponentChildren } from 'preact';
import type { Report } from '../../../../lib/core/report.ts';
import { parameters, type Query, setParameters } from '../location.tsx';
import { showInspector } from '../show-inspector.ts';
import type { Story } from './story.ts';

/** Shows one thing in the inspector. An open incident stays open above it. */
export const select = (query: Query) =>
  setParameters({ step: undefined, hypothesis: undefined, evidence: undefined, ...query });

/** Selects, and brings the details into view. */
export function reveal(query: Query): void {
  select(query);
  showInspector();
}

export const openIncident = (incident: string) => select({ incident });

/** Undefined unless the address has the position of one of the session's events. */
export function stepInAddress({ events }: Report): number | undefined {
  const { step = '' } = parameters();
  return /^\d+$/.test(step) && Number(step) < events ? Number(step) : undefined;
}

/** What the address names that the session does not have. */
export function missingFrom({ report, laneOf, citations }: Story): string[] {
  const { incident, step, hypothesis, evidence } = parameters();
  return Object.entries({
    incident: incident && !report.signals.some((it) => it.incident === incident),
    step: step && stepInAddress(report) === undefined,
    hypothesis: hypothesis && !laneOf.has(hypothesis),
    evidence: evidence && !citations.some(({ hash }) => hash === evidence.toLowerCase()),
  }).flatMap(([name, isMissing]) => (isMissing ? name : []));
}

/** What the address selects. With no word there, the step that shows the incident or the session's worst trouble. */
export function selectionOf(story: Story) {
  const { hypothesis, evidence, incident } = parameters();
  const step = story.bySeq.get(stepInAddress(story.report) ?? -1);
  const cited = story.citations.filter(({ hash }) => hash === evidence?.toLowerCase());
  const lane = story.laneOf.get(hypothesis ?? '');
  const { signals } = story.report;
  const open = signals.filter(({ state }) => state === 'open');
  const worst = open.find(({ severity }) => severity === 'critical') ?? open[0] ?? signals[0];
  const implied = lane
    ? lane.marks[0]?.step
    : story.stepOfIncident.get(incident ?? worst?.incident ?? '');
  return {
    step:
      step ??
      implied ??
      story.steps.find(({ moment }) => moment.event.type !== 'session.started') ??
      story.steps[0],
    lane,
    // One text may have been recorded at several steps.
    evidence: cited.find(({ seq }) => story.bySeq.get(seq) === step) ?? cited[0],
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
  <button type="button" class="link" onClick={() => reveal(query)}>
    {children}
  </button>
);
