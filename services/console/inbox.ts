import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { severities } from '../../lib/core/kind.ts';
import { isKind, kinds } from '../../lib/core/signals.ts';
import type { RankQuery } from '../../lib/platform/store/store.ts';
import { callerOf, checked, scopeOf } from '../../lib/state/requests.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { type IndexName, keys, type Listed } from '../../lib/state/sessions/layout.ts';
import { inboxRange, severityOfScore } from '../../lib/state/sessions/listings.ts';
import { filterQuery, wantedBy } from '../../lib/state/sessions/lists.ts';
import { limits } from './limits.ts';

export interface AgentStanding {
  tenant: string;
  agent: string;
  waiting: number;
  critical: number;
  /** Incidents outside shadow mode that opened in each stretch of the last day, oldest first. */
  trend: number[];
}

/** What waits for a person, under the same filters as the list of it. */
export interface InboxTotals {
  waiting: number;
  critical: number;
  notices: number;
  sessions: number;
  /** There were too many to count them all. */
  atLeast: boolean;
  /** The worst, worst first. */
  agents: AgentStanding[];
}

const [dayMs, stretches] = [86_400_000, 12];
const inboxQuery = filterQuery.extend({ severity: z.enum(severities).optional() });
const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

/** It counts index entries, so it reads no session and needs no archive. */
export function inboxRoute({ tokens, sessions }: Runtime, app: FastifyInstance): void {
  app.get('/console/api/inbox', async (request): Promise<InboxTotals> => {
    const caller = await callerOf(tokens, request, 'reader', 'human', 'observer');
    const [scope, query] = [scopeOf(caller, request), checked(inboxQuery, request.query)];
    const [shards, matches] = await Promise.all([
      sessions.shards(),
      sessions.search.filter(query.q ?? ''),
    ]);
    const wanted = wantedBy(query, scope, caller.agent);
    const limit = Math.ceil(limits.countedIncidents / shards.length);

    async function read(index: IndexName, range: Omit<RankQuery, 'limit'> = {}) {
      const pages = await Promise.all(
        shards.map((shard) =>
          shard.ranking(keys.index(index, scope), { ...range, descending: true, limit }),
        ),
      );
      const entries = pages
        .flat()
        .map(({ member, score }) => ({ listed: JSON.parse(member) as Listed, score }))
        .filter(({ listed }) => wanted(listed) && matches(listed));
      return { entries, cut: pages.some(({ length }) => length === limit) };
    }

    const agents = new Map<string, AgentStanding>();
    function standingOf([tenant, , agent]: Listed): AgentStanding {
      const pair = `${tenant}/${agent}`;
      if (!agents.has(pair))
        agents.set(pair, {
          tenant,
          agent,
          waiting: 0,
          critical: 0,
          trend: Array(stretches).fill(0),
        });
      return agents.get(pair) as AgentStanding;
    }

    const sinceMs = Date.now() - dayMs;
    const [inbox, recent] = await Promise.all([
      read('inbox', query.severity && inboxRange(query.severity)),
      read('incidents', { min: sinceMs }),
    ]);
    for (const { listed, score } of inbox.entries) {
      standingOf(listed).waiting += 1;
      if (severityOfScore(score) === 'critical') standingOf(listed).critical += 1;
    }
    for (const { listed, score } of recent.entries) {
      if (listed[5] === 'shadow') continue;
      const stretch = Math.min(Math.floor((stretches * (score - sinceMs)) / dayMs), stretches - 1);
      const { trend } = standingOf(listed);
      trend[stretch] = (trend[stretch] ?? 0) + 1;
    }
    const ranked = [...agents.values()].sort(
      (a, b) => b.critical - a.critical || b.waiting - a.waiting || sum(b.trend) - sum(a.trend),
    );
    const waiting = inbox.entries.map(({ listed }) => listed);
    return {
      waiting: waiting.length,
      critical: sum(ranked.map(({ critical }) => critical)),
      notices: waiting.filter(([, , , kind = '']) => isKind(kind) && kinds[kind].notice).length,
      sessions: new Set(waiting.map(([tenant, session]) => `${tenant}/${session}`)).size,
      atLeast: inbox.cut,
      agents: ranked.slice(0, limits.rankedAgents),
    };
  });
}
