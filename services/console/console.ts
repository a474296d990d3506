import type { StartService } from '../../lib/platform/runtime.ts';
import { fleetRoute } from './fleet.ts';
import { pageRoutes } from './pages.ts';

export const startConsole: StartService = async (runtime, app) => {
  await pageRoutes(app);
  fleetRoute(runtime, app);
  return {};
};
