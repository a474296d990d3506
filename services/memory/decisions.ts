import { hash } from 'node:crypto';
import { isoTime } from '../../lib/core/session.ts';
import { limits } from '../../lib/events/limits.ts';
import { clip } from '../../lib/events/text.ts';
import {
  anyone,
  audienceOf,
  deletedSession,
  type Memory,
  memoryKeys,
  textMark,
} from '../../lib/state/memories/rows.ts';
import type { Answer, Decision, RecordOf } from '../../lib/state/wire/memory.ts';
import { admitted, type TenantBatch } from './batch.ts';
import { retract } from './retraction.ts';

/** Whether the memory already is as the decision would leave it, so that sending one twice is harmless. */
export function isSettled({ verdict, doubt, vetoed }: Memory, decision: Decision): boolean {
  return decision === 'reject'
    ? vetoed === true
    : decision !== 'delete' && verdict === 'admitted' && !doubt;
}

/** Removes a memory's text, evidence and recalls. Its entries in the audit stay, without their reasons, which may quote it. */
async function erase(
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
  await rows.put('memory', id, undefined);
  for (const kind of ['memory-evidence', 'memory-recall', 'memory-verdict'] as const) {
    const names = await rows.names(memoryKeys.ofMemory(kind, tenant, id));
    const found = await rows.some(kind, names);
    for (const [i, name] of names.entries()) {
      const row = found[i];
      await rows.put(
        kind,
        name,
        row && 'change' in row ? { ...row, session, reason: '' } : undefined,
      );
    }
  }
  const reason = by === undefined ? 'Its session was deleted.' : `${by} deleted it.`;
  await batch.audit({
    id,
    version: version + 1,
    session,
    agent,
    verdict: 'deleted',
    change: 'deleted',
    reason,
    by,
  });
}

/** Carries out a person's decision, if the memory still is as they saw it. */
export async function decide(
  batch: TenantBatch,
  { id, version, decision, by, reason: given, request }: RecordOf<'memory.decided'>,
): Promise<Answer> {
  const memory = await batch.rows.get('memory', id);
  if (decision === 'delete') {
    if (memory) await erase(batch, memory, by);
    return { id, verdict: 'deleted', reason: `${by} deleted it.` };
  }
  if (memory && isSettled(memory, decision)) return memory;
  if (memory?.version !== version)
    return {
      id,
      verdict: 'outdated',
      reason: 'the memory has changed meanwhile; look at it again',
    };

  const change = ({ approve: 'approved', reject: 'rejected', restore: 'restored' } as const)[
    decision
  ];
  const reason = `${by} ${change} it${given ? `: ${given}` : '.'}`;
  const moment = { logMs: batch.record.timeMs, seq: 0 };
  if (decision !== 'reject')
    return batch.storeVerdict(admitted(memory, { ...moment, by }, reason), change, { by });

  const excerpt = clip(reason, limits.excerptChars);
  const at = isoTime(moment.logMs);
  const evidence = {
    evidence: request,
    seq: 0,
    source: 'human',
    by,
    at,
    hash: hash('sha256', reason),
    excerpt,
  } as const;
  // Turning down an unchecked request does not say that a checked twin is wrong.
  const objection = { ...moment, evidence, refutes: memory.admission !== undefined };
  return retract(batch, { ...memory, vetoed: true }, objection, {
    change,
    reason,
    by,
    content: reason,
  });
}

/** A deleted session takes its memories and its recalls with it. */
export async function forgetSession(
  batch: TenantBatch,
  { session, logMs }: RecordOf<'session.deleted'>,
): Promise<void> {
  const { rows, tenant } = batch;
  await rows.put('memory-deletion', deletedSession(session), { logMs });
  for (const memory of await rows.under('memory', memoryKeys.ofSession('memory', tenant, session)))
    await erase(batch, memory);
  for (const { id } of await rows.under(
    'memory-recall',
    memoryKeys.ofSession('memory-recall', tenant, session),
  )) {
    await rows.put('memory-recall', `${id}/${session}`, undefined);
  }
}
