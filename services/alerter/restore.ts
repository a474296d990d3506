import { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import type { Platform } from '../../lib/platform/open.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { sessionKey } from '../../lib/state/wire/messages.ts';
import { alerterFormat, forgettingOf, keys, sift } from './incidents.ts';
import { alerterShards, readAlerts } from './log.ts';

/**
 * Restores what the alerter knew of each incident from the signals that it had read, and tells nobody of them. Call it while no
 * alerter runs; it can be repeated. Queues that the Store still holds are kept. Gives the number of signals taken in.
 */
export async function restoreAlerter(platform: Platform): Promise<number> {
  const { log, registry, settings } = platform;
  const [shards, bounds, committed] = await Promise.all([
    alerterShards(platform),
    log.bounds('signals'),
    log.committed('signals', 'alerter'),
  ]);
  const ledgers = shards.map((shard) => new FencedShard(log, shard, alerterFormat));
  for (const ledger of ledgers) {
    await ledger.claim();
    await ledger.shard.write(
      [keys.ordinals, keys.open, keys.openOrder, keys.forgetting].map((key) => ['drop', key]),
    );
  }
  const offsets = bounds.map(({ first, end }, partition) => {
    const offset = ledgers[partition]?.offset ?? committed[partition] ?? first;
    return offset >= first && offset <= end ? offset : first;
  });

  const codec = new Codec(registry, 'signals');
  let restored = 0;
  for await (const { partition, records } of log.read('signals')) {
    const { alerts } = await readAlerts(
      codec,
      partition,
      records.filter(({ offset }) => offset < (offsets[partition] ?? 0)),
    );
    // After a change in the partition count, an incident belongs where its next signal will arrive.
    const homes = alerts.map(({ signal }) =>
      partitionOf(sessionKey(signal.tenant, signal.session), shards.length),
    );
    for (const [home, shard] of shards.entries()) {
      const writes: Write[] = [];
      restored += (
        await sift(
          shard,
          forgettingOf(shard),
          alerts.filter((_, i) => homes[i] === home),
          settings.retentionMs,
          writes,
        )
      ).length;
      if (writes.length > 0) await shard.write(writes);
    }
  }
  // Last, so that an alerter refuses to start on a wiped Store whose restoration was cut short.
  for (const [partition, ledger] of ledgers.entries())
    await ledger.commit([], [], offsets[partition]);
  return restored;
}
