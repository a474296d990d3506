import { hash } from 'node:crypto';
import { wayBack } from '../../lib/core/memory/notices.ts';
import { recallPrefix, retractionPrefix } from '../../lib/core/memory/recalls.ts';
import type { Event } from '../../lib/events/events.ts';
import {
  audienceOf,
  type Change,
  isAfter,
  type Memory,
  memoryKeys,
  type Objection,
  type Rows,
} from '../../lib/state/memories/rows.ts';
import type { SweepOf } from '../../lib/state/memories/sweeps.ts';
import type { TenantBatch } from './batch.ts';
import { copyOf, keepEvidence, shareEvidence } from './evidence.ts';
import { limits } from './limits.ts';

export interface Ruling {
  change: Change;
  reason: string;
  by?: string;
  /** The evidence's content, where no session's vault has it. */
  content?: string;
}

/** What a session is shown of the evidence. Long evidence is named by its hash, since any number of sessions may hear of it. */
async function briefly({ rows }: TenantBatch, { evidence }: Objection): Promise<string> {
  const content = (await copyOf(rows, evidence.hash))?.content;
  if (content === undefined) return evidence.excerpt;
  if (content.length <= limits.copiedChars) return content;
  return `${evidence.excerpt}\n(All of it: /v1/evidence/${evidence.hash})`;
}

/** Sends the evidence, and a contradiction that cites it, to sessions that recalled a retracted memory. */
export async function tell(
  batch: TenantBatch,
  { id, objection }: { id: string; objection: Objection },
  recalls: Rows['memory-recall'][],
): Promise<void> {
  if (recalls.length === 0) return;
  const { tenant } = batch;
  const { sessions, publisher } = batch.runtime;
  const content = await briefly(batch, objection);
  const name =
    retractionPrefix + hash('sha256', `${id} ${objection.logMs} ${objection.seq}`).slice(0, 24);
  const heads = await Promise.all(recalls.map(({ session }) => sessions.head(tenant, session)));
  const addresses = recalls.flatMap(({ session }, i) => {
    const head = heads[i];
    // An event would bring a session that is gone back to life.
    return head ? { session, agent: head.agent, backfill: head.backfill || undefined } : [];
  });
  // The evidence keeps its source, so that an agent's own word does not come out as an outside one.
  const { source, by } = objection.evidence;
  const evidence = addresses.map(
    (to): Event => ({ ...to, id: name, source, type: 'evidence.recorded', content }),
  );
  const contradictions = addresses.map(
    (to): Event => ({
      ...to,
      id: `${name}.1`,
      source: 'observer',
      type: 'hypothesis.contradicted',
      hypothesis: recallPrefix + id,
      evidence: name,
    }),
  );
  const records = [
    ...(await publisher.records(tenant, evidence, by)),
    ...(await publisher.records(tenant, contradictions, 'the memory service')),
  ];
  for (const record of records) batch.publish('events', record);
}

/** Retracts a memory, or rejects one that was never admitted. All that follows from that is left to sweeps. */
export async function retract(
  batch: TenantBatch,
  memory: Memory,
  objection: Objection & { refutes: boolean },
  { change, reason, by, content }: Ruling,
): Promise<Memory> {
  const { tenant, sweeps } = batch;
  const { id, text, said } = memory;
  const { evidence, session } = objection;
  if (change === 'followed' && content === undefined)
    await shareEvidence(batch, memory, evidence, session);
  else await keepEvidence(batch, memory, evidence, session, content);

  const verdict = memory.admission ? 'retracted' : 'rejected';
  const spread = (key: string, why: string) =>
    sweeps.push({ does: 'retract', key, id, objection, reason: `${why} ${wayBack}` });
  if (objection.refutes) {
    const twins = memoryKeys.twins('admitted', tenant, audienceOf(said), text);
    spread(twins, `The same statement was contradicted as ${id}.`);
    // A session whose request passed because the text was admitted already has no memory of its own to derive from.
    if (!said)
      spread(
        memoryKeys.builtOn(tenant, text),
        `It derives from a statement that was contradicted as ${id}.`,
      );
  }
  spread(memoryKeys.derived(tenant, id), `It derives from ${id}, which was ${verdict}.`);
  if (memory.verdict === 'admitted')
    sweeps.push({
      does: 'tell',
      key: memoryKeys.ofMemory('memory-recall', tenant, id),
      id,
      objection,
    });
  const fallen = { verdict, reason, objection, doubt: undefined } as const;
  return batch.storeVerdict({ ...memory, ...fallen }, change, { by });
}

/** One memory's part in another's retraction. */
export async function followRetraction(
  batch: TenantBatch,
  { objection, reason }: SweepOf<'retract'>,
  memory: Memory,
): Promise<void> {
  const stands =
    memory.verdict === 'held' ||
    (memory.verdict === 'admitted' && isAfter(objection, memory.admission));
  if (stands)
    await retract(batch, memory, { ...objection, refutes: false }, { change: 'followed', reason });
}
