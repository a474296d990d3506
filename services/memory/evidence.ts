import { hash } from 'node:crypto';
import type { Citation } from '../../lib/core/citation.ts';
import { isoTime } from '../../lib/core/session.ts';
import { limits as eventLimits } from '../../lib/events/limits.ts';
import { clip } from '../../lib/events/text.ts';
import {
  type Memory,
  memoryKeys,
  type Objection,
  type Rows,
} from '../../lib/state/memories/rows.ts';
import type { TenantBatch } from './batch.ts';
import { limits } from './limits.ts';
import type { MemoryWriter } from './writer.ts';

type Copy = Rows['memory-evidence'];

/** Names an objection's evidence, however often it is cited. */
export const nameOf = ({ session, evidence }: Objection): string =>
  `${evidence.hash.slice(0, 16)} ${evidence.seq} ${session ?? ''}`;

export const quote = ({ excerpt }: Citation): string =>
  JSON.stringify(clip(excerpt, limits.quotedChars));

export const copyOf = async (rows: MemoryWriter, digest: string): Promise<Copy | undefined> =>
  (await rows.under('memory-evidence', memoryKeys.vault(rows.tenant, digest), { limit: 1 }))[0];

/** A person's words, as the evidence against a memory. */
export function objectionOfPerson(by: string, words: string, logMs: number, id: string): Objection {
  const excerpt = clip(words, eventLimits.excerptChars);
  const [at, digest] = [isoTime(logMs), hash('sha256', words)];
  const evidence = {
    evidence: id,
    seq: 0,
    source: 'human',
    by,
    at,
    hash: digest,
    excerpt,
  } as const;
  return { logMs, seq: 0, evidence };
}

function rowOf({ id, agent }: Memory, { excerpt: _, ...citation }: Citation, session?: string) {
  return { ...citation, id, session, agent };
}

/** Has a memory refer, by its hash, to evidence that another memory keeps. */
export async function shareEvidence(
  { rows }: TenantBatch,
  memory: Memory,
  citation: Citation,
  session?: string,
): Promise<void> {
  const name = `${memory.id}/${citation.hash}`;
  if (await rows.get('memory-evidence', name)) return;
  const row = { ...rowOf(memory, citation, session), content: '', shared: true } as const;
  await rows.put('memory-evidence', name, row);
}

/** Copies evidence from the session's vault, so that it lasts as long as the memory. `known` is its content, if no session has it. */
export async function keepEvidence(
  batch: TenantBatch,
  memory: Memory,
  citation: Citation,
  session?: string,
  known?: string,
): Promise<void> {
  const { rows, tenant, runtime } = batch;
  const name = `${memory.id}/${citation.hash}`;
  if (await rows.get('memory-evidence', name)) return;
  const copy = await copyOf(rows, citation.hash);
  if (copy && copy.content.length > limits.copiedChars)
    return shareEvidence(batch, memory, citation, session);
  let content = known ?? copy?.content;
  if (content === undefined && session !== undefined)
    content = (await runtime.sessions.evidenceIn(tenant, session, citation.hash))?.content;
  // The session can be gone by now, and an excerpt is not what the hash stands for.
  if (content !== undefined)
    await rows.put('memory-evidence', name, { ...rowOf(memory, citation, session), content });
}

/** Removes one memory's copy. If other memories refer to it, one of them keeps it from now on. */
export async function dropEvidence({ rows, tenant }: TenantBatch, copy: Copy): Promise<void> {
  await rows.put('memory-evidence', `${copy.id}/${copy.hash}`, undefined);
  if (copy.shared) return;
  const sharing = memoryKeys.sharing(tenant, copy.hash);
  const [heir] = await rows.under('memory-evidence', sharing, { limit: 1 });
  if (!heir) return;
  const kept = { ...heir, content: copy.content, shared: undefined };
  await rows.put('memory-evidence', `${heir.id}/${heir.hash}`, kept);
}
