import { wayBack } from '../../lib/core/memory/notices.ts';
import { clip, normalise } from '../../lib/events/text.ts';
import { limits } from '../../lib/reading/speech/limits.ts';
import type { RecordOf } from '../../lib/state/wire/memory.ts';
import { isAfter, nameOf, type TenantBatch } from './batch.ts';
import { retract, tell } from './retraction.ts';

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
  if (memory.verdict === 'retracted') await tell(batch, memory, [recall]);
}

/** Retracts a memory whose recall was contradicted, or leaves the matter to a person. */
export async function weighContradiction(
  batch: TenantBatch,
  notice: RecordOf<'recall.contradicted'>,
): Promise<void> {
  const { id, session, logMs, seq, counterEvidence: evidence } = notice;
  const memory = await batch.rows.get('memory', id);
  const objection = { logMs, seq, session, evidence };
  if (
    memory?.verdict !== 'admitted' ||
    !isAfter(objection, memory.admission) ||
    memory.overruled?.includes(nameOf(objection))
  )
    return;

  const shortfall =
    (!notice.outside && "on the agent's own word") ||
    (normalise(notice.text) !== normalise(memory.text) &&
      'but had recalled other words under its id') ||
    (memory.said?.user &&
      notice.user &&
      memory.said.user !== notice.user &&
      "but is another user's");
  const excerpt = JSON.stringify(clip(evidence.excerpt, limits.shortMessageChars));
  if (!shortfall) {
    const reason = `A session that recalled it met ${excerpt}. ${wayBack}`;
    await retract(
      batch,
      memory,
      { ...objection, refutes: true },
      { change: 'contradicted', reason, by: evidence.by },
    );
  } else if (!memory.doubt) {
    await batch.keepEvidence(memory, evidence, session);
    const reason = `A session contradicted it with ${excerpt}, ${shortfall}. It stays admitted until a person decides.`;
    await batch.storeVerdict({ ...memory, doubt: objection }, 'doubted', {
      reason,
      by: evidence.by,
    });
  }
}
