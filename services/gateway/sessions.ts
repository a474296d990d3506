import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { reportOf } from '../../lib/core/report.ts';
import { isoTime } from '../../lib/core/session.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import { limits } from '../../lib/state/limits.ts';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import { memoryKeys } from '../../lib/state/memories/rows.ts';
import { callerOf, checked, HttpError, mayRead, tenantOf } from '../../lib/state/requests.ts';
import { type Role, roles } from '../../lib/state/roles.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { StagedTraces } from '../../lib/state/traces/staged.ts';

type Finder = (
  tenant: string,
  id: string,
) => Promise<{ agent: string; openedBy?: string } | undefined>;

const timelineQuery = z.object({
  cursor: z.coerce.number().int().nonnegative().default(0),
  limit: z.coerce.number().int().min(1).max(limits.pageItems).default(200),
});

/** One session and its evidence. */
export function sessionRoutes(runtime: Runtime, app: FastifyInstance): void {
  const { tokens, sessions, publisher } = runtime;
  const memoryShards = new MemoryShards(runtime);
  const staged = new StagedTraces(runtime);

  const headOf: Finder = (tenant, id) => sessions.head(tenant, id);

  /** A session's memories and recalls outlast it, and its spans come before it. */
  const anyTraceOf: Finder = async (tenant, id) => {
    const memories = await memoryShards.of(tenant);
    const traces = await Promise.all([
      headOf(tenant, id),
      memories.under('memory', memoryKeys.ofSession('memory', tenant, id), { limit: 1 }),
      memories.under('memory-recall', memoryKeys.ofSession('memory-recall', tenant, id), {
        limit: 1,
      }),
      staged.agentsOf(tenant, id),
    ]);
    return traces.flat().find(Boolean);
  };

  async function named(request: FastifyRequest, find: Finder, ...allowed: Role[]) {
    const caller = await callerOf(tokens, request, ...allowed);
    const tenant = tenantOf(caller, request);
    const { id } = request.params as { id: string };
    const found = await find(tenant, id);
    if (!found || !mayRead(caller, found)) throw new HttpError(404, 'there is no such session');
    return { tenant, id };
  }

  app.get('/v1/sessions/:id', async (request, reply) => {
    const { tenant, id } = await named(request, headOf, ...roles);
    const session = await sessions.session(tenant, id);
    if (!session) throw new HttpError(404, 'there is no such session');
    // It tells a session from a deleted one that had the same id.
    reply.header('debtwatch-first-received', `${session.head.firstLogMs}`);
    return reportOf(session);
  });

  async function page<Item>(
    request: FastifyRequest,
    show: (entry: Entry) => Item,
    ...allowed: Role[]
  ) {
    const { tenant, id } = await named(request, headOf, ...allowed);
    const { cursor, limit } = checked(timelineQuery, request.query);
    const entries = await sessions.timeline(tenant, id, cursor, limit + 1);
    return {
      timeline: entries.slice(0, limit).map(show),
      next: entries.length > limit ? `${cursor + limit}` : undefined,
    };
  }

  app.get('/v1/sessions/:id/timeline', (request) =>
    page(request, ({ timeMs, ...entry }) => ({ at: isoTime(timeMs), ...entry })),
  );

  // Without any text, so that a sender can wait for its event to be folded.
  app.get('/v1/sessions/:id/outline', (request) =>
    page(
      request,
      ({ seq, event: { id, type }, refused, restsOn, changes }) => ({
        seq,
        event: { id, type },
        refused,
        restsOn,
        changes: changes?.map(({ hypothesis, status }) => ({ hypothesis, status })),
      }),
      ...roles,
    ),
  );

  app.delete('/v1/sessions/:id', async (request, reply) => {
    const { tenant, id } = await named(request, anyTraceOf, 'human');
    const at = new Date().toISOString();
    // The spans go first: after a failure in between, the session is still there to delete again.
    await staged.delete({ tenant, session: id, at });
    await publisher.command(tenant, { type: 'session.deleted', session: id, at });
    return reply.code(202).send({ deleted: id });
  });

  app.get<{ Params: { hash: string } }>('/v1/evidence/:hash', async (request) => {
    const caller = await callerOf(tokens, request);
    const tenant = tenantOf(caller, request);
    const hash = request.params.hash.toLowerCase();
    let copies = await sessions.evidence(tenant, hash);
    if (caller.agent !== undefined) {
      const heads = await Promise.all(copies.map(({ session }) => sessions.head(tenant, session)));
      copies = copies.filter((_, i) => heads[i]?.agent === caller.agent);
    }
    // A memory keeps its own copy, which outlasts the session's.
    if (copies.length === 0) {
      const kept = await (await memoryShards.of(tenant)).under(
        'memory-evidence',
        memoryKeys.vault(tenant, hash),
        { limit: 10 },
      );
      copies = kept
        .filter(({ agent }) => (caller.agent ?? agent) === agent)
        .map(({ id, agent: _agent, session = '', ...evidence }) => ({
          session,
          memory: id,
          ...evidence,
        }));
    }
    const [first] = copies.sort((a, b) => (a.at ?? '').localeCompare(b.at ?? ''));
    if (!first) throw new HttpError(404, 'there is no such evidence');
    // Anyone can work out a hash from a memory's text, and a session's id is all it takes to write to it.
    if (caller.role === 'agent' && caller.agent === undefined) {
      const { evidence, seq, at, source, by, content } = first;
      const origin = { evidence, seq, at, source, by };
      return { ...origin, hash, content, recorded: [origin] };
    }
    return {
      ...first,
      recorded: copies
        .slice(0, limits.pageItems)
        .map(({ content: _content, hash: _hash, ...origin }) => origin),
    };
  });
}
