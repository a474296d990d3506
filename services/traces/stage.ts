import { digest } from '../../lib/formats/common/transcript.ts';
import { limits as formatLimits } from '../../lib/formats/limits.ts';
import { eventsOf } from '../../lib/formats/otlp/events.ts';
import type { Span } from '../../lib/formats/otlp/span.ts';
import { isClosed, mayClose } from '../../lib/formats/otlp/tree.ts';
import type { FencedShard, Outgoing } from '../../lib/platform/commit/fenced-shard.ts';
import { Owner, type Worker } from '../../lib/platform/commit/owner.ts';
import { Wakes } from '../../lib/platform/commit/wakes.ts';
import { limits as platformLimits } from '../../lib/platform/limits.ts';
import { deadLetter } from '../../lib/platform/log/dead-letters.ts';
import { Fatal, type LogRecord } from '../../lib/platform/log/log.ts';
import { isSignedBy, keyIdOf, signatureHeader } from '../../lib/platform/log/signature.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import type { SigningKey } from '../../lib/state/directory/keys.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { limits } from './limits.ts';
import { type Parcel, type Sender, traceFormat } from './record.ts';

/** What the stage knows of a trace, besides its spans. */
interface Staged {
  trace: string;
  sender: Sender;
  startMs: number;
  /** Counts repeats too. */
  bytes: number;
  /** At its next wake: see whether it is closed, publish it as it is, or let it go. */
  next: 'look' | 'publish' | 'forget';
  told: [string, string][];
  partial?: boolean;
}

const spansKey = (name: string) => `spans:${name}`;

/** Holds one partition's spans until their trace is over, by log time, so that lag makes no trace look rootless. */
export class Stage implements Worker {
  private readonly runtime: Runtime;
  private readonly shard: FencedShard;
  private readonly partition: number;
  /** Records before this offset are being read again for a lost Store. What they led to has been published. */
  private readonly replayUntil: number;
  private readonly wakes: Wakes;
  private loggedKeys: Map<string, unknown> | undefined;

  constructor(
    runtime: Runtime,
    shard: FencedShard,
    partition: number,
    replayUntil: number,
    wallClockMs = Date.now,
  ) {
    this.runtime = runtime;
    this.shard = shard;
    this.partition = partition;
    this.replayUntil = replayUntil;
    this.wakes = new Wakes(shard, {
      key: 'wakes',
      limit: limits.wakeTraces,
      tick: () => runtime.log.append('traces', [{ key: '', value: null, partition }]),
      wallClockMs,
    });
  }

  async handle(records: LogRecord[]): Promise<void> {
    const again = records.filter(({ offset }) => offset < this.replayUntil);
    for (const part of [again, records.slice(again.length)]) {
      if (part.length === 0) continue;
      await this.stage(part);
      await this.wake();
    }
  }

  async idle(): Promise<void> {
    await this.wake();
    await this.wakes.tickIfDue();
  }

  private async isOurs({ headers, value, timeMs }: LogRecord): Promise<boolean> {
    const signature = headers[signatureHeader];
    if (!signature || !value) return false;
    const id = keyIdOf(signature);
    let key = (await this.runtime.keys.all([id])).get(id);
    if (!key) {
      // A Store that was lost has no keys until it is rebuilt.
      this.loggedKeys ??= (await this.runtime.directory.fromLog()).get('key') ?? new Map();
      key = this.loggedKeys.get(id) as SigningKey | undefined;
    }
    return (
      !!key &&
      !key.scope &&
      timeMs < (key.retiredMs ?? Number.POSITIVE_INFINITY) &&
      isSignedBy(key, value, signature)
    );
  }

