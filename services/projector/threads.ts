import { once } from 'node:events';
import { availableParallelism, totalmem } from 'node:os';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Metrics, Samples } from '../../lib/platform/metrics.ts';
import type { Settings } from '../../lib/platform/settings.ts';
import type { Service, StartService } from '../../lib/state/runtime.ts';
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

/** What a thread is started with. The two arrays are memory that all threads share. */
export interface ThreadData {
  thread: number;
  settings: Settings;
  heapSizes: Float64Array;
  seriesPlaces: BigInt64Array;
}

/** Runs `thread.ts`. It reports whether it is ready, and is sent a port for its samples, or `stop`. */
function startThread(workerData: ThreadData, metrics: Metrics): Required<Service> {
  const worker = new Worker(new URL('./thread.js', import.meta.url), { workerData });
  const done = once(worker, 'exit').then(() => {});
  const ended = new AbortController();
  worker.once('exit', () => ended.abort());
  let isReady = false;
  worker.on('message', (ready: boolean) => {
    isReady = ready;
  });
  metrics.include(async () => {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage(port2, [port2]);
    // Without an ended thread's counts a scrape would look like a restart, so it fails.
    const [samples] = await once(port1, 'message', { signal: ended.signal }).finally(() =>
      port1.close(),
    );
    return samples as Samples;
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
 * and cache, so partitions move between them as they do between replicas.
 */
export const startThreads: StartService = async (runtime) => {
  const { settings, metrics } = runtime;
  const heapSizes = new Float64Array(new SharedArrayBuffer(8 * threadsFor(settings)));
  const shared = { settings, heapSizes, seriesPlaces: metrics.places.shared };
  paceCollections(heapSizes, 0);
  const all: Required<Service>[] = [await startProjector(runtime)];
  for (let thread = 1; thread < heapSizes.length; thread += 1)
    all.push(startThread({ ...shared, thread }, metrics));
  const done = Promise.race(all.map((thread) => thread.done));
  // The owner may look at it late.
  done.catch(() => {});
  return {
    ready: () => all.every((thread) => thread.ready()),
    done,
    stop: async () => void (await Promise.all(all.map((thread) => thread.stop()))),
  };
};
