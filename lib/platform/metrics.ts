import { AggregatorRegistry, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { SeriesPlaces } from './series.ts';

export type { Counter, Gauge, Histogram };

type Labels = Record<string, string | number>;

/** What one thread has counted, as plain data. */
export type Samples = Awaited<ReturnType<Registry['getMetricsAsJSON']>>;

/** The label value of tenants and agents past the set number. No tenant can have this name. */
const overflow = '(other)';

/** Every metric of one process. Names get the prefix `debtwatch_`, and asking twice for one gives the same. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly readers = new Map<string, (() => Iterable<[Labels, number]>)[]>();
  private readonly threads: (() => Promise<Samples>)[] = [];
  readonly places: SeriesPlaces;

  /** `series` is how many pairs of tenant and agent get their own, or the places of the thread that set that. */
  constructor(series: number | BigInt64Array) {
    this.places = new SeriesPlaces(series);
    this.gauge('process_resident_memory_bytes', 'Resident memory of this process.', [], () => [
      [{}, process.memoryUsage.rss()],
    ]);
    this.gauge('process_start_time_seconds', 'When this process started.', [], () => [
      [{}, performance.timeOrigin / 1000],
    ]);
  }

  /** The `tenant` and `agent` labels for a pair: its own while there is room, and otherwise the overflow series. */
  series(tenant: string, agent: string): { tenant: string; agent: string } {
    const isNamed = this.places.admits(`${tenant}/${agent}`);
    return isNamed ? { tenant, agent } : { tenant: overflow, agent: overflow };
  }

  counter(name: string, help: string, labelNames: string[] = []): Counter {
    return this.find<Counter>(name) ?? new Counter(this.options(name, help, labelNames));
  }

  /** In seconds, from a millisecond to a minute. */
  histogram(name: string, help: string, labelNames: string[] = []): Histogram {
    const buckets = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
    return (
      this.find<Histogram>(name) ??
      new Histogram({ ...this.options(name, help, labelNames), buckets })
    );
  }

  /** A gauge is read at each scrape, so it shows only what this replica owns then. Samples with the same labels are added up. */
  gauge(
    name: string,
    help: string,
    labelNames: string[],
    read: () => Iterable<[Labels, number]>,
  ): void {
    const readers = this.readers.get(name) ?? [];
    this.readers.set(name, readers);
    if (readers.push(read) > 1) return;
    new Gauge({
      ...this.options(name, help, labelNames),
      collect() {
        this.reset();
        for (const reader of readers)
          for (const [labels, value] of reader()) this.inc(labels, value);
      },
    });
  }

  /** This thread's samples, without the process's, which the main thread reports. */
  async samples(): Promise<Samples> {
    const all = await this.registry.getMetricsAsJSON();
    return all.filter(({ name }) => !name.startsWith('debtwatch_process_'));
  }

  /** Adds another thread's samples to every scrape. */
  include(thread: () => Promise<Samples>): void {
    this.threads.push(thread);
  }

  async exposition(): Promise<{ contentType: string; text: string }> {
    const registry = this.threads.length > 0 ? await this.ofAllThreads() : this.registry;
    return { contentType: registry.contentType, text: await registry.metrics() };
  }

  private async ofAllThreads(): Promise<Registry> {
    const others = await Promise.all(this.threads.map((read) => read()));
    return AggregatorRegistry.aggregate([await this.registry.getMetricsAsJSON(), ...others]);
  }

  private find<Metric>(name: string) {
    return this.registry.getSingleMetric(`debtwatch_${name}`) as Metric | undefined;
  }

  private options(name: string, help: string, labelNames: string[]) {
    return { name: `debtwatch_${name}`, help, labelNames, registers: [this.registry] };
  }
}
