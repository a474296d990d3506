import { Owner } from '../../lib/platform/commit/owner.ts';
import { queueOf } from '../../lib/platform/commit/turns.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { sessionFormat } from '../../lib/state/sessions/layout.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { Budget } from './cache.ts';
import { Tally } from './counters.ts';
import { exposeGauges } from './gauges.ts';
import { Inbox } from './inbox.ts';
import { limits } from './limits.ts';
import { PartitionProjector, type Shared } from './partition.ts';

export async function sharedOf(runtime: Runtime, wallClockMs = Date.now): Promise<Shared> {
  const codecs = {
    signals: new Codec(runtime.registry, 'signals'),
    memory: new Codec(runtime.registry, 'memory'),
  };
  for (const codec of Object.values(codecs)) await codec.register();
  const partitions = await runtime.log.partitions('events');
  return {
    runtime,
    inbox: new Inbox(runtime),
    budget: new Budget(runtime.settings.projectorCacheMb),
    longBatches: queueOf(limits.longBatches, limits.longBatchMs),
    codecs,
    partitions,
    wallClockMs,
  };
}

/** A replica that has not joined its group yet. */
export async function projectorOf(
  runtime: Runtime,
  wallClockMs = Date.now,
): Promise<Owner<PartitionProjector>> {
  const shared = { ...(await sharedOf(runtime, wallClockMs)), serving: true };
  const owner = new Owner(runtime, {
    service: 'projector',
    topic: 'events',
    format: sessionFormat,
    open: (shard, partition) => PartitionProjector.open(shared, shard, partition),
  });
  exposeGauges(runtime.metrics, () =>
    [...owner.owned.values()].map(({ worker }) => worker.around.gauges),
  );
  new Tally().addTo(runtime.metrics);
  return owner;
}

export const startProjector = async (runtime: Runtime) => (await projectorOf(runtime)).start();
