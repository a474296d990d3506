import type { Citation } from '../../lib/core/citation.ts';
import { type Sender, wayBack } from '../../lib/core/memory/notices.ts';
import { isExternal } from '../../lib/events/events.ts';
import { normalise } from '../../lib/events/text.ts';
import { isAfter, type Memory, type Objection } from '../../lib/state/memories/rows.ts';
import type { SweepOf } from '../../lib/state/memories/sweeps.ts';
import type { RecordOf } from '../../lib/state/wire/memory.ts';
import type { TenantBatch } from './batch.ts';
import { keepEvidence, nameOf, quote } from './evidence.ts';
import { retract } from './retraction.ts';

/** It is newer than the admission, and no person has overruled it. */
const counts = (objection: Objection, { verdict, admission, overruled }: Memory) =>
  verdict === 'admitted' &&
  isAfter(objection, admission) &&
  !overruled?.includes(nameOf(objection));

const isSameSender = (a?: Sender, b?: Sender) =>
  a !== undefined && a.source === b?.source && a.agent === b.agent && a.by === b.by;

/** A person's admission has no position in the session, so there the times are compared. */
const isNews = ({ seq, at = '' }: Citation, { admission }: Memory) =>
  admission?.evidence ? seq > admission.seq : Date.parse(at) >= (admission?.logMs ?? 0);

/** Leaves a contradiction to a person. `shortfall` says why it does not retract the memory. */
async function doubt(
  batch: TenantBatch,
  memory: Memory,
  objection: Objection,
  shortfall: string,
): Promise<Memory> {
  if (memory.doubt) return memory;
  const { evidence, session } = objection;
  await keepEvidence(batch, memory, evidence, session);
  const reason = `A session contradicted it with ${quote(evidence)}, ${shortfall}. It stays admitted until a person decides.`;
  return batch.storeVerdict({ ...memory, doubt: objection }, 'doubted', {
    reason,
    by: evidence.by,
  });
}

/** Weighs a contradiction, of a memory or of a source, from the session that saved it. */
export async function weighInOwnSession(
  batch: TenantBatch,
  memory: Memory,
  objection: Objection,
  { sender, outside, reason }: { sender?: Sender; outside: boolean; reason: string },
): Promise<Memory> {
  if (!counts(objection, memory)) return memory;
  const { evidence } = objection;
  // An agent that cites what was known before the admission adds only its own word.
  const supported =
    (sender && isExternal(sender)) || (isExternal(evidence) && isNews(evidence, memory));
  if (!supported && !isSameSender(sender, memory.sender))
    return doubt(batch, memory, objection, 'on the word of a sender who did not save it');
  const refutes = outside && supported;
  return retract(batch, memory, { ...objection, refutes }, { change: 'contradicted', reason });
}

export async function weighSource(
  batch: TenantBatch,
  { id, session, logMs, seq, evidence, sender }: SweepOf<'oppose'>,
  memory: Memory,
): Promise<void> {
  if (!memory.derivedFrom.includes(id)) return;
  const reason = `Something that it derives from was contradicted by ${quote(evidence)}. ${wayBack}`;
  const objection = { logMs, seq, session, evidence };
  await weighInOwnSession(batch, memory, objection, { sender, outside: false, reason });
}

/** Weighs a contradiction from a session that recalled the memory. */
export async function weighRecall(
  batch: TenantBatch,
  notice: RecordOf<'recall.contradicted'>,
): Promise<void> {
  const { id, session, logMs, seq, counterEvidence: evidence } = notice;
  const memory = await batch.rows.get('memory', id);
  const objection = { logMs, seq, session, evidence };
  if (!memory || !counts(objection, memory)) return;

  const user = memory.said?.user;
  const shortfall =
    (!notice.outside && "on the agent's own word") ||
    (normalise(notice.text) !== normalise(memory.text) &&
      'but had recalled other words under its id') ||
    (user && notice.user && user !== notice.user && "but is another user's");
  if (shortfall) await doubt(batch, memory, objection, shortfall);
  else {
    const reason = `A session that recalled it met ${quote(evidence)}. ${wayBack}`;
    const ruling = { change: 'contradicted', reason, by: evidence.by } as const;
    await retract(batch, memory, { ...objection, refutes: true }, ruling);
  }
}
