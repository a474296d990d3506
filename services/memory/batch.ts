import { limits } from '../../lib/core/debt/limits.ts';
import type { Citation } from '../../lib/core/evidence.ts';
import type { Outgoing } from '../../lib/platform/commit/ledger.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import type { Change, Entry, Memory, Moment, Objection } from '../../lib/state/memories/rows.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import { type Answer, type MemoryRecord, saysHeader } from '../../lib/state/wire/memory.ts';
import type { MemoryWriter } from './writer.ts';

export const isAfter = (a: Moment, b: Moment | undefined): boolean =>
  !b || (a.logMs - b.logMs || a.seq - b.seq) > 0;

/** Names an objection's evidence, however often it is cited. */
export const nameOf = ({ session, evidence }: Objection): string =>
  `${evidence.hash.slice(0, 16)} ${evidence.seq} ${session ?? ''}`;

/** One tenant's share of a batch: its rows, the record being handled, and what is to go out. */
export class TenantBatch {
  readonly runtime: Runtime;
  readonly rows: MemoryWriter;
  readonly outbox: Outgoing[] = [];
  /** The batch's new entries in the audit. */
  readonly entries: Entry[] = [];
  record: Pick<LogRecord, 'offset' | 'timeMs'> = { offset: 0, timeMs: 0 };
  private readonly codec: Codec;

  constructor(runtime: Runtime, codec: Codec, rows: MemoryWriter) {
    this.runtime = runtime;
    this.codec = codec;
    this.rows = rows;
  }

  get tenant(): string {
    return this.rows.tenant;
  }

  send(message: MemoryRecord, says?: string): void {
    const headers = says === undefined ? undefined : { [saysHeader]: says };
    this.outbox.push({
      topic: 'memory',
      record: { key: this.tenant, value: this.codec.encode(message), headers },
    });
  }

  answer(request: string | undefined, { id, verdict, reason }: Answer): void {
    if (request)
      this.send({ type: 'answer', tenant: this.tenant, request, id, verdict, reason }, request);
  }

  /** Stores a memory with a new verdict. `reason` is the entry's, where that is not the verdict's. */
  async storeVerdict(
    changed: Memory,
    change: Change,
    { by, reason }: { by?: string; reason?: string } = {},
  ): Promise<Memory> {
    const memory = { ...changed, version: changed.version + 1 };
    const { id, version, session, agent, verdict, text, said } = memory;
    await this.rows.put('memory', id, memory);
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
    // Padded, since entries of one millisecond are listed by name.
    const name = `${entry.id}/${`${entry.version}`.padStart(8, '0')}`;
    this.rows.fresh('memory-verdict', name);
    await this.rows.put('memory-verdict', name, entry);
    this.entries.push(entry);
    this.send({ type: 'verdict', tenant: this.tenant, ...entry, ...content }, 'verdict');
  }

  /** Copies evidence from the session's vault, so that it lasts as long as the memory. Gives its content. */
  async keepEvidence(
    { id, agent }: Memory,
    { excerpt, ...citation }: Citation,
    session?: string,
    known?: string,
  ): Promise<string> {
    const name = `${id}/${citation.hash}`;
    const kept = await this.rows.get('memory-evidence', name);
    if (kept) return kept.content;
    const content =
      known ?? (await this.runtime.sessions.evidence(this.tenant, citation.hash))[0]?.content;
    // The session can be gone by now, and an excerpt is not what the hash stands for.
    if (content === undefined) return excerpt;
    await this.rows.put('memory-evidence', name, { ...citation, content, id, session, agent });
    return content;
  }
}

/** The memory as admitted anew. Whatever stood against it is overruled if a person did that. */
export function admitted(
  memory: Memory,
  admission: NonNullable<Memory['admission']>,
  reason: string,
): Memory {
  const objections = admission.evidence
    ? []
    : [memory.objection, memory.doubt].flatMap((it) => (it ? nameOf(it) : []));
  const overruled = [...(memory.overruled ?? []), ...objections].slice(-limits.listedEvidence);
  return {
    ...memory,
    verdict: 'admitted',
    reason,
    admission,
    overruled,
    objection: undefined,
    doubt: undefined,
    vetoed: undefined,
  };
}
