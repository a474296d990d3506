import { Owner } from '../../lib/platform/commit/owner.ts';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import { memoryFormat } from '../../lib/state/memories/rows.ts';
import type { Runtime, StartService } from '../../lib/state/runtime.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { Answers } from './answers.ts';
import { findingRoutes } from './finding.ts';
import { gateRoutes } from './gate.ts';
import { reviewRoutes } from './review.ts';
import { upgrade } from './upgrade.ts';
import { MemoryWorker, verdictsTotal } from './worker.ts';

/** The worker's owner, not yet started. */
export async function memoryOwnerOf(
  runtime: Runtime,
  codec = new Codec(runtime.registry, 'memory'),
): Promise<Owner<MemoryWorker>> {
  const { log, publisher, metrics } = runtime;
  // With the schemas registered at the start, an outage of the registry does not stop requests.
  const [partitions] = await Promise.all([
    log.partitions('memory'),
    codec.register(),
    publisher.records('', []),
  ]);
  verdictsTotal(metrics);
  return new Owner(runtime, {
    service: 'memory',
    topic: 'memory',
    format: memoryFormat,
    async open(shard, partition) {
      const worker = new MemoryWorker(runtime, codec, shard, { partition, partitions });
      await upgrade(shard, worker);
      return worker;
    },
  });
}

export const startMemory: StartService = async (runtime, app) => {
  const codec = new Codec(runtime.registry, 'memory');
  const unstarted = await memoryOwnerOf(runtime, codec);
  const answers = new Answers(runtime.log, codec);
  const shards = new MemoryShards(runtime);
  gateRoutes(runtime, app, shards, answers);
  findingRoutes(runtime, app, shards);
  reviewRoutes(runtime, app, shards, answers, codec);
  const owner = await unstarted.start();
  return {
    ready: owner.ready,
    done: Promise.all([owner.done, answers.done]).then(() => {}),
    stop: () => Promise.all([owner.stop?.(), answers.stop()]).then(() => {}),
  };
};
