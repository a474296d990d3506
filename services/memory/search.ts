import { termsOf, wordsOf } from '../../lib/reading/memory/terms.ts';
import type { MemoryReader } from '../../lib/state/memories/reader.ts';
import { type Memory, memoryKeys } from '../../lib/state/memories/rows.ts';
import { limits } from './limits.ts';

/** Ids among which are the texts that have `needed` of the words: each of those has one of the rarest words. */
async function candidates(
  rows: MemoryReader,
  audience: string,
  words: string[][],
  needed: number,
): Promise<string[]> {
  const rarest = (a: { count: number }, b: { count: number }) => a.count - b.count;
  const counted = async (term: string) => {
    const key = memoryKeys.term(rows.tenant, audience, term);
    return { key, count: await rows.shard.count(key) };
  };
  const ofWords = await Promise.all(
    words.map(async (terms) => (await Promise.all(terms.map(counted))).sort(rarest).slice(0, 1)),
  );
  let budget: number = limits.searchedMemories;
  const reads = ofWords
    .flat()
    .sort(rarest)
    .slice(0, words.length - needed + 1)
    .map(({ key, count }) => {
      const limit = Math.min(count, budget);
      budget -= limit;
      return limit > 0 ? rows.names(key, { descending: true, limit }) : [];
    });
  return (await Promise.all(reads)).flat();
}

/** The first `limit` that are served. Only while a wide retraction is under way does that leave any out. */
async function served(rows: MemoryReader, memories: Memory[], limit: number): Promise<Memory[]> {
  const found: Memory[] = [];
  for (let at = 0; at < memories.length && found.length < limit; at += limit) {
    const some = memories.slice(at, at + limit);
    const stands = await Promise.all(some.map((memory) => rows.isServed(memory)));
    found.push(...some.filter((_, i) => stands[i]));
  }
  return found.slice(0, limit);
}

/** How many of a query's words, from `wordsOf`, a text has. */
export function wordsIn(text: string, words: string[][]): number {
  const has = termsOf(text);
  return words.filter((terms) => terms.every((term) => has.has(term))).length;
}

/** Admitted memories that have more than half of the query's words, or `loosely` a third: those with most first, then the newest. */
export async function search(
  rows: MemoryReader,
  audiences: string[],
  query: string,
  limit: number,
  loosely = false,
): Promise<Memory[]> {
  const words = wordsOf(query).slice(0, limits.searchWords);
  if (words.length === 0 && query.trim()) return [];
  const needed = words.length > 0 ? Math.floor(words.length / (loosely ? 3 : 2)) + 1 : 0;
  const found = audiences.map((audience) =>
    words.length > 0
      ? candidates(rows, audience, words, needed)
      : rows.names(memoryKeys.term(rows.tenant, audience, ''), { descending: true, limit }),
  );
  const memories = await rows.some('memory', [...new Set((await Promise.all(found)).flat())]);
  const ranked = memories
    .map((memory) => ({ memory, score: wordsIn(memory.text, words) }))
    .filter(({ score }) => score >= needed)
    .sort(
      (a, b) =>
        b.score - a.score ||
        b.memory.requestedMs - a.memory.requestedMs ||
        (a.memory.id < b.memory.id ? 1 : -1),
    )
    .map(({ memory }) => memory);
  return served(rows, ranked, limit);
}
