import { callerOf, scopeOf } from '../../lib/state/requests.ts';
import { roles } from '../../lib/state/roles.ts';
import type { StartService } from '../../lib/state/runtime.ts';
import { limits as sessionLimits } from '../../lib/state/sessions/limits.ts';
import { sourcesOf } from '../../lib/state/sources/report.ts';
import { eventRoutes } from './events.ts';
import { listRoutes } from './lists.ts';
import { sessionRoutes } from './sessions.ts';

export const startGateway: StartService = async (runtime, app) => {
  // With the schema registered at the start, an outage of the registry does not stop intake.
  await runtime.publisher.records('', []);
  app.get('/v1/whoami', async (request) => {
    const { tenant, role, name, agent } = await callerOf(runtime.tokens, request, ...roles);
    return { tenant, role, name, agent };
  });
  app.get('/v1/sources', async (request) => {
    const caller = await callerOf(runtime.tokens, request, 'reader', 'human', 'observer');
    const all = await sourcesOf(runtime, scopeOf(caller, request));
    return { sources: all.filter(({ agent }) => (caller.agent ?? agent) === agent) };
  });
  eventRoutes(runtime, app);
  sessionRoutes(runtime, app);
  listRoutes(runtime, app);
  // A search that finds the Store down says so itself.
  const refresh = () => runtime.sessions.search.update().catch(() => {});
  const timer = setInterval(refresh, sessionLimits.searchRefreshMs).unref();
  return { stop: async () => clearInterval(timer) };
};
