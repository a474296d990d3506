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
import { admitted, type Desk } from './desk.ts';
import { retract } from './retraction.ts';

/** Whether the memory already is as the decision would leave it, so that sending one twice is harmless. */
export function isSettled({ verdict, doubt, vetoed }: Memory, decision: Decision): boolean {
  return decision === 'reject'
    ? vetoed === true
    : decision !== 'delete' && verdict === 'admitted' && !doubt;
}

/** Removes a memory's text, evidence and recalls. Its entries in the audit stay, without their reasons, which may quote it. */
async function erase(
  desk: Desk,
  { id, version, agent, ...memory }: Memory,
  by?: string,
): Promise<void> {
  const { book, tenant } = desk;
  const session = by === undefined ? '' : memory.session;
  // An outside store may still hold the text, and its gate has to go on hiding it.
  const marks = [audienceOf(memory.said), anyone].map((audience) =>
    textMark(audience, memory.text),
  );
  // First, so that a restore which finds only a part of this still leaves the memory out.
  await book.put('memory-deletion', id, {
    logMs: desk.record.timeMs,
    withheld: memory.verdict === 'retracted' ? marks : undefined,
  });
  await book.put('memory', id, undefined);
  for (const kind of ['memory-evidence', 'memory-recall', 'memory-verdict'] as const) {
    const names = await book.names(memoryKeys.ofMemory(kind, tenant, id));
    const rows = await book.some(kind, names);
    for (const [i, name] of names.entries()) {
      const row = rows[i];
      await book.put(
        kind,
        name,
        row && 'change' in row ? { ...row, session, reason: '' } : undefined,
      );
    }
  }
  const reason = by === undefined ? 'Its session was deleted.' : `${by} deleted it.`;
  await desk.audit({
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
  desk: Desk,
  { id, version, decision, by, reason: given, request }: RecordOf<'memory.decided'>,
): Promise<Answer> {
  const memory = await desk.book.get('memory', id);
  if (decision === 'delete') {
    if (memory) await erase(desk, memory, by);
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
  const moment = { logMs: desk.record.timeMs, seq: 0 };
  if (decision !== 'reject')
    return desk.rule(admitted(memory, { ...moment, by }, reason), change, { by });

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
  return retract(desk, { ...memory, vetoed: true }, objection, {
    change,
    reason,
    by,
    content: reason,
  });
}

/** A deleted session takes its memories and its recalls with it. */
export async function forgetSession(
  desk: Desk,
  { session, logMs }: RecordOf<'session.deleted'>,
): Promise<void> {
  const { book, tenant } = desk;
  await book.put('memory-deletion', deletedSession(session), { logMs });
  for (const memory of await book.under('memory', memoryKeys.ofSession('memory', tenant, session)))
    await erase(desk, memory);
  for (const { id } of await book.under(
    'memory-recall',
    memoryKeys.ofSession('memory-recall', tenant, session),
  )) {
    await book.put('memory-recall', `${id}/${session}`, undefined);
  }
}
