import { Owner } from '../../lib/platform/commit/owner.ts';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import { memoryFormat } from '../../lib/state/memories/rows.ts';
import type { StartService } from '../../lib/state/runtime.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { Answers } from './answers.ts';
import { gateRoutes } from './gate.ts';
import { reviewRoutes } from './review.ts';
import { MemoryWorker, verdictsTotal } from './worker.ts';

export const startMemory: StartService = async (runtime, app) => {
  const { log, registry, publisher, metrics } = runtime;
  const codec = new Codec(registry, 'memory');
  // With the schemas registered at the start, an outage of the registry does not stop requests.
  const [partitions] = await Promise.all([
    log.partitions('memory'),
    codec.register(),
    publisher.records('', []),
  ]);
  verdictsTotal(metrics);
  const answers = new Answers(log, codec);
  const shards = new MemoryShards(runtime);
  gateRoutes(runtime, app, shards, answers);
  reviewRoutes(runtime, app, shards, answers, codec);
  const owner = await new Owner(runtime, {
    service: 'memory',
    topic: 'memory',
    format: memoryFormat,
    open: async (ledger, partition) =>
      new MemoryWorker(runtime, codec, ledger, { partition, partitions }),
  }).start();
  return {
    ready: owner.ready,
    done: Promise.all([owner.done, answers.done]).then(() => {}),
    stop: () => Promise.all([owner.stop?.(), answers.stop()]).then(() => {}),
  };
};
