import { isSameText } from '../../lib/reading/memory/wording.ts';
import type { MemoryReader } from '../../lib/state/memories/reader.ts';
import {
  audienceOf,
  type Entry,
  everyone,
  exactMark,
  type Memory,
  memoryKeys,
} from '../../lib/state/memories/rows.ts';
import type { SweepOf } from '../../lib/state/memories/sweeps.ts';
import type { Answer, Decision, RecordOf } from '../../lib/state/wire/memory.ts';
import { admitted } from './admission.ts';
import type { TenantBatch } from './batch.ts';
import { erase } from './erasure.ts';
import { nameOf, objectionOfPerson } from './evidence.ts';
import { retract } from './retraction.ts';
import { obeyVeto, recordVeto } from './vetoes.ts';

type Decided = RecordOf<'memory.decided'>;

/** Whether the memory already is as the decision would leave it. */
export function isSettled({ verdict, doubt, vetoed }: Memory, decision: Decision): boolean {
  return decision === 'reject'
    ? vetoed === true
    : decision !== 'delete' && verdict === 'admitted' && !doubt;
}

export async function latestEntry(rows: MemoryReader, id: string): Promise<Entry | undefined> {
  const key = memoryKeys.ofMemory('memory-verdict', rows.tenant, id);
  return (await rows.under('memory-verdict', key, { descending: true, limit: 1 }))[0];
}

/** Says who got there first, and with what. */
export function conflictWith(entry: Entry | undefined): string {
  if (!entry) return 'there is no such memory';
  return `nothing was changed, because this memory is now ${entry.verdict}: ${entry.reason}`;
}

const pastTense = { approve: 'approved', reject: 'rejected', restore: 'restored' } as const;

async function reject(
  batch: TenantBatch,
  memory: Memory,
  { by, request }: Decided,
  reason: string,
) {
  const { id, text } = memory;
  const logMs = batch.record.timeMs;
  // One speaker's words are rejected for that speaker, unless the speaker would still be served a checked twin.
  const said =
    memory.said && !(await batch.rows.admitted([everyone], text)) ? memory.said : undefined;
  batch.sweeps.push(await recordVeto(batch, { id, text, said }, { by, logMs }));
  const objection = objectionOfPerson(by, reason, logMs, request);
  const refutes = memory.admission !== undefined;
  const ruling = { change: 'rejected', reason, by, content: reason } as const;
  return retract(batch, { ...memory, vetoed: true }, { ...objection, refutes }, ruling);
}

async function liftVetoes({ rows }: TenantBatch, { said, text }: Memory): Promise<void> {
  for (const audience of new Set([everyone, audienceOf(said)])) {
    const name = exactMark(audience, text);
    if (await rows.get('memory-veto', name)) await rows.put('memory-veto', name, undefined);
  }
}

/** Admits a twin that waited for the same decision, or that fell for what the person has overruled. */
export async function followApproval(
  batch: TenantBatch,
  { id, by }: SweepOf<'approve'>,
  twin: Memory,
): Promise<void> {
  const root = await batch.rows.get('memory', id);
  if (root?.verdict !== 'admitted' || !isSameText(twin.text, root.text)) return;
  const isAlike = audienceOf(twin.said) === audienceOf(root.said);
  if (root.said && !isAlike) return;
  const isOverruled = twin.objection && root.overruled?.includes(nameOf(twin.objection));
  if (twin.verdict !== 'held' && !twin.vetoed && !isOverruled) return;
  if (twin.said && (await batch.rows.veto([audienceOf(twin.said)], twin.text))) return;
  const admission = { logMs: batch.record.timeMs, seq: 0, by };
  const copy = admitted(twin, admission, `${by} approved the same text, as ${id}.`);
  await batch.storeVerdict({ ...copy, repeat: isAlike || undefined }, 'followed', { by });
}

/** Carries out a person's decision, if the memory still is as they saw it. It is about the text, so twins follow. */
export async function decide(batch: TenantBatch, decided: Decided): Promise<Answer> {
  const { rows, tenant } = batch;
  const { id, version, decision, by, reason: given } = decided;
  let memory = await rows.get('memory', id);
  const veto = memory?.verdict === 'held' && (await rows.veto([everyone], memory.text));
  // The sweep of an earlier rejection has yet to get here.
  if (memory && veto) memory = await obeyVeto(batch, memory, veto);
  if (memory?.version !== version || isSettled(memory, decision))
    return { id, verdict: 'outdated', reason: conflictWith(await latestEntry(rows, id)) };

  const key = memoryKeys.ofText(tenant, memory.text);
  const logMs = batch.record.timeMs;
  if (decision === 'delete') {
    await erase(batch, memory, by);
    const mark = exactMark(everyone, memory.text);
    if (!memory.said) batch.sweeps.push({ does: 'erase-twins', key, mark, untilMs: logMs, by });
    return { id, verdict: 'deleted', reason: `${by} deleted it.` };
  }
  const change = pastTense[decision];
  const reason = `${by} ${change} it${given ? `: ${given}` : '.'}`;
  if (decision === 'reject') return reject(batch, memory, decided, reason);
  await liftVetoes(batch, memory);
  batch.sweeps.push({ does: 'approve', key, id, by });
  return batch.storeVerdict(admitted(memory, { logMs, seq: 0, by }, reason), change, { by });
}
