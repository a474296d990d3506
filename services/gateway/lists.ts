import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { totals } from '../../lib/core/debt/hypotheses.ts';
import { incidentCounts } from '../../lib/core/incidents.ts';
import { isoTime, Session } from '../../lib/core/session.ts';
import { kindNames, severities } from '../../lib/core/signals.ts';
import { callerOf, checked, scopeOf } from '../../lib/state/requests.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Listed } from '../../lib/state/sessions/layout.ts';
import { type ListQuery, list, pageQuery } from '../../lib/state/sessions/lists.ts';

const time = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'must be an ISO 8601 date, or a time with a zone',
  )
  .transform(Date.parse);

const listQuery = pageQuery.extend({
  agent: z.string().optional(),
  /** Part of a session's id. */
  session: z.string().optional(),
  kind: z.enum(kindNames).optional(),
  since: time.optional(),
  until: time.optional(),
});
const sessionsQuery = listQuery.extend({
  state: z.enum(['live', 'ended', 'expired']).optional(),
  sort: z.enum(['newest', 'doubt']).default('newest'),
});
const incidentsQuery = listQuery.extend({
  state: z.enum(['open', 'resolved', 'lapsed']).optional(),
  severity: z.enum(severities).optional(),
});

const sum = (counts: Record<string, number> = {}) =>
  Object.values(counts).reduce((total, count) => total + count, 0);

/** The fleet's sessions and incidents, newest first. */
export function listRoutes({ tokens, sessions }: Runtime, app: FastifyInstance): void {
  async function page<Item>(
    request: FastifyRequest,
    query: z.output<typeof listQuery>,
    source: Pick<ListQuery<Item>, 'index' | 'fetch'>,
  ) {
    const caller = await callerOf(tokens, request, 'reader', 'human', 'observer');
    const byTime = source.index !== 'indebted';
    const wanted = ([, session, agent, kind]: Listed) =>
      (query.agent || agent) === agent &&
      (caller.agent ?? agent) === agent &&
      session.includes(query.session ?? '') &&
      (!kind || (query.kind ?? kind) === kind);
    const range = byTime ? { min: query.since, max: query.until } : {};
    const scope = scopeOf(caller, request);
    const { items, next } = await list(await sessions.shards(), {
      ...source,
      ...range,
      scope,
      wanted,
      after: query.cursor,
      limit: query.limit,
    });
    return { items, next: next?.join('.') };
  }

  app.get('/v1/sessions', async (request) => {
    const query = checked(sessionsQuery, request.query);
    const { since = 0, until = Number.POSITIVE_INFINITY } = query;
    const { items, next } = await page(request, query, {
      index: query.sort === 'doubt' ? 'indebted' : 'sessions',
      async fetch([tenant, id]) {
        const head = await sessions.head(tenant, id);
        if (
          !head ||
          (query.state ?? head.phase) !== head.phase ||
          head.firstLogMs < since ||
          head.firstLogMs > until
        )
          return undefined;
        const session = Object.assign(new Session(tenant, id, head.agent), { head });
        const counts = incidentCounts.peek(session);
        if (query.kind && !counts?.all[query.kind]) return undefined;
        const { agent, project, parent, phase: state } = head;
        const times = {
          startedAt: isoTime(head.startedMs),
          lastAt: isoTime(head.clockMs),
          recordedAt: isoTime(head.firstLogMs),
        };
        const doubt = totals.peek(session)?.doubt ?? 0;
        return {
          tenant,
          session: id,
          agent,
          project,
          parent,
          state,
          ...times,
          doubt,
          incidents: sum(counts?.all),
          openIncidents: sum(counts?.open),
        };
      },
    });
    return { sessions: items, next };
  });

  app.get('/v1/incidents', async (request) => {
    const query = checked(incidentsQuery, request.query);
    const { items, next } = await page(request, query, {
      index: query.state === 'open' ? 'open' : 'incidents',
      async fetch([tenant, session, agent, kind = '', subject = '']) {
        const found = await sessions.incident(tenant, session, kind, subject);
        if (
          !found ||
          (query.state ?? found.state) !== found.state ||
          (query.severity ?? found.severity) !== found.severity
        )
          return undefined;
        const { ordinal: _ordinal, rank: _rank, logMs, ...incident } = found;
        return { tenant, session, agent, ...incident, recordedAt: isoTime(logMs) };
      },
    });
    return { incidents: items, next };
  });
}
