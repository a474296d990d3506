import { once } from 'node:events';
import { Argument, Command } from 'commander';
import type { Runtime, Service, StartService } from '../../lib/state/runtime.ts';
import { createServer } from '../../lib/state/server.ts';
import { dataOption, interruption, withRuntime } from '../connect.ts';

const services: Record<string, () => Promise<StartService>> = {
  // The gateway takes spans too, so the trace stage runs with it.
  gateway: async () => {
    const { startGateway } = await import('../../services/gateway/gateway.ts');
    const { startTraces } = await import('../../services/traces/traces.ts');
    return (runtime, app) => startGateway(runtime, app).then(() => startTraces(runtime, app));
  },

  projector: async () => (await import('../../services/projector/threads.ts')).startThreads,

  memory: async () => (await import('../../services/memory/memory.ts')).startMemory,

  alerter: async () => (await import('../../services/alerter/alerter.ts')).startAlerter,

  console: async () => (await import('../../services/console/console.ts')).startConsole,
};

/** Runs the named services, or all of them, until a signal or a failure. `onListening` may run until they stop. */
export async function serve(
  runtime: Runtime,
  names: string[],
  onListening?: (url: string, stopping: AbortSignal) => Promise<void>,
): Promise<void> {
  const { settings, logger } = runtime;
  const interrupted = once(interruption(), 'abort');
  const stopping = new AbortController();
  const running = new Map<string, Service>();
  const app = createServer(runtime, running);
  try {
    // The embedded log and store are one file, so neither can lose writes that the other keeps.
    if (!settings.embedded) await runtime.directory.mirror.follow(stopping.signal, logger);
    for (const [name, load] of Object.entries(services)) {
      if (names.length === 0 || names.includes(name))
        running.set(name, await (await load())(runtime, app));
    }
    const url = await app.listen({ host: settings.host, port: settings.port });
    logger.info({ url, services: [...running.keys()], embedded: settings.embedded }, 'listening');
    const failures = [...running.values()].flatMap((service) => service.done ?? []);
    await Promise.race([
      interrupted,
      ...failures,
      ...(onListening ? [onListening(url, stopping.signal).then(() => interrupted)] : []),
    ]);
  } finally {
    stopping.abort();
    // Requests in hand may be waiting for a consumer, so they finish first.
    await app.close();
    await Promise.all([...running.values()].map((service) => service.stop?.()));
  }
  logger.info('stopped');
}

export const serveCommand = () =>
  new Command('serve')
    .description(
      'run services, on Kafka and Redis if the environment names them, and otherwise embedded',
    )
    .addArgument(
      new Argument('[service...]', 'all of them by default').choices(Object.keys(services)),
    )
    .option('--port <n>', 'the one port of all services (default: 7440)')
    .addOption(dataOption())
    .action((names: string[], flags) => withRuntime(flags, (runtime) => serve(runtime, names)));
