import { isoTime } from '../../lib/core/session.ts';
import { limits as stateLimits } from '../../lib/state/limits.ts';
import type { MemoryReader } from '../../lib/state/memories/reader.ts';
import {
  type Entry,
  type Memory,
  memoryKeys,
  type Objection,
} from '../../lib/state/memories/rows.ts';
import { limits } from './limits.ts';

const objectionView = (objection: Objection | undefined) =>
  objection && {
    session: objection.session,
    at: isoTime(objection.logMs),
    evidence: objection.evidence,
  };

/** What a search says of a memory. */
export function foundView({ id, text, said, admission }: Memory) {
  return {
    id,
    text,
    checked: !said,
    said,
    verifier: admission?.by,
    admittedAt: isoTime(admission?.logMs ?? 0),
  };
}

/** A memory with its lineage. */
export function memoryView(tenant: string, memory: Memory) {
  const { verdict, reason, version, session, agent, hypothesis, admission } = memory;
  return {
    ...foundView(memory),
    checked: admission !== undefined && !memory.said,
    ...{ tenant, verdict, reason, version, session, agent, hypothesis },
    requestedAt: isoTime(memory.requestedMs),
    evidence: admission?.evidence,
    objection: objectionView(memory.objection),
    doubt: objectionView(memory.doubt),
  };
}

export const entryView = ({ logMs, ...entry }: Entry) => ({ ...entry, at: isoTime(logMs) });

const briefly = ({ id, text, verdict, session, agent }: Memory) => ({
  id,
  text,
  verdict,
  session,
  agent,
});

/** The memories that derive from one, at any remove, and the sessions that recalled any of them. Nearest first. */
async function blastRadius(rows: MemoryReader, root: Memory) {
  const { tenant } = rows;
  const memories: (ReturnType<typeof briefly> & { from: string })[] = [];
  const sessions: { session: string; agent: string; memory: string; at?: string }[] = [];
  const reached = new Set([root.id]);
  const isFull = () => memories.length + sessions.length > limits.radiusItems;
  for (const id of reached) {
    if (isFull()) break;
    const page = { descending: true, limit: limits.radiusItems + 1 };
    const [derived, built, recalls] = await Promise.all([
      rows.under('memory', memoryKeys.derived(tenant, id), page),
      id === root.id && !root.said
        ? rows.under('memory', memoryKeys.builtOn(tenant, root.text), page)
        : [],
      rows.under('memory-recall', memoryKeys.ofMemory('memory-recall', tenant, id), page),
    ]);
    for (const { session, agent, logMs } of recalls)
      sessions.push({ session, agent, memory: id, at: isoTime(logMs) });
    for (const memory of [...derived, ...built]) {
      if (!reached.has(memory.id)) memories.push({ ...briefly(memory), from: id });
      reached.add(memory.id);
    }
  }
  return { sessions, memories, truncated: isFull() };
}

/** All that is known of a memory. With `agent`, it names only that agent's sessions and memories. */
export async function detailView(rows: MemoryReader, memory: Memory, agent: string | undefined) {
  const { tenant } = rows;
  const latest = { descending: true, limit: stateLimits.pageItems };
  const [sources, history, radius] = await Promise.all([
    rows.some('memory', memory.derivedFrom),
    rows.under('memory-verdict', memoryKeys.ofMemory('memory-verdict', tenant, memory.id), latest),
    blastRadius(rows, memory),
  ]);
  const visible = (item: { agent: string }) => (agent ?? item.agent) === item.agent;
  return {
    ...memoryView(tenant, memory),
    derivedFrom: sources.filter(visible).map(briefly),
    history: history.reverse().map(entryView),
    blastRadius: {
      ...radius,
      sessions: radius.sessions.filter(visible),
      memories: radius.memories.filter(visible),
    },
  };
}
