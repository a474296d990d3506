import type { Status } from '../../../../lib/core/debt/status.ts';
import type { Report } from '../../../../lib/core/report.ts';
import type { Notes } from '../../../../lib/core/timeline.ts';
import type { EventOf } from '../../../../lib/events/events.ts';
import { limits } from '../../limits.ts';
import type { Incident } from '../dismiss.tsx';
import { type Audit, citationsOf, type Moment } from './audit.ts';

export type Standing = NonNullable<Notes['changes']>[number];

/** One column of the timeline: an event, or an action together with its result. */
export interface Step {
  index: number;
  moment: Moment;
  result?: Moment & { event: EventOf<'action.finished'> };
  /** Each with the status and the wording that it had then. */
  restsOn: Standing[];
  changes: Standing[];
  /** The hypotheses that it contradicted or verified, at once or when a later event cited it. */
  judged: Standing[];
  /** Unknown in a later part of a long session, until it first changes there. */
  doubt: number | undefined;
  incidents: Incident[];
  /** A long pause after the step. It is a silence when someone was waiting for the agent. */
  gap?: { ms: number; silence: boolean };
}

export interface Mark {
  step: Step;
  what: 'declared' | 'rested' | 'persisted' | 'revised' | 'repaired' | Exclude<Status, 'candidate'>;
  /** How the hypothesis stood afterwards. */
  status: Status;
  statement: string;
}

export interface Lane {
  hypothesis: Report['hypotheses'][number];
  marks: Mark[];
}

export const persisted = (step: Step) =>
  step.restsOn.some(({ status }) => status === 'contradicted');
export const refuted = (step: Step) => step.judged.some(({ status }) => status === 'contradicted');
export const wentWrong = (step: Step) =>
  step.incidents.length > 0 || persisted(step) || refuted(step);

function judge(step: Step | undefined, verdict: Standing): void {
  const { hypothesis, status } = verdict;
  if (status !== 'contradicted' && status !== 'verified') return;
  if (!step?.judged.some((it) => it.hypothesis === hypothesis && it.status === status))
    step?.judged.push(verdict);
}

function changeOf(before: Mark | undefined, { status, statement }: Standing): Mark['what'] {
  if (status !== 'candidate') return status;
  if (!before?.statement) return 'declared';
  return before.statement === statement
    ? before.status === 'withdrawn'
      ? 'declared'
      : 'repaired'
    : 'revised';
}

/** Marks each pause on the step before it. A call that merely runs long is a silence too: the user hears nothing. */
function markGaps(timeline: Moment[], stepAfter: Step[], endAt: string | undefined): void {
  let [inTurn, unanswered] = [false, false];
  for (const [n, { event, at }] of timeline.entries()) {
    if (event.type === 'user.message' || event.type === 'agent.message')
      [inTurn, unanswered] = [true, event.type === 'user.message'];
    else if (event.type === 'action.started' || event.type === 'action.finished') inTurn = true;
    else if (event.type === 'turn.ended')
      [inTurn, unanswered] = [
        false,
        event.how === 'cut' || (unanswered && event.how === 'completed'),
      ];
    else if (event.type === 'turn.waiting' || event.type === 'session.ended')
      [inTurn, unanswered] = [false, false];
    const ms = Date.parse(timeline[n + 1]?.at ?? endAt ?? '') - Date.parse(at ?? '');
    const step = stepAfter[n];
    if (step && ms >= limits.shownGapMs)
      step.gap = { ms: ms + (step.gap?.ms ?? 0), silence: inTurn || unanswered };
  }
}

