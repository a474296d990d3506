// One more member of the projector's group, on a thread that `threads.ts` has started.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { createLogger } from '../../lib/platform/logger.ts';
import { openPlatform } from '../../lib/platform/open.ts';
import type { Settings } from '../../lib/platform/settings.ts';
import { runtimeOf } from '../../lib/state/runtime.ts';
import { limits } from './limits.ts';
import { projectorOf } from './projector.ts';

const parent = parentPort as MessagePort;
const settings = workerData as Settings;
const runtime = runtimeOf(await openPlatform(settings, createLogger(settings.logLevel)));
const consumer = await (await projectorOf(runtime)).start();

parent.on('message', async (message: MessagePort | 'stop') => {
  if (message === 'stop') await consumer.stop();
  else message.postMessage(await runtime.metrics.samples());
});
setInterval(() => parent.postMessage(consumer.ready()), limits.threadReportMs);

await consumer.done.finally(runtime.close);
// On a worker this ends the thread alone.
process.exit();
