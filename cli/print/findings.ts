import type { Report } from '../../lib/core/report.ts';
import { redactText } from '../../lib/events/redaction.ts';
import { counted, plain, styled } from './terminal.ts';

const shownActions = 5;

function brief(text: string): string {
  const line = plain(redactText(text.slice(0, 2000)));
  return line.length > 160 ? `${line.slice(0, 159)}…` : line;
}

const detail = (label: string, text: string) => `      ${styled('dim', label.padEnd(10))}${text}`;

function describe(
  report: Report,
  incident: Report['signals'][number],
  inputs: Map<string, string>,
): string[] {
  const {
    kind,
    reason,
    severity,
    state,
    resolution,
    mode,
    summary,
    quote,
    evidence = [],
    openedAt,
  } = incident;
  const marks = [
    reason,
    openedAt,
    mode === 'shadow' && 'shadow',
    state === 'open' ? 'open' : resolution && `${state}: ${resolution}`,
  ];
  const lines = [
    `  ${styled(severity === 'critical' ? 'red' : 'yellow', `${kind} (${severity})`)}  ${styled('dim', plain(marks.filter(Boolean).join(' · ')))}`,
    `    ${plain(redactText(summary))}`,
  ];
  if (quote) lines.push(detail('said', `"${brief(quote)}"`));
  for (const { evidence: id, excerpt } of evidence)
    lines.push(detail('evidence', `${brief(excerpt)} ${styled('dim', `[${plain(id)}]`)}`));
  const hypothesis =
    incident.hypothesis && report.hypotheses.find(({ id }) => id === incident.subject);
  const persisted =
    kind === 'debt.persistence' && state === 'open' ? hypothesis?.persistence : undefined;
  const actions = hypothesis?.actions.slice(-(persisted ?? 0)) ?? [];
  if (actions.length > shownActions)
    lines.push(detail('leaned', styled('dim', `${actions.length - shownActions} earlier, then:`)));
  for (const action of actions.slice(-shownActions))
    lines.push(detail('leaned', brief(inputs.get(action) ?? action)));
  return lines;
}

/** The findings that would be sent and then, if asked for, those in shadow. */
const listed = ({ signals }: Report, withShadow: boolean) => [
  ...signals.filter(({ mode }) => mode !== 'shadow'),
  ...signals.filter(({ mode }) => mode === 'shadow' && withShadow),
];

/** The agent's stated diagnoses on which at least one write rested. */
export const diagnosesOf = ({ hypotheses }: Report) =>
  hypotheses.filter(({ origin, exposure }) => origin === 'stated' && exposure > 0);

function describeDiagnosis(diagnosis: Report['hypotheses'][number]): string[] {
  const { status, statement, exposure, persistence, verification, counterEvidence } = diagnosis;
  const writes = `${counted(exposure, 'write')} rested on it${persistence ? `, ${persistence} against the evidence` : ''}`;
  const settledBy = verification?.evidence ?? counterEvidence.at(-1);
  return [
    `  stated diagnosis (${status})  ${styled('dim', writes)}`,
    detail('said', `"${brief(statement)}"`),
    ...(settledBy ? [detail('evidence', brief(settledBy.excerpt))] : []),
  ];
}

/** Whether `findingsOf` has anything to say. */
export const isNotable = (report: Report, withShadow = false): boolean =>
  listed(report, withShadow).length + report.refused.length > 0 ||
  diagnosesOf(report).length > 0 ||
  report.memories.some(({ verdict }) => verdict !== 'admitted');

/** One session's findings, for a person. */
export function findingsOf(
  file: string,
  report: Report,
  inputs: Map<string, string>,
  withShadow = false,
): string {
  const about = `session ${report.session} · ${report.agent} · ${counted(report.events, 'event')} · doubt ${report.doubt}`;
  return [
    `${styled('bold', plain(file))}  ${styled('dim', plain(about))}`,
    ...listed(report, withShadow).flatMap((incident) => describe(report, incident, inputs)),
    ...diagnosesOf(report).flatMap(describeDiagnosis),
    ...report.memories
      .filter(({ verdict }) => verdict !== 'admitted')
      .map(({ id, verdict }) => `  memory ${plain(id)} is ${verdict}`),
    ...report.refused
      .slice(0, shownActions)
      .map(({ event, reason }) => `  event ${plain(event)} was refused: ${plain(reason)}`),
    ...(report.refused.length > shownActions
      ? [`  and ${report.refused.length - shownActions} more were refused`]
      : []),
    '',
  ].join('\n');
}
