import {
  audienceOf,
  audiencesOf,
  everyone,
  type Memory,
  type Moment,
} from '../../lib/state/memories/rows.ts';
import type { Answer, RecordOf } from '../../lib/state/wire/memory.ts';
import { admitted, isAfter, nameOf, type TenantBatch } from './batch.ts';
import { retract } from './retraction.ts';

type Judged = RecordOf<'memory.judged'>;

/** A memory whose objection is newer than the proof: the same statement from any session, or a source. A session cannot know of it. */
async function obstacle(
  { rows }: TenantBatch,
  memory: Memory,
  { proof, text, session }: Judged,
): Promise<Memory | undefined> {
  const audiences = [...new Set([everyone, audienceOf(proof?.said)])];
  const found = await Promise.all([
    rows.some('memory', memory.derivedFrom),
    ...audiences.map((audience) => rows.twin('refuted', [audience], text)),
  ]);
  const unknown = found
    .flat()
    .filter((other) => other?.session !== session || other.objection?.session !== session);
  return [memory, ...unknown].find(
    (other) => other?.objection && !isAfter(proof as Moment, other.objection),
  );
}

async function admit(batch: TenantBatch, memory: Memory, notice: Judged): Promise<Memory> {
  const { proof, text, reason, session } = notice;
  if (!proof || memory.vetoed) return memory;
  const { said, ...admission } = proof;
  const stands = memory.verdict === 'admitted';
  const widens = memory.said && !said;
  if (stands && !widens && (!isAfter(proof, memory.admission) || (said && !memory.said)))
    return memory;

  const against = await obstacle(batch, memory, notice);
  if (!against) {
    await batch.keepEvidence(memory, proof.evidence, session);
    return batch.storeVerdict({ ...admitted(memory, admission, reason), text, said }, 'judged', {
      by: proof.by,
    });
  }
  if (stands || memory.objection) return memory;
  const why = `${against.id} was ${against.verdict} after this was verified, and says the same or is a source of it.`;
  const ruling = {
    change: 'followed',
    reason: `${why} Have it verified again, or ask a person.`,
  } as const;
  const objection = { ...(against.objection as NonNullable<Memory['objection']>), refutes: false };
  const content = (
    await batch.rows.get('memory-evidence', `${against.id}/${objection.evidence.hash}`)
  )?.content;
  return retract(batch, memory, objection, { ...ruling, content });
}

async function oppose(batch: TenantBatch, memory: Memory, notice: Judged): Promise<Memory> {
  const { logMs, seq, session, counterEvidence: evidence, reason, request } = notice;
  const objection = evidence && { logMs, seq, session, evidence };
  if (memory.verdict === 'admitted') {
    // A request only repeats what its session has said before.
    if (
      !objection ||
      request ||
      !isAfter(objection, memory.admission) ||
      memory.overruled?.includes(nameOf(objection))
    )
      return memory;
    return retract(
      batch,
      memory,
      { ...objection, refutes: notice.outside },
      { change: 'contradicted', reason },
    );
  }
  if (memory.admission || memory.vetoed) return memory;
  const verdict = notice.verdict === 'held' ? 'held' : 'rejected';
  const opposedElsewhere = memory.objection !== undefined && memory.objection.session !== session;
  if (opposedElsewhere || (memory.version > 0 && verdict === memory.verdict)) return memory;
  if (objection) await batch.keepEvidence(memory, objection.evidence, session);
  return batch.storeVerdict({ ...memory, verdict, reason, objection }, 'judged');
}

/** Follows a session's verdict, as far as nothing that the session cannot know stands against it. */
export async function followSession(batch: TenantBatch, notice: Judged): Promise<Answer> {
  const { rows } = batch;
  const { id, session, agent, hypothesis, text, logMs, seq } = notice;
  const [stored, deletion] = await Promise.all([
    rows.get('memory', id),
    rows.get('memory-deletion', id),
  ]);
  if (deletion)
    return {
      id,
      verdict: 'rejected',
      reason: 'A person deleted this memory, so this session cannot save it again.',
    };

  let memory = stored;
  const asksInVain = notice.verdict === 'held' && (!stored || stored.verdict === 'held');
  const twin = asksInVain ? await rows.twin('admitted', audiencesOf(notice), text) : undefined;
  if (isAfter(notice, stored?.heard) && (stored || !twin)) {
    const derivedFrom = [...new Set([...(stored?.derivedFrom ?? []), ...notice.derivedFrom])];
    const origin = {
      id,
      session,
      agent,
      hypothesis,
      text,
      verdict: 'held',
      reason: '',
      version: 0,
      requestedMs: logMs,
    } as const;
    const heard = { ...origin, ...stored, derivedFrom, heard: { logMs, seq } };
    memory = await (notice.verdict === 'admitted' ? admit : oppose)(batch, heard, notice);
    if (memory === heard && stored) await rows.put('memory', id, heard);
  }
  return twin ?? memory ?? notice;
}
