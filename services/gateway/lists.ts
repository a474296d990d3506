import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { doubtOf } from '../../lib/core/debt/hypotheses.ts';
import { incidentCounts } from '../../lib/core/incidents.ts';
import { severities } from '../../lib/core/kind.ts';
import { isoTime } from '../../lib/core/session.ts';
import { kinds } from '../../lib/core/signals.ts';
import { callerOf, checked, scopeOf } from '../../lib/state/requests.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { ArchiveUnavailable } from '../../lib/state/sessions/archived.ts';
import { limits } from '../../lib/state/sessions/limits.ts';
import { inboxRange, isWaiting } from '../../lib/state/sessions/listings.ts';
import {
  filterQuery,
  type ListQuery,
  list,
  pageQuery,
  wantedBy,
} from '../../lib/state/sessions/lists.ts';
import { headed } from '../../lib/state/sessions/stub.ts';
import { sessionKey } from '../../lib/state/wire/messages.ts';

const time = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'must be an ISO 8601 date, or a time with a zone',
  )
  .transform(Date.parse);

const listQuery = pageQuery.extend({
  ...filterQuery.shape,
  since: time.optional(),
  until: time.optional(),
});
const sessionsQuery = listQuery.extend({
  state: z.enum(['live', 'ended', 'expired']).optional(),
  sort: z.enum(['newest', 'doubt', 'worst']).default('newest'),
  has: z.enum(['findings', 'dismissed']).optional(),
});
const incidentsQuery = listQuery.extend({
  state: z.enum(['open', 'resolved', 'lapsed']).optional(),
  severity: z.enum(severities).optional(),
  only: z.enum(['waiting', 'dismissed', 'shadow']).optional(),
});

const sessionIndexes = { newest: 'sessions', doubt: 'indebted', worst: 'worst' } as const;

const sum = (counts: Record<string, number> = {}) =>
  Object.values(counts).reduce((total, count) => total + count, 0);

const isWithin = (logMs: number, { since = 0, until = logMs }: z.output<typeof listQuery>) =>
  since <= logMs && logMs <= until;

/** The fleet's sessions and incidents. */
export function listRoutes({ tokens, sessions }: Runtime, app: FastifyInstance): void {
  const lister = (request: FastifyRequest) =>
    callerOf(tokens, request, 'reader', 'human', 'observer');

  async function page<Item>(
    request: FastifyRequest,
    query: z.output<typeof listQuery>,
    source: Pick<ListQuery<Item>, 'index' | 'fetch' | 'min' | 'max'>,
  ) {
    const caller = await lister(request);
    const scope = scopeOf(caller, request);
    const wanted = wantedBy(query, scope, caller.agent);
    const text = query.q || query.session;
    const found =
      text && source.index === 'sessions'
        ? await sessions.search.matching(text, wanted)
        : undefined;
    const matches = await sessions.search.filter(found ? '' : (query.q ?? ''));
    const { items, next } = await list(found ?? (await sessions.shards()), {
      ...source,
      scope,
      wanted: (listed) => wanted(listed) && matches(listed),
      after: query.cursor,
      limit: query.limit,
    });
    return { items, next: next?.join('.') };
  }

  app.get('/v1/sessions', async (request) => {
    const query = checked(sessionsQuery, request.query);
    const byTime = query.sort === 'newest';
    const { items, next } = await page(request, query, {
      index: sessionIndexes[query.sort],
      ...(byTime && { min: query.since, max: query.until }),
      async fetch([tenant, id], score) {
        const summary = await sessions.summary(tenant, id);
        if (!summary) return undefined;
        const { head, tally } = summary;
        const { agent, title, project, parent, phase: state } = head;
        const session = headed(sessionKey(tenant, id), head);
        const counts = incidentCounts.peek(session);
        // Search may still name a session that was deleted, and whose id is in use again.
        if (byTime && score !== head.firstLogMs) return undefined;
        if ((query.state ?? state) !== state || !isWithin(head.firstLogMs, query)) return undefined;
        if ((query.kind && !counts?.all[query.kind]) || (query.has && !tally[query.has]))
          return undefined;
        return {
          tenant,
          session: id,
          title,
          agent,
          project,
          parent,
          state,
          startedAt: isoTime(head.startedMs),
          lastAt: isoTime(head.clockMs),
          recordedAt: isoTime(head.firstLogMs),
          doubt: doubtOf(session),
          incidents: sum(counts?.all),
          openIncidents: sum(counts?.open),
          ...tally,
        };
      },
    });
    return { sessions: items, next };
  });

  app.get('/v1/incidents', async (request) => {
    const query = checked(incidentsQuery, request.query);
    const { state, severity, only } = query;
    let unavailable = 0;
    // Once the archive has failed this request, the rest of it does not wait for the archive again.
    const patienceMs = () => (unavailable > 0 ? 0 : limits.listedArchiveMs);
    const leaveOut = (error: Error) => {
      if (!(error instanceof ArchiveUnavailable)) throw error;
      unavailable += 1;
      return undefined;
    };
    const source =
      only === 'waiting'
        ? { index: 'inbox' as const, ...(severity && inboxRange(severity)) }
        : {
            index: state === 'open' ? ('open' as const) : ('incidents' as const),
            min: query.since,
            max: query.until,
          };
    const { items, next } = await page(request, query, {
      ...source,
      async fetch([tenant, session, agent, kind = '', subject = '', mode]) {
        if (only === 'shadow' && mode !== 'shadow') return undefined;
        const [found, head] = await Promise.all([
          sessions.incident(tenant, session, kind, subject, patienceMs()).catch(leaveOut),
          sessions.head(tenant, session),
        ]);
        if (!found || (state ?? found.state) !== found.state || !isWithin(found.logMs, query))
          return undefined;
        if (
          (severity ?? found.severity) !== found.severity ||
          (only === 'dismissed' && !found.dismissal)
        )
          return undefined;
        const { ordinal: _ordinal, rank: _rank, logMs, ...incident } = found;
        const flags = { notice: kinds[found.kind].notice, waiting: isWaiting(found) };
        return {
          tenant,
          session,
          title: head?.title,
          agent,
          ...incident,
          ...flags,
          recordedAt: isoTime(logMs),
        };
      },
    });
    return { incidents: items, next, unavailable: unavailable || undefined };
  });
}
