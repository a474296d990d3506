// One more member of the projector's group, on a thread that `threads.ts` has started.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { createLogger } from '../../lib/platform/logger.ts';
import { Metrics } from '../../lib/platform/metrics.ts';
import { openPlatform } from '../../lib/platform/open.ts';
import { runtimeOf } from '../../lib/state/runtime.ts';
import { paceCollections } from './heap.ts';
import { limits } from './limits.ts';
import { startProjector } from './projector.ts';
import type { ThreadData } from './threads.ts';

const parent = parentPort as MessagePort;
const { thread, settings, heapSizes, seriesPlaces } = workerData as ThreadData;
const platform = await openPlatform(settings, createLogger(settings.logLevel));
const runtime = runtimeOf(platform, new Metrics(seriesPlaces));
paceCollections(heapSizes, thread);

// Without this, a signing key that the Store has lost would go unnoticed on this thread.
const stopping = new AbortController();
await runtime.directory.mirror.follow(stopping.signal, runtime.logger);
const consumer = await startProjector(runtime);

parent.on('message', async (message: MessagePort | 'stop') => {
  if (message === 'stop') await consumer.stop();
  else message.postMessage(await runtime.metrics.samples());
});
setInterval(() => parent.postMessage(consumer.ready()), limits.threadReportMs);

await consumer.done.finally(() => {
  stopping.abort();
  return runtime.close();
});
// On a worker this ends the thread alone.
process.exit();
