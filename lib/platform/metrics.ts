import { AggregatorRegistry, Counter, Gauge, Histogram, Registry } from 'prom-client';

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
  private readonly named = new Set<string>();
  private readonly threads: (() => Promise<Samples>)[] = [];
  private readonly maxSeries: number;

  constructor(maxSeries: number) {
    this.maxSeries = maxSeries;
    this.gauge('process_resident_memory_bytes', 'Resident memory of this process.', [], () => [
      [{}, process.memoryUsage.rss()],
    ]);
    this.gauge('process_start_time_seconds', 'When this process started.', [], () => [
      [{}, performance.timeOrigin / 1000],
    ]);
  }

  /** The `tenant` and `agent` labels for a pair: its own while there is room, and otherwise the overflow series. */
  series(tenant: string, agent: string): { tenant: string; agent: string } {
    const pair = `${tenant}/${agent}`;
    if (this.named.size < this.maxSeries) this.named.add(pair);
    return this.named.has(pair) ? { tenant, agent } : { tenant: overflow, agent: overflow };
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

  /** For the main thread, which serves them. It measures the process itself. */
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
    // The limit on series is the process's, so each thread's pairs need a place here too.
    for (const { labels } of others.flat().flatMap(({ values }) => values)) {
      if (labels.agent !== undefined && labels.tenant !== overflow)
        Object.assign(labels, this.series(`${labels.tenant}`, `${labels.agent}`));
    }
    return AggregatorRegistry.aggregate([await this.registry.getMetricsAsJSON(), ...others]);
  }

  private find<Metric>(name: string) {
    return this.registry.getSingleMetric(`debtwatch_${name}`) as Metric | undefined;
  }

  private options(name: string, help: string, labelNames: string[]) {
    return { name: `debtwatch_${name}`, help, labelNames, registers: [this.registry] };
  }
}
