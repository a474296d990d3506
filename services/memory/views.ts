import { isoTime } from '../../lib/core/session.ts';
import { limits as stateLimits } from '../../lib/state/limits.ts';
import type { MemoryReader } from '../../lib/state/memories/reader.ts';
import {
  type Entry,
  everyone,
  exactMark,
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
    evidence: admission?.evidence ?? memory.earlier?.evidence,
    overruled: objectionView(memory.earlier?.objection),
    objection: objectionView(memory.objection),
    doubt: objectionView(memory.doubt),
  };
}

export const entryView = ({ logMs, ...entry }: Entry) => ({ ...entry, at: isoTime(logMs) });

/** Oldest first. It outlasts the memory. */
export async function historyOf(rows: MemoryReader, id: string) {
  const key = memoryKeys.ofMemory('memory-verdict', rows.tenant, id);
  const latest = { descending: true, limit: stateLimits.pageItems };
  return (await rows.under('memory-verdict', key, latest)).reverse().map(entryView);
}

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

/** The other texts of its write that wait for review. */
async function restOfWrite(rows: MemoryReader, { id, write }: Memory) {
  const key = write && memoryKeys.ofWrite(rows.tenant, write, 'all');
  const all = key ? await rows.under('memory', key, { limit: limits.shownOfWrite + 1 }) : [];
  const others = all.filter((other) => other.id !== id).slice(0, limits.shownOfWrite);
  return others.map(({ id, text, version }) => ({ id, text, version }));
}

/** How many other sessions wait for a decision on the same text. */
const twinsWaiting = async (rows: MemoryReader, memory: Memory): Promise<number> =>
  memory.verdict === 'held'
    ? rows.shard.count(
        memoryKeys.alike(rows.tenant, 'held', exactMark(everyone, memory.text), true),
      )
    : 0;

/** A memory with all that its review item stands for. */
export async function itemView(rows: MemoryReader, memory: Memory) {
  const [sameWrite, twins] = await Promise.all([
    restOfWrite(rows, memory),
    twinsWaiting(rows, memory),
  ]);
  return { ...memoryView(rows.tenant, memory), sameWrite, twins };
}

/** All that is known of a memory. With `agent`, it names only that agent's sessions and memories. */
export async function detailView(rows: MemoryReader, memory: Memory, agent: string | undefined) {
  const [item, sources, history, radius] = await Promise.all([
    itemView(rows, memory),
    rows.some('memory', memory.derivedFrom),
    historyOf(rows, memory.id),
    blastRadius(rows, memory),
  ]);
  const visible = (item: { agent: string }) => (agent ?? item.agent) === item.agent;
  return {
    ...item,
    derivedFrom: sources.filter(visible).map(briefly),
    history,
    blastRadius: {
      ...radius,
      sessions: radius.sessions.filter(visible),
      memories: radius.memories.filter(visible),
    },
  };
}
