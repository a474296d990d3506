import type { FencedShard, Outgoing } from '../../lib/platform/commit/fenced-shard.ts';
import type { Worker } from '../../lib/platform/commit/owner.ts';
import { deadLetter } from '../../lib/platform/log/dead-letters.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import type { Metrics } from '../../lib/platform/metrics.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { deletedSession, memoryKeys } from '../../lib/state/memories/rows.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import { checkMemoryRecord, type MemoryRecord, saysHeader } from '../../lib/state/wire/memory.ts';
import { TenantBatch } from './batch.ts';
import { weighRecall } from './contradictions.ts';
import { decide } from './decisions.ts';
import { forgetSession } from './erasure.ts';
import { followSession } from './judgments.ts';
import { limits } from './limits.ts';
import { noteRecall } from './recalls.ts';
import { parseSweep, runSweeps } from './sweeps.ts';
import { MemoryWriter } from './writer.ts';

export const verdictsTotal = (metrics: Metrics) =>
  metrics.counter('memory_verdicts_total', 'Verdicts that stored memories were given.', [
    'tenant',
    'agent',
    'verdict',
  ]);

async function act(batch: TenantBatch, message: MemoryRecord): Promise<void> {
  const { rows, tenant, sweeps } = batch;
  if ('session' in message) {
    // Records from before a session's deletion come again when the log is folded anew.
    const [deletion] = await Promise.all([
      rows.get('memory-deletion', deletedSession(message.session)),
      // Fetched in the same round trip, since most records need them next.
      'id' in message && rows.get('memory', message.id),
      'id' in message && rows.get('memory-deletion', message.id),
    ]);
    if (deletion && message.logMs <= deletion.logMs) return;
  }
  switch (message.type) {
    case 'memory.judged':
      return batch.answer(message.request, await followSession(batch, message));
    case 'memory.refused':
      return batch.answer(message.request, {
        id: message.id,
        verdict: 'rejected',
        reason: `It was refused: ${message.reason}.`,
      });
    case 'memory.recalled':
      return noteRecall(batch, message);
    case 'recall.contradicted':
      return weighRecall(batch, message);
    case 'memory.decided':
      return batch.answer(message.request, await decide(batch, message));
    case 'session.deleted':
      return forgetSession(batch, message);
    case 'source.contradicted': {
      const { id, session, logMs, seq, counterEvidence: evidence, sender } = message;
      const key = memoryKeys.upheld(tenant, session);
      sweeps.push({ does: 'oppose', key, id, session, logMs, seq, evidence, sender });
      return;
    }
    case 'sweep.continued':
      sweeps.push(parseSweep(message.sweep));
      return;
    case 'retraction.continued': {
      const { id, from } = message;
      const objection = (await rows.get('memory', id))?.objection;
      const key = memoryKeys.ofMemory('memory-recall', tenant, id);
      if (objection)
        sweeps.push({ does: 'tell', key, id, objection, cursor: { score: from, skip: 0 } });
    }
  }
}

/** The memory service on one claimed partition. */
export class MemoryWorker implements Worker {
  private readonly runtime: Runtime;
  private readonly codec: Codec;
  private readonly shard: FencedShard;
  private readonly place: { partition: number; partitions: number };
  /** What the next commit holds. */
  private readonly batches = new Map<string, TenantBatch>();
  private readonly unreadable: Outgoing[] = [];

  constructor(runtime: Runtime, codec: Codec, shard: FencedShard, place: MemoryWorker['place']) {
    this.runtime = runtime;
    this.codec = codec;
    this.shard = shard;
    this.place = place;
  }

  async handle(records: LogRecord[]): Promise<void> {
    const heard = records.filter(({ headers }) => headers[saysHeader] === undefined);
    await this.codec.prepare(heard);
    let chars = 0;
    for (const record of heard) {
      const message = this.read(record);
      if (!message) continue;
      const batch = this.batchOf(message.tenant);
      batch.record = record;
      chars -= batch.chars;
      await act(batch, message);
      await runSweeps(batch);
      chars += batch.chars;
      if (chars < limits.commitChars) continue;
      await this.commit([], record.offset + 1);
      chars = 0;
    }
    await this.commit([], (records.at(-1) as LogRecord).offset + 1);
  }

  batchOf(tenant: string): TenantBatch {
    const batch =
      this.batches.get(tenant) ??
      new TenantBatch(this.runtime, this.codec, new MemoryWriter(this.shard, tenant));
    this.batches.set(tenant, batch);
    return batch;
  }

  async commit(more: Write[], offset?: number): Promise<void> {
    const batches = [...this.batches.values()];
    const unreadable = this.unreadable.splice(0);
    this.batches.clear();
    const writes = [...batches.flatMap(({ rows }) => rows.writes), ...more];
    const outbox = batches.flatMap((batch) => [...batch.outbox, ...batch.rows.outbox]);
    await this.shard.commit(writes, [...outbox, ...unreadable], offset, () =>
      this.count(batches, unreadable.length),
    );
  }

  private read(record: LogRecord): MemoryRecord | undefined {
    const { partition, partitions } = this.place;
    try {
      const message = this.codec.decodePlain<MemoryRecord>(record.value);
      checkMemoryRecord(message);
      if (message.type === 'sweep.continued') parseSweep(message.sweep);
      if (partitionOf(message.tenant, partitions) !== partition)
        throw new Error('the key must be the tenant');
      return message;
    } catch (error) {
      this.unreadable.push({
        topic: 'dead-letters',
        record: deadLetter('memory', partition, record, (error as Error).message),
      });
      return undefined;
    }
  }

  private count(batches: TenantBatch[], deadLetters: number): void {
    const { metrics } = this.runtime;
    metrics
      .counter('dead_letters_total', 'Records that could not be read or folded.')
      .inc(deadLetters);
    for (const { tenant, entries } of batches) {
      for (const { agent, verdict, change } of entries) {
        if (change !== 'doubted')
          verdictsTotal(metrics).inc({ ...metrics.series(tenant, agent), verdict });
      }
    }
  }
}
