import {
  anyone,
  audienceOf,
  deletedSession,
  type Entry,
  entryName,
  everyone,
  exactMark,
  type Memory,
  memoryKeys,
  textMark,
} from '../../lib/state/memories/rows.ts';
import type { SweepOf } from '../../lib/state/memories/sweeps.ts';
import type { RecordOf } from '../../lib/state/wire/memory.ts';
import type { TenantBatch } from './batch.ts';
import { removeFromPlace } from './queue.ts';

/** Removes a memory's text, evidence and recalls. Its entries in the audit stay, without their reasons, which may quote it. */
export async function erase(
  batch: TenantBatch,
  { id, version, agent, ...memory }: Memory,
  by?: string,
): Promise<void> {
  const { rows, tenant } = batch;
  const session = by === undefined ? '' : memory.session;
  // An outside store may still hold the text, and its gate has to go on hiding it.
  const marks = [audienceOf(memory.said), anyone].map((audience) =>
    textMark(audience, memory.text),
  );
  // First, so that a restore which finds only a part of this still leaves the memory out.
  await rows.put('memory-deletion', id, {
    logMs: batch.record.timeMs,
    withheld: memory.verdict === 'retracted' ? marks : undefined,
  });
  await removeFromPlace(rows, id);
  batch.sweeps.push(
    { does: 'erase-evidence', key: memoryKeys.ofMemory('memory-evidence', tenant, id) },
    { does: 'erase-reasons', key: memoryKeys.ofMemory('memory-verdict', tenant, id), session },
    { does: 'erase-recalls', key: memoryKeys.ofMemory('memory-recall', tenant, id) },
  );
  const reason = by === undefined ? 'Its session was deleted.' : `${by} deleted it.`;
  const deleted = { verdict: 'deleted', change: 'deleted' } as const;
  await batch.audit({ id, version: version + 1, session, agent, ...deleted, reason, by });
}

export async function eraseReason(
  { rows }: TenantBatch,
  { session }: SweepOf<'erase-reasons'>,
  entry: Entry,
): Promise<void> {
  if (entry.change !== 'deleted')
    await rows.put('memory-verdict', entryName(entry), { ...entry, session, reason: '' });
}

/** A deletion takes along the twins that were the same review item: those for which no session has brought a proof. */
export async function eraseTwin(
  batch: TenantBatch,
  { mark, untilMs, by }: SweepOf<'erase-twins'>,
  twin: Memory,
): Promise<void> {
  const hasProof = twin.admission?.evidence ?? twin.earlier?.evidence;
  if (!hasProof && twin.requestedMs <= untilMs && exactMark(everyone, twin.text) === mark)
    await erase(batch, twin, by);
}

/** A deleted session takes its memories and its recalls with it. */
export async function forgetSession(
  { rows, tenant, sweeps }: TenantBatch,
  { session, logMs: untilMs }: RecordOf<'session.deleted'>,
): Promise<void> {
  await rows.put('memory-deletion', deletedSession(session), { logMs: untilMs });
  sweeps.push(
    { does: 'erase-memories', key: memoryKeys.ofSession('memory', tenant, session), untilMs },
    { does: 'erase-recalls', key: memoryKeys.ofSession('memory-recall', tenant, session), untilMs },
  );
}
