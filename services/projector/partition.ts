import { Rules } from '../../lib/core/rules/rules.ts';
import type { Ledger } from '../../lib/platform/commit/ledger.ts';
import type { Worker } from '../../lib/platform/commit/owner.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { limits as stateLimits } from '../../lib/state/limits.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { type Arrived, Batch, type Surroundings } from './batch.ts';
import { type Budget, SessionCache } from './cache.ts';
import { PartitionGauges } from './gauges.ts';
import type { Inbox, Reading } from './inbox.ts';
import { limits } from './limits.ts';

/** What a replica's partitions share. */
export interface Shared {
  runtime: Runtime;
  inbox: Inbox;
  budget: Budget;
  codecs: Surroundings['codecs'];
  partitions: number;
  /** Only decides when to append a tick. No rule sees it. */
  wallClockMs(): number;
}

/** The projector on one claimed partition. */
export class PartitionProjector implements Worker {
  readonly around: Surroundings;
  private readonly shared: Shared;
  private readonly ledger: Ledger;
  private logMs: number;
  /** No session's wake is earlier. */
  private wakeMs = 0;
  private tickedAtMs = Number.NEGATIVE_INFINITY;

  static async open(
    shared: Shared,
    ledger: Ledger,
    partition: number,
  ): Promise<PartitionProjector> {
    const [state, gauges] = await ledger.read((shard) => shard.maps([keys.partition, keys.gauges]));
    return new PartitionProjector(
      shared,
      ledger,
      partition,
      state ?? new Map(),
      new PartitionGauges(gauges),
    );
  }

  private constructor(
    shared: Shared,
    ledger: Ledger,
    partition: number,
    state: Map<string, string>,
    gauges: PartitionGauges,
  ) {
    this.shared = shared;
    this.ledger = ledger;
    this.logMs = Number(state.get('logMs') ?? 0);
    const rules = new Rules(
      state.has('rules') ? JSON.parse(state.get('rules') as string) : undefined,
    );
    const cache = new SessionCache(ledger, shared.budget);
    const { settings, logger } = shared.runtime;
    this.around = {
      partition,
      ledger,
      cache,
      gauges,
      rules,
      lifetimes: settings,
      codecs: shared.codecs,
      logger,
    };
  }

  async handle(records: LogRecord[]): Promise<void> {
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
    const { metrics } = this.shared.runtime;
    const latency = metrics.histogram(
      'fold_latency_seconds',
      "From the log taking a batch's first record to its signals being published.",
    );
    latency.observe(
      Math.max(this.shared.wallClockMs() - (records[0] as LogRecord).timeMs, 0) / 1000,
    );
  }

  async fold(records: LogRecord[], readings: Reading[]): Promise<void> {
    let arrivals: Arrived[] = [];
    for (const [i, reading] of readings.entries()) {
      const record = records[i] as LogRecord;
      this.logMs = Math.max(this.logMs, record.timeMs);
      if (reading.kind !== 'rules') {
        arrivals.push({ record, reading, logMs: this.logMs });
        continue;
      }
      // All that was due before new rules happens under the old ones.
      await this.project(arrivals, record.offset);
      await this.commit([], record.offset + 1, [
        ['set', keys.partition, 'rules', JSON.stringify(reading.rules.file)],
      ]);
      this.around.rules = reading.rules;
      arrivals = [];
    }
    const last = arrivals.at(-1)?.record;
    if (last) await this.project(arrivals, last.offset + 1);
  }

  /** A timer fires only when log time reaches it. A tick brings that time, and queues behind any backlog, so lag fakes no silence. */
  async idle(): Promise<void> {
    if (this.wakeMs <= this.logMs) await this.project([], this.ledger.offset);
    const wallMs = this.shared.wallClockMs();
    if (wallMs < this.wakeMs || wallMs - this.tickedAtMs < stateLimits.tickRetryMs) return;
    this.tickedAtMs = wallMs;
    await this.shared.runtime.publisher.command('', { type: 'clock.ticked' }, [
      this.around.partition,
    ]);
  }

  close(): void {
    this.around.cache.close();
  }

  /** Folds the arrivals, and then whatever else has come due. */
  private async project(arrivals: Arrived[], offset: number | undefined): Promise<void> {
    await this.commit(arrivals, offset);
    while (this.wakeMs <= this.logMs) await this.commit([], offset);
  }

  private async commit(
    arrivals: Arrived[],
    offset: number | undefined,
    also: Write[] = [],
  ): Promise<void> {
    const batch = new Batch(this.around);
    await batch.fold(arrivals, await this.due(), this.logMs);
    batch.writes.push(['set', keys.partition, 'logMs', `${this.logMs}`], ...also);
    await this.ledger.commit(batch.writes, batch.outbox, offset, () =>
      batch.tally.addTo(this.shared.runtime.metrics),
    );
    this.wakeMs = Math.min(this.wakeMs, batch.wakeMs);
    this.around.cache.trim();
  }

  /** The next sessions whose wake has come. */
  private async due(): Promise<Set<string>> {
    if (this.wakeMs > this.logMs) return new Set();
    const earliest = await this.ledger.read((shard) =>
      shard.ranking(keys.wakes, { limit: limits.wakeSessions + 1 }),
    );
    const due = earliest.slice(0, limits.wakeSessions).filter(({ score }) => score <= this.logMs);
    this.wakeMs = earliest[due.length]?.score ?? Number.POSITIVE_INFINITY;
    return new Set(due.map(({ member }) => member));
  }
}
