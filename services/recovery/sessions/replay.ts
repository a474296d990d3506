import { FencedShard, type Outgoing } from '../../../lib/platform/commit/fenced-shard.ts';
import { shardName } from '../../../lib/platform/commit/owner.ts';
import type { LogRecord } from '../../../lib/platform/log/log.ts';
import { merged, type Placed } from '../../../lib/platform/log/merge.ts';
import { partitionOf } from '../../../lib/platform/log/partition.ts';
import type { Shard, Write } from '../../../lib/platform/store/store.ts';
import type { Runtime } from '../../../lib/state/runtime.ts';
import { keys, sessionFormat } from '../../../lib/state/sessions/layout.ts';
import type { Reading } from '../../projector/inbox.ts';
import { PartitionProjector, type Shared } from '../../projector/partition.ts';

/** A projector's shard outside its consumer group. */
export class ReplayShard extends FencedShard {
  readonly partition: number;
  /** For the writes of a move or a rebuild, beside which no projector runs. */
  readonly unfenced: Shard;
  /** What the records lead to was published when they were first folded. */
  silent = false;
  /** While it takes records from every partition: how far it is in each. Its own offset then stands still. */
  sources: number[] | undefined;

  constructor({ log, store }: Runtime, partition: number) {
    super(log, store.shard(shardName('projector', partition)), sessionFormat);
    this.partition = partition;
    this.unfenced = store.shard(shardName('projector', partition));
  }

  override commit(writes: Write[], outbox: Outgoing[] = [], offset = this.offset): Promise<void> {
    const progress: Write[] = this.sources
      ? [['set', keys.partition, 'sources', JSON.stringify(this.sources)]]
      : [];
    return super.commit(
      [...writes, ...progress],
      this.silent ? [] : outbox,
      this.sources ? this.offset : offset,
    );
  }
}

/** Told of every batch, with its number of records. */
export type Progress = (records: number) => void;

/** Folds a partition's own records up to an offset, exactly as a running projector does. */
export async function replayOwn(
  shared: Shared,
  shard: ReplayShard,
  to: number,
  progress: Progress,
): Promise<void> {
  const from = shard.offset as number;
  if (from >= to) return;
  const projector = await PartitionProjector.open(shared, shard, shard.partition);
  for await (const records of shared.runtime.log.range('events', shard.partition, from, to)) {
    await projector.handle(records);
    progress(records.length);
  }
  await shard.commit([], [], to);
  projector.close();
}

interface Read {
  record: Placed;
  reading: Reading;
}

async function readAll({ inbox }: Shared, records: Placed[], counts: number[]): Promise<Read[]> {
  const readings = new Map<Placed, Reading | undefined>();
  for (const partition of new Set(records.map((record) => record.partition))) {
    const own = records.filter((record) => record.partition === partition);
    for (const [i, reading] of (await inbox.read(own, partition, ...counts)).entries())
      readings.set(own[i] as Placed, reading);
  }
  return records.map((record) => ({ record, reading: readings.get(record) as Reading }));
}

/** Cuts a batch so that new rules stand alone, since they take a commit of their own. */
function atRules(all: Read[]): Read[][] {
  const parts: Read[][] = [[]];
  for (const read of all) {
    if (read.reading.kind === 'rules') parts.push([read], []);
    else parts.at(-1)?.push(read);
  }
  return parts.filter((part) => part.length > 0);
}

/**
 * Folds records that were partitioned by any of `counts` into the shards where their sessions live now. It goes by log time
 * across partitions, so that no timer fires for want of an event that lies on another. Each shard starts from its `sources`.
 */
export async function replayAcross(
  shared: Shared,
  shards: ReplayShard[],
  to: number[],
  counts: number[],
  progress: Progress,
) {
  const projectors = await Promise.all(
    shards.map((shard) => PartitionProjector.open(shared, shard, shard.partition)),
  );
  const from = to.map((end, partition) =>
    Math.min(end, ...shards.map(({ sources }) => sources?.[partition] ?? end)),
  );
  for await (const records of merged(shared.runtime.log, 'events', from, to)) {
    for (const part of atRules(await readAll(shared, records, counts))) {
      const last = part.at(-1) as Read;
      const homes = part.map(({ record, reading }) =>
        'key' in reading ? partitionOf(reading.key, to.length) : record.partition,
      );
      const fold = async (shard: ReplayShard, n: number) => {
        const sources = shard.sources as number[];
        const isNew = ({ record }: Read) => record.offset >= (sources[record.partition] ?? 0);
        if (!part.some(isNew)) return;
        let own = [last];
        const reaching = (reached: LogRecord) => {
          for (const { record } of part) {
            sources[record.partition] = Math.max(sources[record.partition] ?? 0, record.offset + 1);
            if (record === reached) return;
          }
        };
        // New rules are not marked as taken until the next commit, and taking them twice changes nothing.
        if (last.reading.kind !== 'rules') {
          own = part.filter((read, i) => homes[i] === shard.partition && isNew(read));
          own.push({ record: last.record, reading: { kind: 'tick' } });
        }
        await projectors[n]?.fold(
          own.map(({ record }) => record),
          own.map(({ reading }) => reading),
          reaching,
        );
      };
      await Promise.all(shards.map(fold));
    }
    progress(records.length);
  }
  for (const [n, shard] of shards.entries()) {
    shard.sources = undefined;
    await shard.commit([], [], to[shard.partition]);
    projectors[n]?.close();
  }
}
