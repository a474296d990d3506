import { z } from 'zod';
import { kindNames } from '../../core/signals.ts';
import { limits as eventLimits } from '../../events/limits.ts';
import type { Ranked, ShardReader } from '../../platform/store/store.ts';
import { allTenants } from '../directory/tokens.ts';
import { limits } from '../limits.ts';
import { type IndexName, keys, type Listed } from './layout.ts';

/** A place in an index that is spread over partitions: the order is score downwards, then partition, then the Store's own. */
export type Cursor = [score: number, partition: number, skip: number];

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(limits.pageItems).default(50),
  cursor: z
    .string()
    .regex(/^\d{1,16}\.\d{1,4}\.\d{1,9}$/, 'must be the `next` of an earlier page')
    .transform((text) => text.split('.').map(Number) as Cursor)
    .optional(),
});

export const filterQuery = z.object({
  agent: z.string().optional(),
  /** Part of a session's id, as it is spelt. */
  session: z.string().optional(),
  /** Part of a session's id or title, in any letter case. */
  q: z.string().trim().max(eventLimits.idChars).optional(),
  kind: z.enum(kindNames).optional(),
});

/** Whether an entry passes the filters that it can answer by itself, for a caller who may be bound to an agent. */
export const wantedBy =
  (query: z.output<typeof filterQuery>, scope: string, boundAgent: string | undefined) =>
  ([tenant, session, agent, kind]: Listed): boolean =>
    (scope === allTenants || scope === tenant) &&
    (query.agent || agent) === agent &&
    (boundAgent ?? agent) === agent &&
    session.includes(query.session ?? '') &&
    (!kind || (query.kind ?? kind) === kind);

export interface ListQuery<Item> {
  index: IndexName;
  scope: string;
  min?: number;
  max?: number;
  after?: Cursor;
  limit: number;
  /** Decides from the index entry alone. */
  wanted(listed: Listed): boolean;
  /** Undefined leaves the entry out. */
  fetch(listed: Listed, score: number): Promise<Item | undefined>;
}

/** One partition's entries, read in growing chunks. */
class Stream {
  chunk: Ranked[] = [];
  exhausted = false;
  /** The last score taken, and how many entries were taken at it. */
  score: number | undefined;
  skip: number;
  private size = 64;
  private readonly read: (
    max: number | undefined,
    skip: number,
    limit: number,
  ) => Promise<Ranked[]>;

  constructor(read: Stream['read'], score: number | undefined, skip: number) {
    this.read = read;
    this.score = score;
    this.skip = skip;
  }

  async fill(): Promise<void> {
    this.chunk = (await this.read(this.score, this.skip, this.size)).reverse();
    this.exhausted = this.chunk.length < this.size;
    this.size = Math.min(4 * this.size, 4096);
  }

  get top(): number {
    return this.chunk.at(-1)?.score ?? Number.NEGATIVE_INFINITY;
  }

  take(): Ranked {
    const entry = this.chunk.pop() as Ranked;
    this.skip = entry.score === this.score ? this.skip + 1 : 1;
    this.score = entry.score;
    return entry;
  }
}

/** A page of an index. Without `next` the list has ended; with it, more may follow, even after a short page. */
export async function list<Item>(
  shards: Pick<ShardReader, 'ranking'>[],
  query: ListQuery<Item>,
): Promise<{ items: Item[]; next?: Cursor }> {
  const key = keys.index(query.index, query.scope);
  const streams = shards.map((shard, partition) => {
    const read: Stream['read'] = (max, skip, limit) =>
      shard.ranking(key, { min: query.min, max, descending: true, skip, limit });
    const [score, at, skip] = query.after ?? [query.max, 0, 0];
    // Scores are whole numbers.
    return new Stream(
      read,
      score !== undefined && partition < at ? score - 1 : score,
      partition === at ? skip : 0,
    );
  });
  await Promise.all(streams.map((stream) => stream.fill()));

  const items: Item[] = [];
  let next = query.after;
  let budget = limits.scannedItems;
  const more = () => streams.some((stream) => stream.chunk.length > 0);
  while (items.length < query.limit && budget > 0 && more()) {
    const picked: [Listed, number][] = [];
    while (items.length + picked.length < query.limit && budget-- > 0 && more()) {
      const stream = streams.reduce((best, other) => (other.top > best.top ? other : best));
      const { member, score } = stream.take();
      next = [score, streams.indexOf(stream), stream.skip];
      const listed: Listed = JSON.parse(member);
      if (query.wanted(listed)) picked.push([listed, score]);
      if (stream.chunk.length === 0 && !stream.exhausted) await stream.fill();
    }
    // A look-up costs about as much as reading fifty index entries.
    budget -= 50 * picked.length;
    const fetched = await Promise.all(picked.map(([listed, score]) => query.fetch(listed, score)));
    for (const item of fetched) if (item !== undefined) items.push(item);
  }
  return { items, next: more() ? next : undefined };
}
