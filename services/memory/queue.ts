import {
  audienceOf,
  everyone,
  exactMark,
  isQueued,
  type Memory,
  memoryKeys,
} from '../../lib/state/memories/rows.ts';
import type { MemoryWriter } from './writer.ts';

const markOf = ({ said, text }: Memory) => exactMark(audienceOf(said), text);

/** Memories of one group stand for each other. */
const groupOf = (memory: Memory) => `${memory.verdict} ${markOf(memory)}`;

async function another(rows: MemoryWriter, key: string, id: string): Promise<Memory | undefined> {
  const [name] = (await rows.names(key, { limit: 2 })).filter((other) => other !== id);
  return name === undefined ? undefined : rows.get('memory', name);
}

/** A held memory is a review item unless its text, or its write, has one already. */
async function placed(rows: MemoryWriter, memory: Memory): Promise<Memory> {
  const { id, text, write } = memory;
  const { tenant } = rows;
  const [twin, admitted, sibling] = await Promise.all([
    another(rows, memoryKeys.alike(tenant, 'held', exactMark(everyone, text)), id),
    rows.admitted([everyone], text),
    write && another(rows, memoryKeys.ofWrite(tenant, write, 'new'), id),
  ]);
  const repeat = twin || admitted ? true : undefined;
  return { ...memory, repeat, behind: !repeat && sibling ? true : undefined };
}

/** Brings forward the memories that `before` stood for. */
async function handOver(rows: MemoryWriter, before: Memory, after?: Memory): Promise<void> {
  const { tenant } = rows;
  const { id, verdict, write } = before;
  if (verdict !== 'held' && verdict !== 'admitted') return;
  if (!before.repeat && (!after || groupOf(after) !== groupOf(before))) {
    const next = await another(rows, memoryKeys.alike(tenant, verdict, markOf(before), true), id);
    if (next) await putInPlace(rows, { ...next, repeat: undefined });
  }
  const wasItem = verdict === 'held' && isQueued(before);
  if (write && wasItem && !(after?.verdict === 'held' && isQueued(after))) {
    const next = await another(rows, memoryKeys.ofWrite(tenant, write, 'new'), id);
    if (next?.behind) await rows.put('memory', next.id, { ...next, behind: undefined });
  }
}

/** Stores a memory, and keeps the review queue at one item for each text and each write. */
export async function putInPlace(rows: MemoryWriter, changed: Memory): Promise<Memory> {
  const { id, verdict } = changed;
  const before = await rows.get('memory', id);
  const moves = !before || groupOf(before) !== groupOf(changed);
  let memory = changed;
  if (verdict === 'held') {
    if (moves || before.repeat) memory = await placed(rows, changed);
  } else if (verdict !== 'admitted') memory = { ...changed, repeat: undefined, behind: undefined };
  await rows.put('memory', id, memory);
  if (before) await handOver(rows, before, memory);
  if (moves && verdict === 'admitted' && !memory.said) {
    const item = await another(rows, memoryKeys.alike(rows.tenant, 'held', markOf(memory)), id);
    if (item) await unlist(rows, item);
  }
  return memory;
}

/** Its text is admitted, so nobody has to review it. */
async function unlist(rows: MemoryWriter, item: Memory): Promise<void> {
  const after = { ...item, repeat: true, behind: undefined } as const;
  await rows.put('memory', item.id, after);
  await handOver(rows, item, after);
}

/** For a held memory from before the queue was grouped. */
export async function regroup(rows: MemoryWriter, memory: Memory): Promise<void> {
  const now = isQueued(memory) && !memory.write ? await placed(rows, memory) : memory;
  if (now.repeat !== memory.repeat) await rows.put('memory', memory.id, now);
}

export async function removeFromPlace(rows: MemoryWriter, id: string): Promise<void> {
  const before = await rows.get('memory', id);
  await rows.put('memory', id, undefined);
  if (before) await handOver(rows, before);
}
