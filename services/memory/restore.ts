import { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { limits } from '../../lib/platform/limits.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import {
  type Entry,
  entryName,
  type Kind,
  type Memory,
  memoryFormat,
  postings,
  type Rows,
} from '../../lib/state/memories/rows.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { rewrite } from './writer.ts';

/** The kinds of directory record that `restoreMemories` looks after. */
export const memoryKinds = Object.keys(postings) as Kind[];

/**
 * A replica that had lost its partition can have written an older row last. The audit then has
 * verdicts that the row lacks. An admission among them is left out, since its proof is in the lost row.
 */
function withLaterVerdicts(memory: Memory, tenant: string, audit?: Map<string, unknown>): Memory {
  const name = entryName({ id: memory.id, version: memory.version + 1 });
  const entry = audit?.get(`${tenant}/${name}`) as Entry | undefined;
  if (!entry) return memory;
  const { version, verdict, reason } = entry;
  const fall = verdict !== 'admitted' && verdict !== 'deleted' && { verdict, reason };
  return withLaterVerdicts({ ...memory, version, ...fall }, tenant, audit);
}

/**
 * Replaces all that the memory service has in the Store with what the directory topic holds, and gives the number of memories.
 * No memory service may run meanwhile. It then reads on from its group's offsets; records that it has seen before change nothing.
 */
export async function restoreMemories(
  runtime: Runtime,
  directory?: Map<string, Map<string, unknown>>,
): Promise<number> {
  const { log } = runtime;
  const entries = directory ?? (await runtime.directory.fromLog());
  const shards = await new MemoryShards(runtime).shards();
  const writes = shards.map((): Write[] => []);
  let count = 0;
  for (const kind of memoryKinds) {
    for (const [key, value] of entries.get(kind) ?? []) {
      const [, tenant = '', name = '', id] = /^([^/]*)\/(([^/]*).*)$/s.exec(key) ?? [];
      let row = value as Rows[Kind];
      // A replica that had lost its partition can have written an older row after the deletion.
      if (kind !== 'memory-deletion' && entries.get('memory-deletion')?.has(`${tenant}/${id}`)) {
        if (!('change' in row)) continue;
        if (row.change !== 'deleted') row = { ...row, reason: '' };
      }
      if (kind === 'memory') {
        count += 1;
        row = withLaterVerdicts(row as Memory, tenant, entries.get('memory-verdict'));
      }
      writes[partitionOf(tenant, shards.length)]?.push(
        ...rewrite(tenant, kind, name, undefined, row),
      );
    }
  }

  const [bounds, committed] = await Promise.all([
    log.bounds('memory'),
    log.committed('memory', 'memory'),
  ]);
  for (const [partition, shard] of shards.entries()) {
    await shard.clear();
    const fenced = new FencedShard(log, shard, memoryFormat);
    await fenced.claim();
    const all = writes[partition] ?? [];
    for (let at = 0; at < all.length; at += limits.batchRecords)
      await shard.write(all.slice(at, at + limits.batchRecords));
    const { first = 0, end = 0 } = bounds[partition] ?? {};
    const offset = committed[partition] ?? first;
    await fenced.commit([], [], offset >= first && offset <= end ? offset : first);
  }
  return count;
}
