import type { Signal } from '../../lib/core/signals.ts';
import type { Outgoing } from '../../lib/platform/commit/fenced-shard.ts';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { deadLetter } from '../../lib/platform/log/dead-letters.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import type { Platform } from '../../lib/platform/open.ts';
import type { Shard } from '../../lib/platform/store/store.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import type { Alert } from './incidents.ts';

/** One shard for each partition of the signals topic. */
export const alerterShards = async ({ log, store }: Platform): Promise<Shard[]> =>
  Array.from({ length: await log.partitions('signals') }, (_, partition) =>
    store.shard(shardName('alerter', partition)),
  );

/** The signals among the records, and a dead letter for each of the rest. */
export async function readAlerts(codec: Codec, partition: number, records: LogRecord[]) {
  await codec.prepare(records);
  const alerts: (Alert & { offset: number })[] = [];
  const unreadable: Outgoing[] = [];
  for (const record of records) {
    try {
      alerts.push({
        signal: codec.decodePlain<Signal>(record.value),
        logMs: record.timeMs,
        offset: record.offset,
      });
    } catch (error) {
      unreadable.push({
        topic: 'dead-letters',
        record: deadLetter('signals', partition, record, (error as Error).message),
      });
    }
  }
  return { alerts, unreadable };
}
