import type { Citation } from '../../../../lib/core/citation.ts';
import type { Report } from '../../../../lib/core/report.ts';
import type { Entry } from '../../../../lib/core/timeline.ts';
import { limits as stateLimits } from '../../../../lib/state/limits.ts';
import { limits } from '../../limits.ts';
import { download, request, respond } from '../api.ts';
import { withQuery } from '../location.tsx';

/** A timeline entry as the gateway gives it. */
export type Moment = Omit<Entry, 'timeMs'> & { at?: string };

export interface Audit {
  report: Report;
  /** Differs when the session was deleted and its id used again. */
  firstReceived: string | null;
  /** The `seq` of the timeline's first entry. */
  from: number;
  timeline: Moment[];
}

export const sessionPath = (id: string) => `/v1/sessions/${encodeURIComponent(id)}`;

export const evidenceUrl = (tenant: string, hash: string) =>
  withQuery(`/v1/evidence/${hash}`, { tenant });

async function entries({ session, tenant }: Report, from: number, to: number): Promise<Moment[]> {
  const timeline: Moment[] = [];
  for (let cursor = from; cursor < to; cursor += stateLimits.pageItems) {
    const query = { tenant, cursor, limit: Math.min(stateLimits.pageItems, to - cursor) };
    const page = await request<{ timeline: Moment[] }>(
      withQuery(`${sessionPath(session)}/timeline`, query),
    );
    timeline.push(...page.timeline);
  }
  return timeline;
}

/**
 * The report, and the part of the timeline that begins at `partOf` it. Only entries that `last` lacks
 * are fetched, and `last` itself comes back when nothing has changed.
 */
export async function loadAudit(
  tenant: string | undefined,
  id: string,
  partOf: (report: Report) => number,
  last?: Audit,
) {
  const response = await respond(withQuery(sessionPath(id), { tenant }));
  const report: Report = await response.json();
  const firstReceived = response.headers.get('debtwatch-first-received');
  const from = partOf(report);
  const known =
    last?.from === from &&
    last.firstReceived === firstReceived &&
    last.report.events <= report.events
      ? last
      : undefined;
  if (known && JSON.stringify(known.report) === JSON.stringify(report)) return known;
  const held = known?.timeline ?? [];
  const added = await entries(
    report,
    from + held.length,
    Math.min(report.events, from + limits.consoleEvents),
  );
  return { report, firstReceived, from, timeline: [...held, ...added] };
}

/** All the evidence that a report cites. */
export const citationsOf = (report: Report): Citation[] => [
  ...report.signals.flatMap((incident) => incident.evidence ?? []),
  ...report.hypotheses.flatMap(({ counterEvidence, verification }) =>
    [...counterEvidence, verification?.evidence ?? []].flat(),
  ),
];

/** Saves the report, the whole timeline and the cited evidence as one file. */
export async function exportAudit(report: Report): Promise<void> {
  const evidence: unknown[] = [];
  for (const [hash, { excerpt: _excerpt, ...origin }] of new Map(
    citationsOf(report).map((citation) => [citation.hash, citation]),
  )) {
    const { content } = await request<{ content: string }>(evidenceUrl(report.tenant, hash));
    evidence.push({ ...origin, content });
  }
  const timeline = await entries(report, 0, report.events);
  const audit = {
    format: 'debtwatch-audit',
    version: 1,
    exportedAt: new Date().toISOString(),
    report,
    timeline,
    evidence,
  };
  download(
    `audit-${report.session}.json`,
    new Blob([JSON.stringify(audit, null, 2)], { type: 'application/json' }),
  );
}
