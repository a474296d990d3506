import { partitionOf } from '../../../lib/platform/log/partition.ts';
import type { Shard, Write } from '../../../lib/platform/store/store.ts';
import { Layout } from '../../../lib/state/directory/layout.ts';
import type { Runtime } from '../../../lib/state/runtime.ts';
import { keys } from '../../../lib/state/sessions/layout.ts';
import { load } from '../../../lib/state/sessions/state.ts';
import { moveDiscards, moveSession } from '../../../lib/state/sessions/transfer.ts';
import { PartitionGauges, shareOf } from '../../projector/gauges.ts';
import { sharedOf } from '../../projector/projector.ts';
import { limits } from '../limits.ts';
import { type Progress, ReplayShard, replayAcross } from './replay.ts';

/** Visits a shard's sessions, every one of which has a wake. `visit` says whether the session is still there afterwards. */
async function eachSession(
  shard: Shard,
  visit: (key: string, fields: Map<string, string>) => Promise<boolean> | boolean,
): Promise<void> {
  for (let skip = 0; ; ) {
    const page = (await shard.ranking(keys.wakes, { skip, limit: limits.movedSessions })).map(
      ({ member }) => member,
    );
    if (page.length === 0) return;
    const maps = await shard.maps(page.map(keys.state));
    const stays = page.map((key, i) => visit(key, maps[i] as Map<string, string>));
    skip += (await Promise.all(stays)).filter(Boolean).length;
  }
}

async function recountGauges(shard: Shard): Promise<void> {
  const gauges = new PartitionGauges();
  await eachSession(shard, (key, fields) => {
    const session = load(key, fields);
    if (session) gauges.move(session, shareOf(undefined), shareOf(session));
    return true;
  });
  const writes: Write[] = [['drop', keys.gauges]];
  gauges.save(writes);
  await shard.write(writes);
}

/**
 * Moves each session to its shard under the event topic's new partition count, then folds all that was still unfolded, wherever
 * it lies. It can be run again after an interruption.
 */
export async function moveSessions(
  runtime: Runtime,
  before: number,
  progress: { moved: Progress; folded: Progress },
): Promise<void> {
  const layout = new Layout(runtime);
  const [shared, bounds] = await Promise.all([sharedOf(runtime), runtime.log.bounds('events')]);
  const count = bounds.length;
  // Fewer partitions than before means that the topic was replaced.
  const all = Array.from(
    { length: Math.max(before, count) },
    (_, partition) => new ReplayShard(runtime, partition),
  );
  const shards = all.slice(0, count);
  for (const shard of all) await shard.claim();
  for (const { unfenced: shard, partition } of all) {
    await eachSession(shard, async (key, fields) => {
      const home = shards[partitionOf(key, count)] as ReplayShard;
      if (home.partition === partition) return true;
      await moveSession(key, fields, shard, home.unfenced);
      progress.moved(1);
      return false;
    });
  }

  const states = await Promise.all(
    all.map(({ unfenced }) => unfenced.fields(keys.partition, ['logMs', 'rules', 'sources'])),
  );
  const [logMs = '0', rules] =
    states.slice(0, before).sort(([a = 0], [b = 0]) => Number(a) - Number(b))[0] ?? [];
  const starts = bounds.map(({ first, end }, partition) => {
    const { offset = first } = shards[partition] as ReplayShard;
    return offset > end ? first : Math.max(offset, first);
  });
  for (const shard of shards) {
    await recountGauges(shard.unfenced);
    const reached: number[] | undefined =
      JSON.parse(states[shard.partition]?.[2] ?? 'null') ?? undefined;
    // Every shard now has sessions of the partition that was furthest behind, and so starts from its time and its rules.
    const start: Write[] = [
      ['set', keys.partition, 'logMs', logMs],
      rules ? ['set', keys.partition, 'rules', rules] : ['unset', keys.partition, 'rules'],
    ];
    const sources = starts.map((offset, partition) => Math.max(offset, reached?.[partition] ?? 0));
    await shard.commit(
      reached ? [] : [...start, ['set', keys.partition, 'sources', JSON.stringify(sources)]],
      [],
      starts[shard.partition],
    );
    shard.sources = sources;
  }
  const ends = bounds.map(({ end }) => end);
  await replayAcross(
    shared,
    shards,
    ends,
    [count, before, ...(await layout.counts('events'))],
    progress.folded,
  );
  await layout.setBoundary(ends);
  for (const { unfenced } of shards) await unfenced.write([['unset', keys.partition, 'sources']]);
  for (const { unfenced } of all.slice(count)) {
    await moveDiscards(unfenced, (all[0] as ReplayShard).unfenced);
    await unfenced.clear();
  }
}
