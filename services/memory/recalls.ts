import type { RecordOf } from '../../lib/state/wire/memory.ts';
import type { TenantBatch } from './batch.ts';
import { tell } from './retraction.ts';

/** Notes who has to hear of a retraction. A session that recalls a memory too late hears at once. */
export async function noteRecall(
  batch: TenantBatch,
  { id, session, agent, logMs }: RecordOf<'memory.recalled'>,
): Promise<void> {
  const { rows } = batch;
  const name = `${id}/${session}`;
  const [memory, known] = await Promise.all([
    rows.get('memory', id),
    rows.get('memory-recall', name),
  ]);
  if (!memory?.admission || (known && known.logMs >= logMs)) return;
  const recall = { id, session, agent, logMs, order: batch.record.offset };
  await rows.put('memory-recall', name, recall);
  const { verdict, objection } = memory;
  if (verdict === 'retracted' && objection) await tell(batch, { id, objection }, [recall]);
}
