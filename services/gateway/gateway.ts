import { callerOf } from '../../lib/state/requests.ts';
import type { StartService } from '../../lib/state/runtime.ts';
import { startTraces } from '../traces/traces.ts';
import { eventRoutes } from './events.ts';
import { listRoutes } from './lists.ts';
import { sessionRoutes } from './sessions.ts';

export const startGateway: StartService = async (runtime, app) => {
  // With the schema registered at the start, an outage of the registry does not stop intake.
  await runtime.publisher.records('', []);
  app.get('/v1/whoami', async (request) => {
    const { tenant, role, name, agent } = await callerOf(runtime.tokens, request);
    return { tenant, role, name, agent };
  });
  eventRoutes(runtime, app);
  sessionRoutes(runtime, app);
  listRoutes(runtime, app);
  return startTraces(runtime, app);
};
