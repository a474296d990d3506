import { setImmediate } from 'node:timers/promises';
import { seqsOf } from '../../lib/core/evidence.ts';
import type { Rules } from '../../lib/core/rules/rules.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { Outgoing } from '../../lib/platform/commit/fenced-shard.ts';
import { inTurn } from '../../lib/platform/commit/turns.ts';
import type { Wakes } from '../../lib/platform/commit/wakes.ts';
import { deadLetter } from '../../lib/platform/log/dead-letters.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import type { ShardReader, Write } from '../../lib/platform/store/store.ts';
import { readTimeline } from '../../lib/state/sessions/timeline.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import type { MemoryRecord } from '../../lib/state/wire/memory.ts';
import type { SessionCache, Stored } from './cache.ts';
import { Tally } from './counters.ts';
import { type PartitionGauges, shareOf } from './gauges.ts';
import { limits } from './limits.ts';
import { type Arrived, SessionRun } from './session-run.ts';
import type { Lifetimes, Saving, SessionUpdate } from './session-update.ts';
import { Stubs } from './stubs.ts';

export interface Surroundings {
  partition: number;
  shard: ShardReader;
  wakes: Wakes;
  cache: SessionCache;
  gauges: PartitionGauges;
  rules: Rules;
  lifetimes: Lifetimes;
  /** Whether the installation has an archive. */
  archives: boolean;
  codecs: { signals: Codec; memory: Codec };
  logger: Logger;
}

/** Folds records and due timers into the writes and the outbox of one commit. Where a batch ends changes no result. */
export class Batch {
  readonly writes: Write[] = [];
  readonly outbox: Outgoing[] = [];
  readonly tally = new Tally();
  private readonly around: Surroundings;
  private readonly runs = new Map<string, SessionRun>();
  private readonly saving: Saving;
  private readonly stubs: Stubs;
  private outputs = 0;

  constructor(around: Surroundings) {
    this.around = around;
    const { shard, wakes, archives, lifetimes } = around;
    this.saving = { shard, wakes, archives, writes: this.writes, sealing: [] };
    this.stubs = new Stubs(this.writes, wakes, lifetimes.auditMs);
  }

  /** Folds as many of the arrivals as one commit should hold, and gives their number. */
  async fold(arrivals: Arrived[]): Promise<number> {
    const folded = await this.foldRecords(arrivals);
    await this.foldTime();
    const { sealing } = this.saving;
    while (sealing.length > 0) {
      const started = sealing.splice(0, limits.unbrokenPages).map((start) => start());
      for (const writes of await Promise.all(started)) this.writes.push(...writes);
      if (sealing.length > 0) await setImmediate();
    }
    this.around.gauges.save(this.writes);
    return folded;
  }

  private get full(): boolean {
    return this.outputs >= limits.commitOutputs || this.writes.length >= limits.commitWrites;
  }

  private async foldRecords(arrivals: Arrived[]): Promise<number> {
    const { cache } = this.around;
    const sessionKeys = new Set<string>();
    for (const { reading } of arrivals) if ('key' in reading) sessionKeys.add(reading.key);
    const found = await cache.take(sessionKeys, this.stubs.found);
    const cited = await this.citedEntries(found, arrivals);
    const feed = () => this.feed(arrivals, found, cited);
    const folded = await (arrivals.length > limits.unbrokenRecords ? inTurn(feed) : feed());
    for (const [key, stored] of found) if (!this.runs.has(key)) cache.put(key, stored);
    return folded;
  }

  private async feed(
    arrivals: Arrived[],
    found: Map<string, Stored>,
    cited: Map<string, Map<number, Entry>>,
  ): Promise<number> {
    const { wakes } = this.around;
    let folded = 0;
    for (const arrived of arrivals) {
      if (this.full) break;
      if (++folded % limits.unbrokenRecords === 0) await setImmediate();
      const { reading, logMs } = arrived;
      wakes.passTo(logMs);
      if (reading.kind === 'unreadable') this.reject(arrived, reading.reason);
      if (!('key' in reading)) continue;
      if (reading.kind === 'deletion') {
        const { tenant, session } = reading;
        this.tellMemory({ type: 'session.deleted', tenant, session, logMs });
      }
      const { key } = reading;
      if (this.stubs.hold(key, arrived)) continue;
      const run = this.runs.get(key) ?? this.begin(key, found.get(key), cited.get(key));
      const before = run.outputs;
      const mending = run.feed(arrived);
      if (mending) await mending;
      this.outputs += run.outputs - before;
    }
    return folded;
  }

