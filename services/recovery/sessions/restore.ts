import type { Write } from '../../../lib/platform/store/store.ts';
import { type AppliedRules, rulesHistory } from '../../../lib/state/directory/applied-rules.ts';
import { Layout } from '../../../lib/state/directory/layout.ts';
import type { Runtime } from '../../../lib/state/runtime.ts';
import { keys } from '../../../lib/state/sessions/layout.ts';
import { sharedOf } from '../../projector/projector.ts';
import { type Progress, ReplayShard, replayAcross, replayOwn } from './replay.ts';

type Bounds = { first: number; end: number };

/** Puts in force the latest rules whose record has left one of these partitions. Later ones are met on the way. */
function rulesAtStart(history: AppliedRules[], bounds: Bounds[], partitions: number[]): Write[] {
  const isGone = (offset: number | undefined, { first, end }: Bounds) =>
    offset !== undefined && (offset < first || offset >= end);
  const rules = history.findLast(({ ends }) =>
    partitions.some((partition) => isGone(ends[partition], bounds[partition] as Bounds)),
  );
  return rules ? [['set', keys.partition, 'rules', JSON.stringify(rules.file)]] : [];
}

/**
 * Brings every shard to where the projectors' group had read, and publishes nothing, since they already have. The shards in
 * `afresh` are emptied first. The others keep their sessions, which may be older than anything on the log.
 */
export async function restoreSessions(
  runtime: Runtime,
  afresh: number[],
  progress: Progress,
): Promise<void> {
  const { log, directory } = runtime;
  const layout = new Layout(runtime);
  const [shared, bounds, committed] = await Promise.all([
    sharedOf(runtime),
    log.bounds('events'),
    log.committed('events', 'projector'),
  ]);
  const [history, counts, known] = await Promise.all([
    rulesHistory(directory),
    layout.counts('events'),
    layout.boundary(bounds.length),
  ]);
  const shards = bounds.map((_, partition) => new ReplayShard(runtime, partition));
  const mixed = afresh.length > 0 && counts.some((count) => count !== bounds.length);
  for (const shard of shards) {
    const { partition } = shard;
    const { first, end } = bounds[partition] as Bounds;
    if (afresh.includes(partition)) await shard.unfenced.clear();
    await shard.claim();
    const { offset = -1 } = shard;
    const sources = mixed && afresh.includes(partition) ? [...bounds.keys()] : [partition];
    if (offset < first || offset > end)
      await shard.commit(rulesAtStart(history, bounds, sources), [], first);
  }

  if (mixed) {
    const boundary = bounds.map(({ first, end }, partition) =>
      Math.max(first, Math.min(known?.[partition] ?? end, end)),
    );
    const emptied = shards.filter(({ partition }) => afresh.includes(partition));
    // With no boundary the Store was lost before a repartition, so some of these records have never been folded.
    for (const shard of emptied)
      Object.assign(shard, {
        sources: bounds.map(({ first }) => first),
        silent: known !== undefined,
      });
    await replayAcross(shared, emptied, boundary, [bounds.length, ...counts], progress);
    for (const { unfenced } of emptied)
      await unfenced.write([['unset', keys.partition, 'sources']]);
    if (!known) await layout.setBoundary(boundary);
  }
  for (const shard of shards) {
    const to = committed[shard.partition] ?? 0;
    shard.silent = true;
    if (to <= (bounds[shard.partition] as Bounds).end) await replayOwn(shared, shard, to, progress);
  }
}
