import { limits } from '../limits.ts';
import type { DataFile } from './file.ts';

/** Removes a batch of records from before the cutoff that every group has read. True if there may be more. */
function expire(file: DataFile, topic: string, partition: number, cutoffMs: number): boolean {
  const { first = 0, end = 0 } = file.bounds.get([topic, partition]) ?? {};
  const committed = file.offsets
    .getRange({ start: [topic, partition], end: [topic, partition + 1] })
    .map(({ value }) => value);
  const stop = Math.min(end, first + limits.batchRecords, ...committed);
  let offset = first;
  for (
    ;
    offset < stop && (file.records.get([topic, partition, offset])?.[0] ?? 0) < cutoffMs;
    offset += 1
  ) {
    file.records.removeSync([topic, partition, offset]);
  }
  if (offset > first) file.bounds.putSync([topic, partition], { first: offset, end });
  return offset === first + limits.batchRecords;
}

/** The offsets of the directory's records from before the cutoff that a later one with the same key has replaced. */
function superseded(file: DataFile, cutoffMs: number): number[] {
  const later = new Set<string>();
  const offsets: number[] = [];
  for (const { key, value } of file.records.getRange({
    start: ['directory', 1],
    end: ['directory', 0],
    reverse: true,
  })) {
    if (later.has(value[1]) && value[0] < cutoffMs) offsets.push(key[2]);
    later.add(value[1]);
  }
  return offsets;
}

/** Applies retention to every topic but the directory, which is compacted. */
export async function sweep(file: DataFile, retentionMs: number, nowMs: number): Promise<void> {
  for (const [topic, partition] of [...file.bounds.getKeys()]) {
    let more = topic !== 'directory';
    while (more) more = await file.write(() => expire(file, topic, partition, nowMs - retentionMs));
  }
  const replaced = superseded(file, nowMs - limits.compactionLagMs);
  await file.write(() => {
    for (const offset of replaced) file.records.removeSync(['directory', 0, offset]);
  });
}
