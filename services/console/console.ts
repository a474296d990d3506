import type { StartService } from '../../lib/state/runtime.ts';
import { fleetRoute } from './fleet.ts';
import { inboxRoute } from './inbox.ts';
import { labellingRoutes } from './labelling/routes.ts';
import { pageRoutes } from './pages.ts';

export const startConsole: StartService = async (runtime, app) => {
  await pageRoutes(app);
  fleetRoute(runtime, app);
  inboxRoute(runtime, app);
  labellingRoutes(runtime, app);
  return {};
};
