import { hash } from 'node:crypto';
import { wayBack } from '../../lib/core/memory/notices.ts';
import { recallPrefix, retractionPrefix } from '../../lib/core/memory/recalls.ts';
import type { Event } from '../../lib/events/events.ts';
import {
  audienceOf,
  type Change,
  type Memory,
  memoryKeys,
  type Objection,
  type Rows,
} from '../../lib/state/memories/rows.ts';
import { isAfter, type TenantBatch } from './batch.ts';
import { limits } from './limits.ts';

export interface Ruling {
  change: Change;
  reason: string;
  by?: string;
  /** The evidence's content, where no session's vault has it. */
  content?: string;
}

/** Sends the evidence, and a contradiction that cites it, to sessions that recalled a retracted memory. */
export async function tell(
  batch: TenantBatch,
  memory: Memory,
  recalls: Rows['memory-recall'][],
): Promise<void> {
  const { id, objection } = memory;
  if (!objection || recalls.length === 0) return;
  const { sessions, publisher } = batch.runtime;
  const content = await batch.keepEvidence(memory, objection.evidence, objection.session);
  const name =
    retractionPrefix + hash('sha256', `${id} ${objection.logMs} ${objection.seq}`).slice(0, 24);
  const evidence: Event[] = [];
  const contradictions: Event[] = [];
  await Promise.all(
    recalls.map(async ({ session }) => {
      // An event would bring a session that is gone back to life.
      const head = await sessions.head(batch.tenant, session);
      if (!head) return;
      const to = { session, agent: head.agent, backfill: head.backfill || undefined };
      // The evidence keeps its source, so that an agent's own word does not come out as an outside one.
      evidence.push({
        ...to,
        id: name,
        source: objection.evidence.source,
        type: 'evidence.recorded',
        content,
      });
      const hypothesis = recallPrefix + id;
      contradictions.push({
        ...to,
        id: `${name}.1`,
        source: 'observer',
        type: 'hypothesis.contradicted',
        hypothesis,
        evidence: name,
      });
    }),
  );
  const records = [
    ...(await publisher.records(batch.tenant, evidence, objection.evidence.by)),
    ...(await publisher.records(batch.tenant, contradictions, 'the memory service')),
  ];
  for (const record of records) batch.outbox.push({ topic: 'events', record });
}

/** Tells one page of the sessions that recalled it. The next page follows through the log, which keeps each commit small. */
export async function tellRecallers(batch: TenantBatch, memory: Memory, from = 0): Promise<void> {
  const { tenant, rows } = batch;
  const { id, version, objection } = memory;
  const page = { min: from, limit: limits.toldSessions + 1 };
  const recalls = await rows.under(
    'memory-recall',
    memoryKeys.ofMemory('memory-recall', tenant, id),
    page,
  );
  const [next] = recalls.splice(limits.toldSessions);
  const others = recalls.filter(
    ({ session }) => session !== objection?.session || !objection.refutes,
  );
  await tell(batch, memory, others);
  if (next) batch.send({ type: 'retraction.continued', tenant, id, version, from: next.order });
}

/** Retracts a memory, or rejects one that was never admitted, and then all that derives from it. Gives the first. */
export async function retract(
  batch: TenantBatch,
  root: Memory,
  objection: Objection & { refutes: boolean },
  ruling: Ruling,
): Promise<Memory> {
  const { tenant, rows } = batch;
  const content = await batch.keepEvidence(
    root,
    objection.evidence,
    objection.session,
    ruling.content,
  );
  const fallen: Memory[] = [];
  async function fell(
    memory: Memory,
    refutes: boolean,
    { change, reason, by }: Ruling,
  ): Promise<void> {
    await batch.keepEvidence(memory, objection.evidence, objection.session, content);
    const verdict = memory.admission ? 'retracted' : 'rejected';
    const next = {
      ...memory,
      verdict,
      reason,
      objection: { ...objection, refutes },
      doubt: undefined,
    } as const;
    const stored = await batch.storeVerdict(next, change, { by });
    fallen.push(stored);
    if (memory.verdict === 'admitted') await tellRecallers(batch, stored);
  }
  async function follow(key: string, reason: string): Promise<void> {
    for (const memory of await rows.under('memory', key)) {
      const stands =
        memory.verdict === 'held' ||
        (memory.verdict === 'admitted' && isAfter(objection, memory.admission));
      if (stands) await fell(memory, false, { change: 'followed', reason: `${reason} ${wayBack}` });
    }
  }

  await fell(root, objection.refutes, ruling);
  if (objection.refutes) {
    const twins = memoryKeys.twins('admitted', tenant, audienceOf(root.said), root.text);
    await follow(twins, `The same statement was contradicted as ${root.id}.`);
    // A session whose request passed because the text was admitted already has no memory of its own to derive from.
    const built = memoryKeys.builtOn(tenant, root.text);
    if (!root.said)
      await follow(built, `It derives from a statement that was contradicted as ${root.id}.`);
  }
  for (const { id, verdict } of fallen)
    await follow(memoryKeys.derived(tenant, id), `It derives from ${id}, which was ${verdict}.`);
  return fallen[0] as Memory;
}