/** Turns a timeline into steps. `endAt` is the session's time now, which shows a pause that is still going on. */
export function stepsOf(timeline: Moment[], endAt?: string) {
  const steps: Step[] = [];
  const [bySeq, byEvent, byAction] = [
    new Map<number, Step>(),
    new Map<string, Step>(),
    new Map<string, Step>(),
  ];
  const marks = new Map<string, Mark[]>();
  const stepAfter: Step[] = [];
  let doubt = timeline[0]?.seq === 0 ? 0 : undefined;
  for (const moment of timeline) {
    const { event } = moment;
    const running = 'action' in event && !moment.refused ? byAction.get(event.action) : undefined;
    // Two sources may report one action. A second start after a result is another action with the same id.
    const known = event.type === 'action.started' && running?.result ? undefined : running;
    const step: Step = known ?? {
      index: steps.length,
      moment,
      restsOn: [],
      changes: [],
      judged: [],
      doubt,
      incidents: [],
    };
    if (!known) steps.push(step);
    if (event.type === 'action.started' && !moment.refused) byAction.set(event.action, step);
    if (event.type === 'action.finished' && (!step.result || event.source !== 'agent'))
      step.result = { ...moment, event };
    bySeq.set(moment.seq, step);
    if (event.source !== 'agent' || !byEvent.has(event.id)) byEvent.set(event.id, step);

    const marksOf = (id: string) => marks.get(id) ?? (marks.set(id, []).get(id) as Mark[]);
    for (const { hypothesis, status } of moment.restsOn ?? []) {
      const statement = marksOf(hypothesis).at(-1)?.statement ?? '';
      step.restsOn.push({ hypothesis, status, statement });
      marksOf(hypothesis).push({
        step,
        what: status === 'contradicted' ? 'persisted' : 'rested',
        status,
        statement,
      });
    }
    for (const change of moment.changes ?? []) {
      step.changes.push(change);
      judge(step, change);
      if ('evidence' in event) judge(byEvent.get(event.evidence), change);
      marksOf(change.hypothesis).push({
        step,
        what: changeOf(marksOf(change.hypothesis).at(-1), change),
        ...change,
      });
    }
    doubt = moment.doubt ?? doubt;
    const latest = steps.at(-1) as Step;
    latest.doubt = doubt;
    stepAfter.push(latest);
  }
  markGaps(timeline, stepAfter, endAt);
  return { steps, bySeq, byEvent, marks };
}

/** A session as the page shows it. The lanes that matter most come first. */
export function storyOf({ report, timeline, from }: Audit) {
  const isLast = from + timeline.length >= report.events;
  const { steps, bySeq, byEvent, marks } = stepsOf(timeline, isLast ? report.lastAt : undefined);
  // The event that cites a step may lie in another part of a long session.
  for (const { id: hypothesis, statement, counterEvidence, verification } of report.hypotheses) {
    for (const { seq } of counterEvidence)
      judge(bySeq.get(seq), { hypothesis, statement, status: 'contradicted' });
    if (verification)
      judge(bySeq.get(verification.evidence.seq), { hypothesis, statement, status: 'verified' });
  }
  const stepOfIncident = new Map<string, Step>();
  for (const incident of report.signals) {
    // A promise is shown by its words, and not by the end of its turn.
    const ids = incident.kind === 'promise.unkept' ? [incident.subject] : incident.events;
    const step = ids.map((id) => byEvent.get(id)).findLast(Boolean);
    step?.incidents.push(incident);
    if (step) stepOfIncident.set(incident.incident, step);
  }
  const flagged = new Set(report.signals.map((incident) => incident.hypothesis?.id));
  const lanes: Lane[] = report.hypotheses
    .map((hypothesis) => ({
      hypothesis,
      marks: (marks.get(hypothesis.id) ?? []).sort((a, b) => a.step.index - b.step.index),
    }))
    .sort(
      ({ hypothesis: a }, { hypothesis: b }) =>
        Number(flagged.has(b.id)) - Number(flagged.has(a.id)) ||
        b.persistence - a.persistence ||
        b.exposure - a.exposure,
    );
  const laneOf = new Map(lanes.map((lane) => [lane.hypothesis.id, lane]));
  const citations = citationsOf(report);
  return { report, steps, lanes, laneOf, bySeq, byEvent, stepOfIncident, citations, isLast };
}

export type Story = ReturnType<typeof storyOf>;
