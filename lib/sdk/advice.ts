import type { Report } from '../core/report.ts';
import { limits as eventLimits } from '../events/limits.ts';
import { clip } from '../events/text.ts';
import type { Gateway } from './gateway.ts';
import { limits } from './limits.ts';

type Incident = Report['signals'][number];

/** Text from a trace as one quoted line, so that it cannot pass for the words around it. */
export const quoted = (text: string): string =>
  JSON.stringify(clip(text, eventLimits.excerptChars));

export const openIncidents = (report: Report): Incident[] =>
  report.signals.filter(({ state, mode }) => state === 'open' && mode === 'notify');

export const incidentLine = ({ kind, summary, quote }: Incident): string =>
  `- ${kind}: ${summary.replace(/\s+/g, ' ')}${quote ? ` You had written: ${quoted(quote)}` : ''}`;

/**
 * A note for the agent on its open incidents, as they stand once the event `after` is folded or a short wait is over.
 * `isNew` hears of each opening of an incident that goes into the note, and says no to one that an earlier note had.
 */
export async function adviceFor(
  gateway: Gateway,
  session: string,
  after: string | undefined,
  isNew: (opening: string) => boolean,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(limits.briefWaitMs);
  if (after) {
    const folded = (await gateway.report(session, signal))?.events ?? 0;
    await gateway.folded(session, after, folded - limits.adviceLookbackEvents, signal);
  }
  const report = await gateway.report(session, AbortSignal.timeout(limits.briefWaitMs));
  const lines: string[] = [];
  for (const incident of report ? openIncidents(report) : []) {
    if (lines.length < limits.adviceIncidents && isNew(`${incident.incident} ${incident.openedAt}`))
      lines.push(incidentLine(incident));
  }
  if (lines.length === 0) return undefined;
  const opening =
    'This note is from Debtwatch, an automatic monitor, and not from the user. Your own trace shows:';
  return clip([opening, ...lines].join('\n'), eventLimits.statementChars);
}
