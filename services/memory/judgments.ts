import { isStoredId } from '../../lib/core/memory/notices.ts';
import {
  audienceOf,
  audiencesOf,
  everyone,
  isAfter,
  type Memory,
  type Moment,
} from '../../lib/state/memories/rows.ts';
import type { Answer, RecordOf } from '../../lib/state/wire/memory.ts';
import { admitted } from './admission.ts';
import type { TenantBatch } from './batch.ts';
import { weighInOwnSession } from './contradictions.ts';
import { keepEvidence } from './evidence.ts';
import { limits } from './limits.ts';
import { putInPlace } from './queue.ts';
import { retract } from './retraction.ts';
import { obeyVeto } from './vetoes.ts';
import { writeOf } from './writes.ts';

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

  const [against, veto] = await Promise.all([
    obstacle(batch, memory, notice),
    batch.rows.veto([everyone, audienceOf(said)], text),
  ]);
  if (veto) return stands ? memory : obeyVeto(batch, { ...memory, text, said }, veto);
  if (!against?.objection) {
    await keepEvidence(batch, memory, proof.evidence, session);
    const next = { ...admitted(memory, admission, reason), text, said };
    return batch.storeVerdict(next, 'judged', { by: proof.by });
  }
  if (stands || memory.objection) return memory;
  const why = `${against.id} was ${against.verdict} after this was verified, and says the same or is a source of it. Have it verified again, or ask a person.`;
  const objection = { ...against.objection, refutes: false };
  return retract(batch, memory, objection, { change: 'followed', reason: why });
}

async function oppose(batch: TenantBatch, memory: Memory, notice: Judged): Promise<Memory> {
  const { logMs, seq, session, counterEvidence: evidence, reason, request } = notice;
  const objection = evidence && { logMs, seq, session, evidence };
  // A request only repeats what its session has said before.
  if (memory.verdict === 'admitted')
    return objection && !request ? weighInOwnSession(batch, memory, objection, notice) : memory;
  if (memory.admission || memory.vetoed) return memory;
  const verdict = notice.verdict === 'held' ? 'held' : 'rejected';
  if (memory.objection !== undefined && memory.objection.session !== session) return memory;
  const veto = verdict === 'held' && (await batch.rows.looseVeto(audiencesOf(notice), memory.text));
  if (veto) return obeyVeto(batch, memory, veto);
  if (memory.version > 0 && verdict === memory.verdict) return memory;
  if (objection) await keepEvidence(batch, memory, objection.evidence, session);
  return batch.storeVerdict({ ...memory, verdict, reason, objection }, 'judged');
}

/** An admitted memory from another session that answers the request. An outside store writes the caller's spelling, so it needs an exact one. */
async function standIn({ rows }: TenantBatch, notice: Judged): Promise<Memory | undefined> {
  const audiences = audiencesOf(notice);
  const exact = await rows.admitted(audiences, notice.text);
  if (exact || writeOf(notice.request)) return exact;
  const loose = await rows.twin('admitted', audiences, notice.text);
  return loose && (await rows.isServed(loose)) ? loose : undefined;
}

function firstHeard({
  id,
  session,
  agent,
  hypothesis,
  text,
  logMs,
  seq,
  sender,
  request,
}: Judged): Memory {
  const origin = { id, session, agent, hypothesis, text, sender, write: writeOf(request) };
  const state = { verdict: 'held', reason: '', version: 0 } as const;
  return { ...origin, ...state, requestedMs: logMs, derivedFrom: [], heard: { logMs, seq } };
}

/** Follows a session's verdict, as far as nothing that the session cannot know stands against it. */
export async function followSession(batch: TenantBatch, notice: Judged): Promise<Answer> {
  const { rows } = batch;
  const { id, logMs, seq, request } = notice;
  const refused = (reason: string) => ({ id, verdict: 'rejected', reason }) as const;
  const [stored, deletion] = await Promise.all([
    rows.get('memory', id),
    rows.get('memory-deletion', id),
  ]);
  if (deletion)
    return refused('A person deleted this memory, so this session cannot save it again.');

  const known = stored?.derivedFrom ?? [];
  let derivedFrom = [...new Set([...known, ...notice.derivedFrom.filter(isStoredId)])];
  if (derivedFrom.length > Math.max(known.length, limits.sourceIds)) {
    if (!notice.counterEvidence)
      return refused(
        `It was refused: a memory has at most ${limits.sourceIds} sources over all its requests.`,
      );
    derivedFrom = known;
  }

  const asksInVain = notice.verdict === 'held' && (!stored || stored.verdict === 'held');
  const twin = asksInVain ? await standIn(batch, notice) : undefined;
  let memory = stored;
  if (isAfter(notice, stored?.heard) && (stored || !twin)) {
    const heard = { ...(stored ?? firstHeard(notice)), derivedFrom, heard: { logMs, seq } };
    memory = await (notice.verdict === 'admitted' ? admit : oppose)(batch, heard, notice);
    if (memory === heard && stored) await putInPlace(rows, heard);
  }
  if (twin || !memory) return twin ?? notice;
  if (request && memory.verdict === 'admitted' && !(await rows.isServed(memory)))
    return { id, verdict: 'retracted', reason: 'The same statement was contradicted or rejected.' };
  return memory;
}
