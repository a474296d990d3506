import { gapsOf, timesAdvised } from './coverage.ts';
import { doubtOf, type Hypothesis, hypotheses, statusOf } from './debt/hypotheses.ts';
import { refusals } from './fold.ts';
import { incidentsOf } from './incidents.ts';
import { memoriesOf } from './memory/records.ts';
import { promisesOf } from './promises/records.ts';
import { isoTime, type Session } from './session.ts';

function shown(hypothesis: Hypothesis) {
  const {
    standing: _standing,
    withdrawn: _withdrawn,
    contradictedSeq: _contradictedSeq,
    id,
    statement,
    ...rest
  } = hypothesis;
  return { id, statement, status: statusOf(hypothesis), ...rest };
}

/** All that Debtwatch has to say about a session. `analyze` and the gateway give the same. */
export function reportOf(session: Session) {
  const { agent, parent, project, user, title, phase, startedMs, clockMs } = session.head;
  return {
    session: session.id,
    tenant: session.tenant,
    agent,
    parent,
    project,
    user,
    title,
    state: phase,
    startedAt: isoTime(startedMs),
    lastAt: isoTime(clockMs),
    events: session.seen.count,
    doubt: doubtOf(session),
    hypotheses: hypotheses
      .all(session)
      .sort((a, b) => a.seq - b.seq || (a.id < b.id ? -1 : 1))
      .map(shown),
    signals: incidentsOf(session).map(
      ({ ordinal: _ordinal, rank: _rank, logMs: _logMs, ...incident }) => incident,
    ),
    promises: promisesOf(session),

    memories: memoriesOf(session),
    refused: refusals.all(session).sort((a, b) => a.seq - b.seq),
    gaps: gapsOf(session),
    advised: timesAdvised(session),
  };
}

export type Report = ReturnType<typeof reportOf>;
