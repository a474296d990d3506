import { limits } from '../limits.ts';
import {
  type Claimant,
  type Consumer,
  Fatal,
  type Log,
  type LogRecord,
  type Topic,
} from '../log/log.ts';
import type { Metrics } from '../metrics.ts';
import type { Store, Write } from '../store/store.ts';
import { FencedShard } from './fenced-shard.ts';

/** A service's work on one claimed partition. Whatever it caches dies with it, at the first error. */
export interface Worker {
  /** Folds the records, and commits them through the shard with the offset after the last. */
  handle(records: LogRecord[]): Promise<void>;
  idle?(): Promise<void>;
  close?(): void;
}

export interface Job<W extends Worker> {
  /** Also the name of its consumer group, and the start of its shards' names. */
  service: string;
  topic: Topic;
  format: number;
  open(shard: FencedShard, partition: number): Promise<W>;
  /**
   * For a job that needs neither `rebuild` nor `repartition`. A lost shard starts over from the log's start with these
   * writes, and the number of partitions may change under it.
   */
  recover?(committed: number): Write[];
}

export interface OwnerNeeds {
  log: Log;
  store: Store;
  metrics: Metrics;
  /** Throws unless the Store's shards fit a topic that has this many partitions. */
  layout: { check(topic: Topic, partitions: number): Promise<void> };
}

interface Owned<W> {
  shard: FencedShard;
  worker: W;
  idles: number;
}

export const shardName = (service: string, partition: number): string => `${service}.${partition}`;

export const deadLettersTotal = (metrics: Metrics) =>
  metrics.counter('dead_letters_total', 'Records that could not be read or folded.');

/** Runs a job on the partitions that its consumer group gives this replica. */
export class Owner<W extends Worker> implements Claimant {
  readonly owned = new Map<number, Owned<W>>();
  private readonly needs: OwnerNeeds;
  private readonly job: Job<W>;
  /** Kept while a partition fails, so that its lag goes on growing. */
  private readonly offsets = new Map<number, number>();
  private ends: number[] = [];
  private partitions = 0;

  constructor(needs: OwnerNeeds, job: Job<W>) {
    this.needs = needs;
    this.job = job;
  }

  async start(): Promise<Consumer> {
    const { log, metrics } = this.needs;
    const { service, topic } = this.job;
    const failures = metrics.counter(
      'consumer_failures_total',
      'Batches and claims that failed and were tried again.',
      ['service'],
    );
    failures.inc({ service }, 0);
    metrics.gauge(
      'consumer_lag_records',
      'Records on the log that a service has yet to fold.',
      ['service', 'partition'],
      () =>
        [...this.offsets].map(([partition, offset]) => [
          { service, partition },
          Math.max((this.ends[partition] ?? 0) - offset, 0),
        ]),
    );
    const consumer = await log.consume(topic, service, this, () => failures.inc({ service }));
    // The consumer reports an outage of the log; here it only leaves the lag as it was.
    const watch = setInterval(() => this.look().catch(() => {}), limits.lagCheckMs).unref();
    return {
      ready: () => consumer.ready(),
      done: consumer.done,
      stop: () => consumer.stop().finally(() => clearInterval(watch)),
    };
  }

  async claim(partition: number): Promise<number> {
    const { log, store, metrics } = this.needs;
    const { service, topic, format } = this.job;
    this.drop(partition);
    await this.checkLayout();
    // Read before the claim: an earlier owner commits to the Store first, so the Store can only be ahead of this.
    const committed = (await log.committed(topic, service))[partition];
    const shard = new FencedShard(log, store.shard(shardName(service, partition)), format);
    shard.onUnsent = () => deadLettersTotal(metrics).inc();
    await shard.claim();
    if (shard.offset === undefined) {
      if (committed && !this.job.recover) {
        throw new Fatal(
          `The Store has nothing for partition ${partition} of ${topic}, yet the ${service} has read it up to ${committed}. Restore the Store, or run "debtwatch rebuild".`,
        );
      }
      await shard.commit(
        this.job.recover?.(committed ?? 0) ?? [],
        [],
        (await log.bounds(topic))[partition]?.first ?? 0,
      );
    }
    this.owned.set(partition, { shard, worker: await this.job.open(shard, partition), idles: 0 });
    this.offsets.set(partition, shard.offset as number);
    return shard.offset as number;
  }

  async handle(partition: number, records: LogRecord[], end: number): Promise<void> {
    this.ends[partition] = end;
    await this.work(partition, ({ worker }) => worker.handle(records));
  }

  idle(partition: number): Promise<void> {
    return this.work(partition, async (owned) => {
      // With nothing to commit, nothing else would show that the Store has lost this partition's last writes.
      if (++owned.idles % limits.idlesPerCheck === 0) await owned.shard.check();
      await owned.worker.idle?.();
    });
  }

  release(partition: number): void {
    this.drop(partition);
    this.offsets.delete(partition);
  }

  private async work(partition: number, task: (owned: Owned<W>) => Promise<void>): Promise<void> {
    const owned = this.owned.get(partition);
    if (!owned) throw new Error(`partition ${partition} is not claimed`);
    try {
      if (this.ends.length > this.partitions) await this.checkLayout();
      await task(owned);
      this.offsets.set(partition, owned.shard.offset as number);
    } catch (error) {
      this.drop(partition);
      throw error;
    }
  }

  private drop(partition: number): void {
    this.owned.get(partition)?.worker.close?.();
    this.owned.delete(partition);
  }

  private async look(): Promise<void> {
    this.ends = (await this.needs.log.bounds(this.job.topic)).map(({ end }) => end);
  }

  private async checkLayout(): Promise<void> {
    if (this.job.recover) return;
    await this.look();
    const { length } = this.ends;
    await this.needs.layout.check(this.job.topic, length);
    this.partitions = length;
  }
}
