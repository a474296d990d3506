import { Rules } from '../../lib/core/rules/rules.ts';
import type { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { shardName, type Worker } from '../../lib/platform/commit/owner.ts';
import type { queueOf } from '../../lib/platform/commit/turns.ts';
import { Wakes } from '../../lib/platform/commit/wakes.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { Archivist, type Turn } from './archivist.ts';
import { Batch, type Surroundings } from './batch.ts';
import { type Budget, SessionCache } from './cache.ts';
import { PartitionGauges } from './gauges.ts';
import type { Inbox, Reading } from './inbox.ts';
import { limits } from './limits.ts';
import type { Arrived } from './session-run.ts';
import { Upgrade } from './upgrade.ts';

/** What a thread's partitions share. */
export interface Shared {
  runtime: Runtime;
  inbox: Inbox;
  budget: Budget;
  longBatches: ReturnType<typeof queueOf>;
  codecs: Surroundings['codecs'];
  partitions: number;
  /** False in a rebuild or a move, which fold records and nothing else. */
  serving?: boolean;
  /** Only decides when to append a tick. No rule sees it. */
  wallClockMs(): number;
}

function archivistOf({ runtime, wallClockMs }: Shared, partition: number): Archivist | undefined {
  const { store, logger, metrics, sessions, settings } = runtime;
  const archive = sessions.archived.archive;
  if (!archive) return undefined;
  const jobs = metrics.counter(
    'archive_jobs_total',
    'Sessions archived, restored and removed, and rounds that failed.',
    ['result'],
  );
  jobs.inc({ result: 'failed' }, 0);
  return new Archivist({
    archive,
    archived: sessions.archived,
    logger,
    wallClockMs,
    lostPatienceMs: settings.sessionEndedMs,
    unfenced: store.shard(shardName('projector', partition)),
    count: (result) => jobs.inc({ result }),
  });
}

const archiveQueues = [keys.toArchive, keys.toRestore, keys.toDiscard];

type Reaching = (last: LogRecord) => void;

/** The projector on one claimed partition. */
export class PartitionProjector implements Worker {
  readonly around: Surroundings;
  private readonly shared: Shared;
  private readonly shard: FencedShard;
  private readonly archivist: Archivist | undefined;
  private readonly upgrade: Upgrade;

  static async open(
    shared: Shared,
    shard: FencedShard,
    partition: number,
  ): Promise<PartitionProjector> {
    const [state, gauges] = await shard.maps([keys.partition, keys.gauges]);
    return new PartitionProjector(
      shared,
      shard,
      partition,
      state ?? new Map(),
      new PartitionGauges(gauges, shared.runtime.metrics),
    );
  }

  private constructor(
    shared: Shared,
    shard: FencedShard,
    partition: number,
    state: Map<string, string>,
    gauges: PartitionGauges,
  ) {
    this.shared = shared;
    this.shard = shard;
    const rules = new Rules(
      state.has('rules') ? JSON.parse(state.get('rules') as string) : undefined,
    );
    const cache = new SessionCache(shard, shared.budget);
    const { settings, logger, publisher } = shared.runtime;
    const wakes = new Wakes(shard, {
      key: keys.wakes,
      limit: limits.wakeSessions,
      logMs: Number(state.get('logMs') ?? 0),
      tick: () => publisher.command('', { type: 'clock.ticked' }, [partition]),
      wallClockMs: shared.wallClockMs,
    });
    this.archivist = archivistOf(shared, partition);
    this.upgrade = new Upgrade(state);
    this.around = {
      partition,
      shard,
      wakes,
      cache,
      gauges,
      rules,
      lifetimes: settings,
      archives: this.archivist !== undefined,
      codecs: shared.codecs,
      logger,
    };
  }

  async handle(records: LogRecord[]): Promise<void> {
    const work = () => this.readAndFold(records);
    await (records.length > limits.unbrokenRecords ? this.shared.longBatches(work) : work());
    const { metrics } = this.shared.runtime;
    const latency = metrics.histogram(
      'fold_latency_seconds',
      "From the log taking a batch's first record to its signals being published.",
    );
    latency.observe(
      Math.max(this.shared.wallClockMs() - (records[0] as LogRecord).timeMs, 0) / 1000,
    );
    await this.tend();
  }

  private async readAndFold(records: LogRecord[]): Promise<void> {
    const readings = await this.shared.inbox.read(
      records,
      this.around.partition,
      this.shared.partitions,
    );
    // A record that seems to be on the wrong partition may be the first sign that the topic has gained some.
    const doubtful = readings.some(({ kind }) => kind === 'unreadable');
    if (
      doubtful &&
      (await this.shared.runtime.log.bounds('events')).length !== this.shared.partitions
    )
      throw new Error('the partition count has changed');
    await this.fold(records, readings);
  }

  /** `reaching` is told, just before each commit, of the last record that the commit covers. */
  async fold(records: LogRecord[], readings: Reading[], reaching?: Reaching): Promise<void> {
    const { wakes } = this.around;
    let arrivals: Arrived[] = [];
    let { logMs } = wakes;
    for (const [i, reading] of readings.entries()) {
      const record = records[i] as LogRecord;
      logMs = Math.max(logMs, record.timeMs);
      if (reading.kind !== 'rules') {
        arrivals.push({ record, reading, logMs });
        continue;
      }
      // All that was due before new rules happens under the old ones.
      await this.project(arrivals, reaching);
      wakes.passTo(logMs);
      await this.project([]);
      const rules: Write = ['set', keys.partition, 'rules', JSON.stringify(reading.rules.file)];
      await this.commit(new Batch(this.around), record.offset + 1, [rules]);
      this.around.rules = reading.rules;
      arrivals = [];
    }
    await this.project(arrivals, reaching);
  }

  async idle(): Promise<void> {
    await this.project([]);
    await this.tend();
    await this.around.wakes.tickIfDue();
  }

  /** Work between batches. */
  private async tend(): Promise<void> {
    if (!this.shared.serving) return;
    const turn: Turn = {
      shard: this.shard,
      commit: (writes, changed = []) => {
        this.around.cache.forget(changed);
        return this.commit(new Batch(this.around), this.shard.offset, writes);
      },
      fold: (arrivals) => this.project(arrivals, undefined, true),
    };
    await this.upgrade.takeTurn(turn, this.around.wakes.logMs);
    await this.archivist?.takeTurn(turn);
  }

  close(): void {
    this.around.cache.close();
    this.archivist?.close();
  }

  /** Folds the arrivals, and then whatever else has come due, in as many commits as that takes. `parked` ones were counted in the offset when they came. */
  private async project(arrivals: Arrived[], reaching?: Reaching, parked = false): Promise<void> {
    for (let rest = arrivals; rest.length > 0 || this.around.wakes.anyDue; ) {
      const batch = new Batch(this.around);
      const folded = await batch.fold(rest);
      const last = parked ? undefined : rest[folded - 1]?.record;
      if (last) reaching?.(last);
      await this.commit(batch, last ? last.offset + 1 : this.shard.offset);
      rest = rest.slice(folded);
    }
  }

  private async commit(
    batch: Batch,
    offset: number | undefined,
    also: Write[] = [],
  ): Promise<void> {
    const position = ['logMs', `${this.around.wakes.logMs}`, ...this.upgrade.fields()];
    const writes: Write[] = [...batch.writes, ...also, ['set', keys.partition, ...position]];
    await this.shard.commit(writes, batch.outbox, offset, () =>
      batch.tally.addTo(this.shared.runtime.metrics),
    );
    this.around.cache.trim();
    if (writes.some(([op, key]) => op === 'rank' && archiveQueues.includes(key)))
      this.archivist?.notify();
  }
}
