import type { Signal } from '../../lib/core/signals.ts';
import { clip } from '../../lib/events/text.ts';
import { isClosing } from './incidents.ts';
import { limits } from './limits.ts';

/** What a person reads. Agents wrote parts of `lines`, so a sink has to show those as plain text. */
export interface Message {
  title: string;
  lines: string[];
  link?: string;
}

/** One bounded line, so that an agent's text cannot pass for a line of Debtwatch's own. */
const line = (text: string) =>
  clip(text, limits.alertLineChars).replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ');

const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const linkTo = (
  publicUrl: string | undefined,
  { session, tenant, incident }: Signal,
): string | undefined =>
  publicUrl &&
  `${publicUrl}/console/sessions/${encodeURIComponent(session)}?${new URLSearchParams({ tenant, incident })}`;

export function messageOf(signal: Signal, publicUrl: string | undefined): Message {
  const {
    kind,
    severity,
    tenant,
    agent,
    session,
    summary,
    quote,
    hypothesis,
    evidence = [],
    resolution,
  } = signal;
  const closing = isClosing(signal);
  const lines = [
    `Agent ${agent}, tenant ${tenant}, session ${session}`,
    summary,
    quote && `The agent said: “${quote}”`,
    hypothesis &&
      `Hypothesis (${hypothesis.status}, exposure ${hypothesis.exposure}, persistence ${hypothesis.persistence}): ${hypothesis.statement}`,
    ...evidence
      .slice(-limits.alertEvidence)
      .map(({ source, excerpt }) => `Evidence (${source}): ${excerpt}`),
    closing && resolution && `Closed because ${resolution}.`,
  ];
  return {
    title: line(`[${closing ? signal.change : severity}] ${kind}`),
    lines: lines.flatMap((text) => (text ? [line(text)] : [])),
    link: linkTo(publicUrl, signal),
  };
}

/** The commonest values, each with its count. */
function tally(values: string[]): string {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const shown = [...counts].sort((a, b) => b[1] - a[1]).slice(0, limits.digestNames);
  const rest = counts.size > shown.length ? [`and ${counts.size - shown.length} more`] : [];
  return [
    ...shown.map(([value, count]) => `${value} (${count.toLocaleString('en')})`),
    ...rest,
  ].join(', ');
}

/** Silence is one matter to a reader, whichever of its kinds noticed it. */
export const matterOf = ({ kind }: Signal): string =>
  kind.startsWith('silence.') ? 'silence' : kind;

/** One message for many signals of one matter, which all open incidents or all close them. */
export function digestOf(signals: [Signal, ...Signal[]], publicUrl: string | undefined): Message {
  const [first] = signals;
  const sessions = counted(
    new Set(signals.map(({ tenant, session }) => `${tenant}/${session}`)).size,
    'session',
  );
  const incidents = counted(signals.length, `${matterOf(first)} incident`);
  const severity =
    ['critical', 'warning'].find((level) => signals.some((signal) => signal.severity === level)) ??
    'info';
  const silent = matterOf(first) === 'silence' && !isClosing(first);
  const opened = silent ? `${sessions} fell silent together` : `${incidents} in ${sessions}`;
  const lines = [
    ...(silent
      ? ['When many fall silent at once, check first that their events still reach Debtwatch.']
      : []),
    `Kinds: ${tally(signals.map(({ kind }) => kind))}`,
    `Agents: ${tally(signals.map(({ tenant, agent }) => `${tenant}/${agent}`))}`,
    `For example, session ${first.session}: ${first.summary}${first.quote ? ` “${first.quote}”` : ''}`,
  ];
  const oneTenant = signals.every(({ tenant }) => tenant === first.tenant);
  return {
    title: line(
      isClosing(first) ? `[closed] ${incidents} in ${sessions}` : `[${severity}] ${opened}`,
    ),
    lines: lines.map(line),
    link:
      publicUrl &&
      `${publicUrl}/console/${oneTenant ? `?${new URLSearchParams({ tenant: first.tenant })}` : ''}`,
  };
}
