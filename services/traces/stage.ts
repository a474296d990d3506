import { digest } from '../../lib/formats/common/transcript.ts';
import { limits as formatLimits } from '../../lib/formats/limits.ts';
import { eventsOf } from '../../lib/formats/otlp/events.ts';
import type { Span } from '../../lib/formats/otlp/span.ts';
import { emptied, isClosed, mayClose } from '../../lib/formats/otlp/tree.ts';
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
import {
  type Deletion,
  type Sender,
  type Staged,
  stageKeys,
  traceFormat,
  vouchedFor,
} from '../../lib/state/traces/layout.ts';
import { sessionKey } from '../../lib/state/wire/messages.ts';
import { limits } from './limits.ts';
import type { Parcel } from './record.ts';

interface Arrival {
  trace: string;
  sender: Sender;
  span: Span;
  logMs: number;
}

/** Lists a trace under a session, for the memory gate and for deletion. */
function listing(name: string, staged: Staged, session: string | undefined): Write[] {
  const { sessions = [], sender } = staged;
  if (!session || sessions.includes(session) || sessions.length >= limits.traceSessions) return [];
  staged.sessions = [...sessions, session];
  return [['set', stageKeys.session(sender.tenant, session), name, '']];
}

const storing = (name: string, spans: Span[]): Write[] =>
  spans.map((span) => ['set', stageKeys.spans(name), span.id, JSON.stringify(span)]);

