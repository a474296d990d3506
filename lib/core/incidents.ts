import { hash } from 'node:crypto';
import { limits } from './limits.ts';
import { isoTime, part, type Session, Table } from './session.ts';
import { type Finding, type Incident, type Kind, kinds, type Signal } from './signals.ts';
import type { Step } from './step.ts';

export interface StoredIncident extends Incident {
  /** Signals sent so far. */
  ordinal: number;
  /** Of its first opening: how many incidents came before, and the position in the session. */
  rank: number;
  seq: number;
  /** The log time of its latest opening. */
  logMs: number;
  dismissal?: Dismissal & {
    /** Whether it would be open but for the dismissal, and so opens again if that is undone. */
    stillHolds?: boolean;
    /** Later dismissals of the same incident. */
    others?: Dismissal[];
  };
  /** Someone has marked it as seen. */
  seen?: { by?: string };
}

export interface Dismissal {
  reason: string;
  by?: string;
}

export const incidents = new Table<StoredIncident>('incident');

/** How many incidents there are of each kind, and how many are open of each "kind severity". */
export const incidentCounts = part('incidents', () => ({
  all: {} as Record<string, number>,
  open: {} as Record<string, number>,
}));

export const incidentOf = (session: Session, kind: string, subject: string) =>
  incidents.get(session, `${kind} ${subject}`);

export const storeIncident = (session: Session, incident: StoredIncident): void =>
  incidents.put(session, `${incident.kind} ${incident.subject}`, incident);

const digest = (...parts: (string | number)[]) =>
  hash('sha256', JSON.stringify(parts)).slice(0, 24);

function send(step: Step, incident: StoredIncident, change: Signal['change']): void {
  const { session } = step;
  if (change !== 'updated' && change !== 'notice') {
    const { open } = incidentCounts.of(session);
    const series = `${incident.kind} ${incident.severity}`;
    open[series] = (open[series] ?? 0) + (change === 'opened' ? 1 : -1);
  }
  incident.ordinal += 1;
  incident.rules = step.rules.version;
  storeIncident(session, incident);
  const {
    rank: _rank,
    seq: _seq,
    logMs: _logMs,
    dismissal: _dismissal,
    seen: _seen,
    ...shown
  } = incident;
  const { agent, project } = session.head;
  // A session that was deleted and goes on has the same incidents again, counted from 1.
  const id = digest(incident.incident, incident.ordinal, incident.openedAt ?? '');
  step.output.signals.push({
    ...shown,
    id,
    change,
    tenant: session.tenant,
    session: session.id,
    agent,
    project,
  });
}

/**
 * Opens the incident, or sends the notice. If it is open already the finding replaces the old one, with a signal only when
 * `newsworthy`. Nothing happens to a kind that is off, a notice that was sent, or an incident that a human dismissed.
 */
export function raise(
  step: Step,
  kind: Kind,
  subject: string,
  finding: Finding,
  newsworthy = false,
): void {
  const { session } = step;
  const known = incidentOf(session, kind, subject);
  if (known?.state === 'open') {
    // Nobody has heard of what opened in history, so its going on live is news.
    const goesLive = known.backfill && !session.head.backfill;
    Object.assign(known, finding);
    if (goesLive) known.backfill = false;
    if (newsworthy || goesLive) send(step, known, 'updated');
    else storeIncident(session, known);
    return;
  }
  const { notice } = kinds[kind];
  const { mode, severity } = step.rules.handling(kind, step.logMs, finding.reason);
  if (mode === 'off' || (known && notice)) return;
  if (known?.dismissal) {
    noteWhileDismissed(session, known, true);
    return;
  }
  if (!known) {
    const { all } = incidentCounts.of(session);
    if ((all[kind] ?? 0) >= limits.sessionIncidents) return;
    all[kind] = (all[kind] ?? 0) + 1;
  }
  const incident: StoredIncident = {
    incident: digest(session.tenant, session.id, kind, subject),
    kind,
    subject,
    state: notice ? 'resolved' : 'open',
    severity,
    mode,
    backfill: session.head.backfill,
    enforcement: 'none',
    openedAt: isoTime(session.head.clockMs),
    ...finding,
    rules: step.rules.version,
    ordinal: known?.ordinal ?? 0,
    rank: known?.rank ?? incidents.size(session),
    seq: known?.seq ?? step.seq,
    logMs: step.logMs,
  };
  send(step, incident, notice ? 'notice' : 'opened');
}

function noteWhileDismissed(session: Session, incident: StoredIncident, stillHolds: boolean): void {
  if (!incident.dismissal || Boolean(incident.dismissal.stillHolds) === stillHolds) return;
  incident.dismissal.stillHolds = stillHolds;
  storeIncident(session, incident);
}

/** Opens an incident again, as it was when it was dismissed. */
export function reopen(step: Step, incident: StoredIncident): void {
  const openedAt = isoTime(step.session.head.clockMs);
  Object.assign(incident, { state: 'open', openedAt, closedAt: undefined, resolution: undefined });
  incident.logMs = step.logMs;
  send(step, incident, 'opened');
}

function close(
  step: Step,
  incident: StoredIncident,
  state: 'resolved' | 'lapsed',
  resolution: string,
): void {
  Object.assign(incident, { state, resolution, closedAt: isoTime(step.session.head.clockMs) });
  send(step, incident, state);
}

/** Resolves the incident if it is open. `resolution` completes "Resolved because …". */
export function resolve(step: Step, kind: Kind, subject: string, resolution: string): void {
  const incident = incidentOf(step.session, kind, subject);
  if (incident?.state === 'open') close(step, incident, 'resolved', resolution);
  else if (incident) noteWhileDismissed(step.session, incident, false);
}

/** A session's incidents, in the order in which they first opened. */
export const incidentsOf = (session: Session): StoredIncident[] =>
  incidents.all(session).sort((a, b) => a.rank - b.rank);

export function lapseAll(step: Step): void {
  for (const incident of incidentsOf(step.session)) {
    if (incident.state === 'open') close(step, incident, 'lapsed', 'the session expired');
  }
}
