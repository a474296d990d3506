import type { FastifyInstance } from 'fastify';
import { allTenants } from '../../lib/state/directory/tokens.ts';
import { callerOf, scopeOf } from '../../lib/state/requests.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { keys } from '../../lib/state/sessions/layout.ts';

/** Sums over the unexpired sessions of one kind of agent. */
export interface AgentTotals {
  tenant: string;
  agent: string;
  sessions: number;
  open: number;
  critical: number;
  exposure: number;
  persistence: number;
}

const columns: Record<string, 'sessions' | 'open' | 'exposure' | 'persistence'> = {
  sessions: 'sessions',
  incidents_open: 'open',
  debt_exposure: 'exposure',
  debt_persistence: 'persistence',
};

/** The fleet's totals, from the sums behind the gauges, so the cost does not grow with the sessions. */
export function fleetRoute({ tokens, sessions }: Runtime, app: FastifyInstance): void {
  app.get('/console/api/fleet', async (request) => {
    const caller = await callerOf(tokens, request, 'reader', 'human', 'observer');
    const scope = scopeOf(caller, request);
    const partitions = await Promise.all(
      (await sessions.shards()).map((shard) => shard.maps([keys.gauges])),
    );
    const agents = new Map<string, AgentTotals>();
    for (const [pair, sums] of partitions.flatMap(([stored]) => [...(stored ?? [])])) {
      const slash = pair.indexOf('/');
      const [tenant, agent] = [pair.slice(0, slash), pair.slice(slash + 1)];
      if ((scope !== allTenants && scope !== tenant) || (caller.agent ?? agent) !== agent) continue;
      const totals = agents.get(pair) ?? {
        tenant,
        agent,
        sessions: 0,
        open: 0,
        critical: 0,
        exposure: 0,
        persistence: 0,
      };
      agents.set(pair, totals);
      for (const [series, value] of Object.entries<number>(JSON.parse(sums))) {
        const [gauge = '', , severity] = series.split(' ');
        const column = columns[gauge];
        if (column) totals[column] += value;
        if (severity === 'critical') totals.critical += value;
      }
    }
    return { agents: [...agents.values()] };
  });
}
