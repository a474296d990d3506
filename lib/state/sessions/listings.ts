import { doubtOf } from '../../core/debt/hypotheses.ts';
import { incidents, type StoredIncident } from '../../core/incidents.ts';
import { type Severity, severities } from '../../core/kind.ts';
import type { Session } from '../../core/session.ts';
import { kinds } from '../../core/signals.ts';
import type { Write } from '../../platform/store/store.ts';
import { keys, type Listed, listing } from './layout.ts';

/*
 * Where a session and its incidents stand in each index. Scores are whole numbers, highest first.
 *
 *   sessions          every session, by the log time of its first event
 *   indebted, worst   unexpired sessions, by doubt and by what waits for a person
 *   incidents, open   by the log time of the latest opening
 *   inbox             what waits for a person, by severity and then by that time
 */

/** Whether it waits for a person: it is open, or a notice that nobody has seen or dismissed. */
export const isWaiting = ({ kind, mode, state, seen, dismissal }: StoredIncident): boolean =>
  mode === 'notify' && (state === 'open' || (kinds[kind].notice && !seen && !dismissal));

/** Larger than any log time. */
const severityStep = 1e14;
export const inboxRange = (severity: Severity) => {
  const min = severities.indexOf(severity) * severityStep;
  return { min, max: min + severityStep - 1 };
};
export const severityOfScore = (score: number) =>
  severities[Math.floor(score / severityStep)] as Severity;

/** A session's incidents, counted. Findings are those outside shadow mode that nobody dismissed. */
export interface Tally {
  findings: number;
  waiting: number;
  critical: number;
  dismissed: number;
}

export const noIncidents: Tally = { findings: 0, waiting: 0, critical: 0, dismissed: 0 };

export function tallyOf(session: Session): Tally {
  const tally = { ...noIncidents };
  for (const incident of incidents.all(session)) {
    if (incident.dismissal) tally.dismissed += 1;
    else if (incident.mode === 'notify') tally.findings += 1;
    if (!isWaiting(incident)) continue;
    tally.waiting += 1;
    if (incident.severity === 'critical') tally.critical += 1;
  }
  return tally;
}

export const listedDoubt = (session: Session): number =>
  session.head.phase === 'expired' ? 0 : doubtOf(session);

const listedAs = ({ tenant, id, head }: Session): Listed => [tenant, id, head.agent];

/** Its places by doubt and by trouble, or with no tally its leaving both. */
export function standing(session: Session, tally?: Tally): Write[] {
  const ranked = tally !== undefined && session.head.phase !== 'expired';
  const doubt = ranked ? doubtOf(session) : 0;
  const counts = ranked ? [tally.critical, tally.waiting, tally.findings, doubt] : [];
  const trouble = counts.reduce((score, count) => 1000 * score + Math.min(count, 999), 0);
  return [
    ...listing('indebted', listedAs(session), doubt || undefined),
    ...listing('worst', listedAs(session), trouble || undefined),
  ];
}

export const sessionListing = (session: Session, score?: number): Write[] =>
  listing('sessions', listedAs(session), score);

/** The member of `keys.titles`. Its time finds the session in the index of sessions. */
export type Titled = [tenant: string, session: string, firstLogMs: number, title: string];

export function titleListing({ tenant, id, head }: Session, logMs?: number): Write[] {
  if (!head.title) return [];
  const member = JSON.stringify([tenant, id, head.firstLogMs, head.title] satisfies Titled);
  return [
    logMs === undefined ? ['unrank', keys.titles, member] : ['rank', keys.titles, logMs, member],
  ];
}

/** All that decides an incident's places. It has a severity here only while it waits for a person. */
export type Placing = [
  kind: string,
  subject: string,
  logMs: number,
  state: 'open' | '',
  mode: 'shadow' | '',
  waiting: Severity | '',
];

export const placingOf = (incident: StoredIncident): Placing => [
  incident.kind,
  incident.subject,
  incident.logMs,
  incident.state === 'open' ? 'open' : '',
  incident.mode === 'shadow' ? 'shadow' : '',
  isWaiting(incident) ? incident.severity : '',
];

/** An incident's places, or with `listed` false its leaving them all. */
export function incidentListing(session: Session, placing: Placing, listed = true): Write[] {
  const [kind, subject, logMs, open, shadow, waiting] = placing;
  const notifying: Listed = [session.tenant, session.id, session.head.agent, kind, subject];
  const inShadow: Listed = [
    session.tenant,
    session.id,
    session.head.agent,
    kind,
    subject,
    'shadow',
  ];
  const [member, other] = shadow ? [inShadow, notifying] : [notifying, inShadow];
  return [
    ...listing('incidents', member, listed ? logMs : undefined),
    ...listing('open', member, listed && open ? logMs : undefined),
    ...listing('inbox', notifying, listed && waiting ? inboxRange(waiting).min + logMs : undefined),
    // It may have opened in the other mode before.
    ...listing('incidents', other),
    ...listing('open', other),
  ];
}

/** Every place of a session and its incidents. `logMs` is the partition's present log time. */
export const allListings = (
  session: Session,
  of: { tally: Tally; incidents: Placing[] },
  logMs: number,
): Write[] => [
  ...sessionListing(session, session.head.firstLogMs),
  ...standing(session, of.tally),
  ...titleListing(session, logMs),
  ...of.incidents.flatMap((placing) => incidentListing(session, placing)),
];
