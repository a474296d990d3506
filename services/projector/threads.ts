import { on, once } from 'node:events';
import { availableParallelism, totalmem } from 'node:os';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Samples } from '../../lib/platform/metrics.ts';
import type { Settings } from '../../lib/platform/settings.ts';
import type { Runtime, Service, StartService } from '../../lib/state/runtime.ts';
import { paceCollections } from './heap.ts';
import { limits } from './limits.ts';
import { startProjector } from './projector.ts';

/** The embedded log gives all its partitions to one consumer. */
export function threadsFor(
  { embedded, projectorThreads }: Pick<Settings, 'embedded' | 'projectorThreads'>,
  cores = availableParallelism(),
  bytes = Math.min(totalmem(), process.constrainedMemory() || totalmem()),
): number {
  if (embedded) return 1;
  const room = Math.floor(Math.min(cores / limits.coresPerThread, bytes / limits.bytesPerThread));
  return projectorThreads ?? Math.max(Math.min(room, limits.defaultThreads), 1);
}

/** Runs `thread.ts`. It reports whether it is ready, and is sent a port for its samples, or `stop`. */
function startThread({ settings, metrics }: Runtime): Required<Service> {
  const worker = new Worker(new URL('./thread.js', import.meta.url), { workerData: settings });
  const done = once(worker, 'exit').then(() => {});
  let isReady = false;
  worker.on('message', (ready: boolean) => {
    isReady = ready;
  });
  metrics.include(async () => {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage(port2, [port2]);
    // A scrape without one thread's counts would look like a restart, so it fails.
    for await (const [samples] of on(port1, 'message', { close: ['close'] })) {
      port1.close();
      return samples as Samples;
    }
    throw new Error('a thread of the projector has ended');
  });
  return {
    ready: () => isReady,
    done,
    stop() {
      worker.postMessage('stop');
      return done.catch(() => {});
    },
  };
}

/**
 * A replica that folds on several threads. Each is a member of the consumer group, with its own connections
 * and cache, so they share nothing, and partitions move between them as they do between replicas.
 */
export const startThreads: StartService = async (runtime, app) => {
  paceCollections();
  const first = await startProjector(runtime, app);
  const length = threadsFor(runtime.settings) - 1;
  const all = [first, ...Array.from({ length }, () => startThread(runtime))];
  const done = Promise.race(all.flatMap((thread) => thread.done ?? []));
  // The owner may look at it late.
  done.catch(() => {});
  return {
    ready: () => all.every((thread) => thread.ready?.()),
    done,
    stop: async () => void (await Promise.all(all.map((thread) => thread.stop?.()))),
  };
};