  private async stage(records: LogRecord[]): Promise<void> {
    const outbox: Outgoing[] = [];
    const arrivals: { name: string; trace: string; sender: Sender; span: Span; logMs: number }[] =
      [];
    for (const record of records) {
      const logMs = this.wakes.passTo(record.timeMs);
      if (!record.value) continue;
      if (!(await this.isOurs(record))) {
        const letter = deadLetter(
          'traces',
          this.partition,
          record,
          "the record lacks the signature of Debtwatch's own key",
        );
        if (record.offset >= this.replayUntil)
          outbox.push({ topic: 'dead-letters', record: letter });
        continue;
      }
      const { version, sender, spans }: Parcel = JSON.parse(record.value.toString());
      if (version > traceFormat)
        throw new Fatal(`The traces topic holds format ${version}. Upgrade Debtwatch.`);
      const from = digest(JSON.stringify(sender));
      for (const [trace, span] of spans)
        arrivals.push({ name: `${from}-${trace}`, trace, sender, span, logMs });
    }
    const traces = await this.load([...new Set(arrivals.map(({ name }) => name))]);
    const wakes = new Map<string, number>();
    const writes: Write[] = [];
    const { traceGraceMs, traceIdleMs } = this.runtime.settings;
    for (const { name, trace, sender, span, logMs } of arrivals) {
      const staged = traces.get(name) ?? {
        trace,
        sender,
        startMs: span.startMs,
        bytes: 0,
        next: 'publish',
        told: [],
      };
      const text = JSON.stringify(span);
      staged.bytes += Buffer.byteLength(text);
      staged.startMs = Math.min(staged.startMs, span.startMs);
      if (mayClose(span) || staged.next === 'forget') staged.next = 'look';
      traces.set(name, staged);
      wakes.set(
        name,
        logMs +
          (staged.bytes > limits.traceBytes
            ? 0
            : staged.next === 'look'
              ? traceGraceMs
              : traceIdleMs),
      );
      writes.push(['set', spansKey(name), span.id, text]);
    }
    for (const [name, wakeMs] of wakes)
      writes.push(...this.save(name, traces.get(name) as Staged, wakeMs));
    await this.shard.commit(writes, outbox, (records.at(-1) as LogRecord).offset + 1);
  }

  private async load(names: string[]): Promise<Map<string, Staged>> {
    const texts = names.length > 0 ? await this.shard.fields('traces', names) : [];
    return new Map(names.flatMap((name, n) => (texts[n] ? [[name, JSON.parse(texts[n])]] : [])));
  }

  private save(name: string, staged: Staged, wakeMs: number): Write[] {
    return [['set', 'traces', name, JSON.stringify(staged)], this.wakes.set(name, wakeMs)];
  }

  /** Traces that are due together go out as they started, since they may be turns of one session. */
  private wake(): Promise<void> {
    return this.wakes.settleDue(async (due) => {
      const groups: [string, Staged][][] = [];
      let bytes = Number.POSITIVE_INFINITY;
      for (const entry of [...(await this.load(due))].sort(
        ([, a], [, b]) => a.startMs - b.startMs,
      )) {
        if (bytes > platformLimits.fetchBytes) bytes = 0;
        if (bytes === 0) groups.push([]);
        groups.at(-1)?.push(entry);
        bytes += entry[1].bytes + 1;
      }
      for (const group of groups) await this.settle(group);
    });
  }

  private async settle(due: [string, Staged][]): Promise<void> {
    const writes: Write[] = [];
    const outbox: Outgoing[] = [];
    for (const [name, { next }] of due) {
      if (next === 'forget')
        writes.push(['drop', spansKey(name)], ['unset', 'traces', name], this.wakes.cancel(name));
    }
    const live = due.filter(([, { next }]) => next !== 'forget');
    const stored =
      live.length > 0 ? await this.shard.maps(live.map(([name]) => spansKey(name))) : [];
    const { traceIdleMs } = this.runtime.settings;
    for (const [n, [name, staged]] of live.entries()) {
      const spans = [...(stored[n]?.values() ?? [])].map((text): Span => JSON.parse(text));
      const [closed, full] = [isClosed(spans), staged.bytes > limits.traceBytes];
      if (staged.next === 'look' && !closed && !full) staged.next = 'publish';
      else {
        for (const record of await this.recordsOf(staged, spans))
          outbox.push({ topic: 'events', record });
        staged.next = 'forget';
      }
      if (full) {
        Object.assign(staged, {
          bytes: 0,
          partial: true,
          told: staged.told.slice(0, formatLimits.awaitedTasks),
        });
        writes.push(['drop', spansKey(name)]);
      }
      writes.push(
        ...this.save(
          name,
          staged,
          this.wakes.logMs + (closed ? Math.min(limits.lateSpanMs, traceIdleMs) : traceIdleMs),
        ),
      );
    }
    await this.shard.commit(
      writes,
      (this.shard.offset as number) <= this.replayUntil ? [] : outbox,
    );
  }

  private recordsOf(staged: Staged, spans: Span[]) {
    const { tenant, source, by, agent } = staged.sender;
    const told = new Map(staged.told);
    const events = eventsOf(staged.trace, spans, { told, partial: staged.partial });
    staged.told = [...told];
    const vouched = events.map((event) => ({ ...event, source, agent: agent ?? event.agent }));
    return this.runtime.publisher.records(tenant, vouched, by);
  }
}

export const stageOf = (runtime: Runtime, wallClockMs = Date.now): Owner<Stage> =>
  new Owner(runtime, {
    service: 'traces',
    topic: 'traces',
    format: traceFormat,
    recover: (committed) => [['set', 'replay', 'until', `${committed}`]],
    async open(shard, partition) {
      const [until] = await shard.fields('replay', ['until']);
      return new Stage(runtime, shard, partition, Number(until ?? -1), wallClockMs);
    },
  });
