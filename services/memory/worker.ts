import type { Ledger, Outgoing } from '../../lib/platform/commit/ledger.ts';
import type { Worker } from '../../lib/platform/commit/owner.ts';
import { deadLetter } from '../../lib/platform/log/dead-letters.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import type { Metrics } from '../../lib/platform/metrics.ts';
import { deletedSession } from '../../lib/state/memories/rows.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import { checkMemoryRecord, type MemoryRecord, saysHeader } from '../../lib/state/wire/memory.ts';
import { TenantBatch } from './batch.ts';
import { decide, forgetSession } from './decisions.ts';
import { followSession } from './judgments.ts';
import { noteRecall, weighContradiction } from './recalls.ts';
import { tellRecallers } from './retraction.ts';
import { MemoryWriter } from './writer.ts';

export const verdictsTotal = (metrics: Metrics) =>
  metrics.counter('memory_verdicts_total', 'Verdicts that stored memories were given.', [
    'tenant',
    'agent',
    'verdict',
  ]);

async function act(batch: TenantBatch, message: MemoryRecord): Promise<void> {
  const { rows } = batch;
  if ('session' in message) {
    // Records from before a session's deletion come again when the log is folded anew.
    const [deletion] = await Promise.all([
      rows.get('memory-deletion', deletedSession(message.session)),
      'id' in message && rows.get('memory', message.id),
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
      return weighContradiction(batch, message);
    case 'memory.decided':
      return batch.answer(message.request, await decide(batch, message));
    case 'session.deleted':
      return forgetSession(batch, message);
    case 'retraction.continued': {
      const memory = await rows.get('memory', message.id);
      if (memory?.verdict === 'retracted') await tellRecallers(batch, memory, message.from);
    }
  }
}

/** The memory service on one claimed partition. */
export class MemoryWorker implements Worker {
  private readonly runtime: Runtime;
  private readonly codec: Codec;
  private readonly ledger: Ledger;
  private readonly place: { partition: number; partitions: number };

  constructor(runtime: Runtime, codec: Codec, ledger: Ledger, place: MemoryWorker['place']) {
    this.runtime = runtime;
    this.codec = codec;
    this.ledger = ledger;
    this.place = place;
  }

  async handle(records: LogRecord[]): Promise<void> {
    const { runtime, codec, ledger } = this;
    const heard = records.filter(({ headers }) => headers[saysHeader] === undefined);
    await codec.prepare(heard);
    const batches = new Map<string, TenantBatch>();
    const unreadable: Outgoing[] = [];
    for (const record of heard) {
      const message = this.read(record, unreadable);
      if (!message) continue;
      const batch =
        batches.get(message.tenant) ??
        new TenantBatch(runtime, codec, new MemoryWriter(ledger, message.tenant));
      batches.set(message.tenant, batch);
      batch.record = record;
      await act(batch, message);
    }
    const all = [...batches.values()];
    const writes = all.flatMap(({ rows }) => rows.writes);
    const outbox = [
      ...all.flatMap((batch) => [...batch.outbox, ...batch.rows.outbox]),
      ...unreadable,
    ];
    await ledger.commit(writes, outbox, (records.at(-1) as LogRecord).offset + 1, () =>
      this.count(all, unreadable.length),
    );
  }

  private read(record: LogRecord, unreadable: Outgoing[]): MemoryRecord | undefined {
    const { partition, partitions } = this.place;
    try {
      const message = this.codec.decodePlain<MemoryRecord>(record.value);
      checkMemoryRecord(message);
      if (partitionOf(message.tenant, partitions) !== partition)
        throw new Error('the key must be the tenant');
      return message;
    } catch (error) {
      unreadable.push({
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
