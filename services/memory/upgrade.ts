import { isStoredId } from '../../lib/core/memory/notices.ts';
import type { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { allTenants } from '../../lib/state/directory/tokens.ts';
import {
  anyone,
  audienceOf,
  everyone,
  type Memory,
  memoryFormat,
} from '../../lib/state/memories/rows.ts';
import type { Cursor } from '../../lib/state/memories/sweeps.ts';
import { keys, type Listed } from '../../lib/state/sessions/layout.ts';
import type { TenantBatch } from './batch.ts';
import { limits } from './limits.ts';
import { regroup } from './queue.ts';
import { pageOf } from './sweeps.ts';
import { recordVeto } from './vetoes.ts';

/** A map of the shard: the format that its indexes have, and how far an unfinished upgrade has got. */
const progress = 'upgrade';

interface Committer {
  batchOf(tenant: string): TenantBatch;
  commit(writes: Write[]): Promise<void>;
}

/** Format 1 let this list grow past what a record holds, with ids that name no memory. */
function withFewerSources(memory: Memory): Memory {
  const derivedFrom = memory.derivedFrom.filter(isStoredId).slice(0, limits.upgradedSourceIds);
  return derivedFrom.length < memory.derivedFrom.length ? { ...memory, derivedFrom } : memory;
}

/** Upgrades a memory when its latest entry in the audit comes up. */
async function upgradeAt(batch: TenantBatch, name: string): Promise<void> {
  const { rows } = batch;
  const entry = await rows.get('memory-verdict', name);
  const stored = entry && (await rows.get('memory', entry.id));
  if (!stored || stored.version !== entry.version) return;
  const memory = withFewerSources(stored);
  if (memory !== stored) await rows.put('memory', memory.id, memory);
  rows.reindex('memory', memory.id, memory);
  if (memory.verdict === 'held') await regroup(rows, memory);

  const { change, by, logMs } = entry;
  if (change !== 'rejected' || !by || (await rows.veto([everyone], memory.text))) return;
  // In format 1 a rejection did not bind twins, and one that is admitted stays so.
  if (
    !(await rows.twin(
      'admitted',
      memory.said ? [everyone, audienceOf(memory.said)] : [anyone],
      memory.text,
    ))
  )
    batch.defer(await recordVeto(batch, memory, { by, logMs }));
}

/** Brings a shard to today's format, a page to a commit. On rows that have it already, as after a rebuild, it changes nothing. */
export async function upgrade(shard: FencedShard, worker: Committer): Promise<void> {
  const [format, stopped] = await shard.fields(progress, ['format', 'cursor']);
  if (Number(format) === memoryFormat) return;
  const key = keys.index('audit', allTenants);
  let cursor: Cursor | undefined = stopped && JSON.parse(stopped);
  do {
    const { names, next } = await pageOf(shard, { key, cursor }, limits.sweptRows);
    for (const listed of names) {
      const [tenant, , , name = ''] = JSON.parse(listed) as Listed;
      await upgradeAt(worker.batchOf(tenant), name);
    }
    cursor = next;
    await worker.commit([
      ['drop', progress],
      next
        ? ['set', progress, 'cursor', JSON.stringify(next)]
        : ['set', progress, 'format', `${memoryFormat}`],
    ]);
  } while (cursor);
}
