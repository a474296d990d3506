import type { Speaker } from '../../lib/core/memory/notices.ts';
import { isSameText } from '../../lib/reading/memory/wording.ts';
import {
  audienceOf,
  exactMark,
  type Memory,
  memoryKeys,
  type Rows,
  textMark,
} from '../../lib/state/memories/rows.ts';
import type { SweepOf } from '../../lib/state/memories/sweeps.ts';
import type { TenantBatch } from './batch.ts';
import { objectionOfPerson } from './evidence.ts';
import { retract } from './retraction.ts';

type Veto = Rows['memory-veto'];

/** Records that a person rejected a text: as one speaker's words, or for everyone. Gives the sweep that reaches its twins. */
export async function recordVeto(
  { rows, tenant }: TenantBatch,
  { id, text, said }: { id: string; text: string; said?: Speaker },
  { by, logMs }: Pick<Veto, 'by' | 'logMs'>,
): Promise<SweepOf<'veto'>> {
  const audience = audienceOf(said);
  const veto = { id, by, logMs, mark: textMark(audience, text) };
  await rows.put('memory-veto', exactMark(audience, text), veto);
  return { does: 'veto', key: memoryKeys.ofText(tenant, text), id, text, said };
}

/** Rejects a memory because a person has rejected its text. */
export function obeyVeto(batch: TenantBatch, memory: Memory, { id, by }: Veto): Promise<Memory> {
  const content = `${by} rejected the same text, as ${id}.`;
  const objection = { ...objectionOfPerson(by, content, batch.record.timeMs, id), refutes: false };
  const reason = `${content} Only a person can bring it back.`;
  const ruling = { change: 'followed', reason, by, content } as const;
  return retract(batch, { ...memory, vetoed: true }, objection, ruling);
}

export async function followVeto(
  batch: TenantBatch,
  { text, said }: SweepOf<'veto'>,
  twin: Memory,
): Promise<void> {
  const veto = await batch.rows.veto([audienceOf(said)], text);
  if (!veto || twin.vetoed || (said && audienceOf(twin.said) !== audienceOf(said))) return;
  // Another spelling that someone stood behind may mean something else, as "-d" and "-D" do.
  const follows =
    twin.verdict === 'held' || (twin.verdict === 'admitted' && isSameText(twin.text, text));
  if (follows) await obeyVeto(batch, twin, veto);
}
