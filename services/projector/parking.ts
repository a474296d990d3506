import type { ShardReader, Write } from '../../lib/platform/store/store.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { limits } from './limits.ts';
import type { Arrived } from './session-run.ts';

/** The write that keeps a record until its session is back from the archive. Its bytes stay, in case it becomes a dead letter. */
export function parked(key: string, { record, ...read }: Arrived): Write {
  const value = record.value?.toString('base64');
  return ['push', keys.parked(key), JSON.stringify({ ...read, record: { ...record, value } })];
}

/** A session's parked records, in the order in which they came. */
export async function* unparked(shard: ShardReader, key: string): AsyncGenerator<Arrived[]> {
  for (let from = 0; ; from += limits.unparkedRecords) {
    const texts = await shard.slice(keys.parked(key), from, limits.unparkedRecords);
    if (texts.length === 0) return;
    yield texts.map((text) => {
      const { record, ...read } = JSON.parse(text);
      return { ...read, record: { ...record, value: Buffer.from(record.value, 'base64') } };
    });
  }
}
