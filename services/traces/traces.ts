import type { StartService } from '../../lib/state/runtime.ts';
import { serveGrpc } from './grpc.ts';
import { httpRoutes } from './http.ts';
import { Receiver } from './receiver.ts';
import { stageOf } from './stage.ts';

/** The OTLP endpoints, and the consumer that turns what they accepted into events. */
export const startTraces: StartService = async (runtime, app) => {
  const receiver = new Receiver(runtime);
  httpRoutes(receiver, app, runtime.logger);
  app.addHook('preClose', serveGrpc(receiver, app.server, runtime.logger));
  // Readiness is left out: a rebalance of the stage is no reason to turn senders away.
  const { done, stop } = await stageOf(runtime).start();
  return { done, stop };
};