/** Begins the name of the wake at which a deletion is forgotten. No trace's name does. */
const deletionWake = 'deleted:';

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
    const arrivals: Arrival[] = [];
    for (const record of records) {
      const logMs = this.wakes.passTo(record.timeMs);
      if (!record.value) continue;
      if (!(await this.isOurs(record))) {
        const reason = "the record lacks the signature of Debtwatch's own key";
        const letter = deadLetter('traces', this.partition, record, reason);
        if (record.offset >= this.replayUntil)
          outbox.push({ topic: 'dead-letters', record: letter });
        continue;
      }
      const body: Parcel | Deletion = JSON.parse(record.value.toString());
      if (body.version > traceFormat)
        throw new Fatal(`The traces topic holds format ${body.version}. Upgrade Debtwatch.`);
      if ('deleted' in body) {
        await this.shard.commit(
          await this.hold(arrivals.splice(0)),
          outbox.splice(0),
          record.offset,
        );
        await this.delete(body.deleted, record.offset);
      } else
        for (const [trace, span] of body.spans)
          arrivals.push({ trace, sender: body.sender, span, logMs });
    }
    await this.shard.commit(
      await this.hold(arrivals),
      outbox,
      (records.at(-1) as LogRecord).offset + 1,
    );
  }

  private async hold(arrivals: Arrival[]): Promise<Write[]> {
    const senders = [...new Set(arrivals.map(({ sender }) => sender))];
    const prefixes = new Map(senders.map((sender) => [sender, digest(JSON.stringify(sender))]));
    const nameOf = ({ sender, trace }: Arrival) => `${prefixes.get(sender)}-${trace}`;
    const traces = await this.load([...new Set(arrivals.map(nameOf))]);
    const wakes = new Map<string, number>();
    const writes: Write[] = [];
    const { traceGraceMs, traceIdleMs } = this.runtime.settings;
    for (const arrival of arrivals) {
      const [{ trace, sender, span, logMs }, name] = [arrival, nameOf(arrival)];
      const staged: Staged = traces.get(name) ?? {
        trace,
        sender,
        startMs: span.startMs,
        sinceMs: logMs,
        bytes: 0,
        next: 'publish',
        told: [],
      };
      const text = JSON.stringify(span);
      staged.bytes += Buffer.byteLength(text);
      staged.startMs = Math.min(staged.startMs, span.startMs);
      if (mayClose(span) || staged.next === 'forget') staged.next = 'look';
      traces.set(name, staged);
      const waitMs = staged.next === 'look' ? traceGraceMs : traceIdleMs;
      wakes.set(name, logMs + (staged.bytes > limits.traceBytes ? 0 : waitMs));
      writes.push(
        ['set', stageKeys.spans(name), span.id, text],
        ...listing(name, staged, span.session),
      );
    }
    for (const [name, wakeMs] of wakes)
      writes.push(...this.save(name, traces.get(name) as Staged, wakeMs));
    return writes;
  }

  /** Empties the session's spans. The deletion is remembered for the traces whose session is not known yet. */
  private async delete({ tenant, session, at }: Deletion['deleted'], offset: number) {
    const [key, listKey] = [sessionKey(tenant, session), stageKeys.session(tenant, session)];
    const [listed] = await this.shard.maps([listKey]);
    const { logMs } = this.wakes;
    const writes: Write[] = [
      ['drop', listKey],
      ['set', stageKeys.deleted, key, `${logMs}`],
      this.wakes.set(
        deletionWake + key,
        logMs + limits.deletionIdles * this.runtime.settings.traceIdleMs,
      ),
    ];
    const traces = [...(await this.load([...(listed?.keys() ?? [])]))];
    const stored = await this.spansOf(traces.map(([name]) => name));
    for (const [n, [name, { trace }]] of traces.entries())
      writes.push(...storing(name, emptied(trace, stored[n] as Span[], session)));
    // A stage that lags may have published the session's events after the projector deleted it.
    const again = offset >= this.replayUntil && traces.some(([, { told }]) => told.length > 0);
    if (again)
      await this.runtime.publisher.command(tenant, { type: 'session.deleted', session, at });
    await this.shard.commit(writes, [], offset + 1);
  }

  private async spansOf(names: string[]): Promise<Span[][]> {
    const stored = names.length > 0 ? await this.shard.maps(names.map(stageKeys.spans)) : [];
    return stored.map((texts) => [...texts.values()].map((text) => JSON.parse(text)));
  }

  /** For each trace, its sessions that were deleted after it began to arrive. */
  private async deletedIn(traces: Staged[], spans: Span[][]): Promise<string[][]> {
    const named = traces.flatMap((staged, n) =>
      [...new Set(spans[n]?.flatMap(({ session }) => session ?? [])), staged.trace].map(
        (session) => ({ n, staged, session }),
      ),
    );
    const keys = named.map(({ staged, session }) => sessionKey(staged.sender.tenant, session));
    const times = keys.length > 0 ? await this.shard.fields(stageKeys.deleted, keys) : [];
    const deleted = traces.map((): string[] => []);
    for (const [m, { n, staged, session }] of named.entries())
      if (Number(times[m] ?? -1) >= (staged.sinceMs ?? 0)) deleted[n]?.push(session);
    return deleted;
  }

  private async load(names: string[]): Promise<Map<string, Staged>> {
    const texts = names.length > 0 ? await this.shard.fields(stageKeys.traces, names) : [];
    return new Map(names.flatMap((name, n) => (texts[n] ? [[name, JSON.parse(texts[n])]] : [])));
  }

  private save(name: string, staged: Staged, wakeMs: number): Write[] {
    return [['set', stageKeys.traces, name, JSON.stringify(staged)], this.wakes.set(name, wakeMs)];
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
      // Last, since after an outage a deletion lapses together with the traces that it has to reach.
      const lapsed = due.filter((name) => name.startsWith(deletionWake));
      if (lapsed.length > 0) {
        const keys = lapsed.map((name) => name.slice(deletionWake.length));
        await this.shard.commit([
          ['unset', stageKeys.deleted, ...keys],
          ...lapsed.map((name) => this.wakes.cancel(name)),
        ]);
      }
    });
  }

  private async settle(due: [string, Staged][]): Promise<void> {
    const writes: Write[] = [];
    const outbox: Outgoing[] = [];
    for (const [name, { next, sender, sessions = [] }] of due) {
      if (next !== 'forget') continue;
      writes.push(
        ['drop', stageKeys.spans(name)],
        ['unset', stageKeys.traces, name],
        this.wakes.cancel(name),
      );
      for (const session of sessions)
        writes.push(['unset', stageKeys.session(sender.tenant, session), name]);
    }
    const live = due.filter(([, { next }]) => next !== 'forget');
    const stored = await this.spansOf(live.map(([name]) => name));
    const deleted = await this.deletedIn(
      live.map(([, staged]) => staged),
      stored,
    );
    const { traceIdleMs } = this.runtime.settings;
    for (const [n, [name, staged]] of live.entries()) {
      const all = stored[n] as Span[];
      const gone = deleted[n]?.flatMap((session) => emptied(staged.trace, all, session)) ?? [];
      const spans = [...new Map([...all, ...gone].map((span) => [span.id, span])).values()];
      writes.push(...storing(name, gone));
      const [closed, full] = [isClosed(spans), staged.bytes > limits.traceBytes];
      if (staged.next === 'look' && !closed && !full) staged.next = 'publish';
      else {
        for (const record of await this.recordsOf(staged, spans))
          outbox.push({ topic: 'events', record });
        for (const [session] of staged.told) writes.push(...listing(name, staged, session));
        staged.next = 'forget';
      }
      if (full) {
        Object.assign(staged, {
          bytes: 0,
          partial: true,
          told: staged.told.slice(0, formatLimits.awaitedTasks),
        });
        writes.push(['drop', stageKeys.spans(name)]);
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
    const { sender } = staged;
    const told = new Map(staged.told);
    const events = eventsOf(staged.trace, spans, { told, partial: staged.partial });
    staged.told = [...told];
    return this.runtime.publisher.records(sender.tenant, vouchedFor(sender, events), sender.by);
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