  /** Brings the sessions in hand, and those whose wake has come, to the log time that was reached. */
  private async foldTime(): Promise<void> {
    const { cache, wakes } = this.around;
    const woken = new Set(this.full ? [] : await wakes.takeDue());
    const unread = [...woken].filter((key) => !this.runs.has(key) && !this.stubs.met(key));
    const found = await cache.take(unread, this.stubs.found);
    let visited = 0;
    for (const key of new Set([...this.runs.keys(), ...woken])) {
      if (++visited % limits.unbrokenRecords === 0) await setImmediate();
      if (this.stubs.wake(key)) continue;
      const stored = found.get(key);
      if (stored && this.full) {
        this.writes.push(wakes.set(key, stored.wakeMs));
        cache.put(key, stored);
        continue;
      }
      const run = this.runs.get(key) ?? this.begin(key, stored);
      const before = run.outputs;
      // In a full commit the timers wait. The session's wake stays due, so the next commit fires them.
      const mending = this.full ? undefined : run.feed(wakes.logMs);
      if (mending) await mending;
      this.outputs += run.outputs - before;
      if (run.updates.length === 0 && woken.has(key)) this.writes.push(wakes.cancel(key));
      for (const update of run.updates) this.keep(key, update, woken.has(key));
      for (const [arrived, reason] of run.rejected) this.reject(arrived, reason);
    }
  }

  private begin(key: string, stored?: Stored, cited?: Map<number, Entry>): SessionRun {
    const run = new SessionRun(key, this.around, stored, cited);
    this.runs.set(key, run);
    return run;
  }

  private keep(key: string, update: SessionUpdate, woken: boolean): void {
    const { cache, gauges, codecs } = this.around;
    const { stored, output } = update;
    update.save(this.saving, woken);
    gauges.move(
      stored.session,
      update.shareBefore,
      shareOf(update.gone ? undefined : stored.session),
    );
    this.tally.add(stored.session, update.entries, output);
    for (const signal of output.signals)
      this.outbox.push({ topic: 'signals', record: { key, value: codecs.signals.encode(signal) } });
    for (const notice of output.memories) this.tellMemory(notice);
    if (!update.gone) cache.put(key, stored);
  }

  private tellMemory(message: MemoryRecord): void {
    this.outbox.push({
      topic: 'memory',
      record: { key: message.tenant, value: this.around.codecs.memory.encode(message) },
    });
  }

  private reject({ record }: Arrived, reason: string): void {
    this.outbox.push({
      topic: 'dead-letters',
      record: deadLetter('events', record.partition ?? this.around.partition, record, reason),
    });
    this.tally.deadLetters += 1;
  }

  /** Citable text lives in the timeline, outside the hot state, so it is fetched before the fold needs it. */
  private async citedEntries(
    found: Map<string, Stored>,
    arrivals: Arrived[],
  ): Promise<Map<string, Map<number, Entry>>> {
    const wanted = new Map<string, Set<number>>();
    for (const { reading } of arrivals) {
      if (reading.kind !== 'event' || !('evidence' in reading.event)) continue;
      const { key, event } = reading;
      const stored = found.get(key);
      for (const seq of stored && event.evidence ? seqsOf(stored.session, event.evidence) : [])
        wanted.set(key, (wanted.get(key) ?? new Set<number>()).add(seq));
    }
    const cited = new Map<string, Map<number, Entry>>();
    await Promise.all(
      [...wanted].map(async ([key, seqs]) => cited.set(key, await this.entries(key, [...seqs]))),
    );
    return cited;
  }

  private async entries(key: string, seqs: number[]): Promise<Map<number, Entry>> {
    const slices = await Promise.all(
      seqs.map((seq) => readTimeline(this.around.shard, key, seq, 1)),
    );
    return new Map(
      slices
        .flat()
        .map((text) => JSON.parse(text) as Entry)
        .map((entry) => [entry.seq, entry]),
    );
  }
}
