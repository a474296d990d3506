import type { Outgoing } from '../../lib/platform/commit/fenced-shard.ts';
import type { LogRecord, NewRecord, Topic } from '../../lib/platform/log/log.ts';
import { type Change, type Entry, entryName, type Memory } from '../../lib/state/memories/rows.ts';
import type { Sweep } from '../../lib/state/memories/sweeps.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import { type Answer, type MemoryRecord, saysHeader } from '../../lib/state/wire/memory.ts';
import { putInPlace } from './queue.ts';
import type { MemoryWriter } from './writer.ts';

/** One tenant's share of a commit: its rows, the record being handled, and what is to go out. */
export class TenantBatch {
  readonly runtime: Runtime;
  readonly rows: MemoryWriter;
  readonly outbox: Outgoing[] = [];
  /** The new entries in the audit. */
  readonly entries: Entry[] = [];
  /** The work that the record has set off, in order. */
  readonly sweeps: Sweep[] = [];
  record: Pick<LogRecord, 'offset' | 'timeMs'> = { offset: 0, timeMs: 0 };
  private readonly codec: Codec;
  private outboxBytes = 0;

  constructor(runtime: Runtime, codec: Codec, rows: MemoryWriter) {
    this.runtime = runtime;
    this.codec = codec;
    this.rows = rows;
  }

  get tenant(): string {
    return this.rows.tenant;
  }

  get chars(): number {
    return this.rows.chars + this.outboxBytes;
  }

  publish(topic: Topic, record: NewRecord): void {
    this.outbox.push({ topic, record });
    this.outboxBytes += record.value?.length ?? 0;
  }

  send(message: MemoryRecord, says?: string): void {
    const headers = says === undefined ? undefined : { [saysHeader]: says };
    this.publish('memory', { key: this.tenant, value: this.codec.encode(message), headers });
  }

  /** Leaves a sweep to a later commit. */
  defer(sweep: Sweep): void {
    this.send({ type: 'sweep.continued', tenant: this.tenant, sweep: JSON.stringify(sweep) });
  }

  answer(request: string | undefined, { id, verdict, reason, text }: Answer): void {
    if (!request) return;
    const answer = { id, verdict, reason, text: verdict === 'admitted' ? text : undefined };
    this.send({ type: 'answer', tenant: this.tenant, request, ...answer }, request);
  }

  /** Stores a memory with a new verdict. `reason` is the entry's, where that is not the verdict's. */
  async storeVerdict(
    changed: Memory,
    change: Change,
    { by, reason }: { by?: string; reason?: string } = {},
  ): Promise<Memory> {
    const memory = await putInPlace(this.rows, { ...changed, version: changed.version + 1 });
    const { id, version, session, agent, verdict, text, said } = memory;
    await this.audit(
      { id, version, session, agent, verdict, change, reason: reason ?? memory.reason, by },
      { text, said },
    );
    return memory;
  }

  async audit(
    fields: Omit<Entry, 'logMs'>,
    content: Partial<Pick<Memory, 'text' | 'said'>> = {},
  ): Promise<void> {
    const entry = { ...fields, logMs: this.record.timeMs };
    this.rows.fresh('memory-verdict', entryName(entry));
    await this.rows.put('memory-verdict', entryName(entry), entry);
    this.entries.push(entry);
    this.send({ type: 'verdict', tenant: this.tenant, ...entry, ...content }, 'verdict');
  }
}
