import type { Ranked, RankQuery, ShardReader } from '../../platform/store/store.ts';
import { allTenants } from '../directory/tokens.ts';
import { keys, type Listed } from './layout.ts';
import { limits } from './limits.ts';
import type { Titled } from './listings.ts';

/** The form in which ids, titles and queries are compared. */
export const searchable = (text: string): string => text.normalize('NFKC').toLowerCase();

/** Applied before paging, so that no cursor tells a caller of matches that are not theirs. */
type Wanted = (listed: Listed) => boolean;

const blockSessions = 128;
const gramChars = 4;
const filterBits = 2 ** 16;

/** One bit of a block's filter for each run of four characters. */
function bitsOf(text: string): number[] {
  const bits: number[] = [];
  for (let at = 0; at + gramChars <= text.length; at++) {
    let mixed = 0;
    for (let i = 0; i < gramChars; i++)
      mixed = Math.imul(mixed ^ text.charCodeAt(at + i), 0x9e3779b1);
    bits.push(mixed >>> 16);
  }
  return bits;
}

/** Sessions that began one after another. A query that has a bit which the filter lacks is in none of them. */
class Block {
  readonly sessions: (Ranked & { text: string })[] = [];
  private readonly filter = new Uint8Array(filterBits / 8);

  note(text: string): void {
    for (const bit of bitsOf(text))
      this.filter[bit >> 3] = (this.filter[bit >> 3] ?? 0) | (1 << (bit & 7));
  }

  mayHold = (bits: number[]) =>
    bits.every((bit) => (this.filter[bit >> 3] ?? 0) & (1 << (bit & 7)));
  firstMs = () => this.sessions[0]?.score ?? 0;
}

/** Reads what a ranking has gained. Its scores are log times, so new members come at its end. */
class Follower {
  private min = 0;
  private seenAtMin = new Set<string>();

  async catchUp(shard: ShardReader, key: string, take: (entry: Ranked) => void): Promise<void> {
    for (let more = true; more; ) {
      const limit = this.seenAtMin.size + limits.searchPageItems;
      const page = await shard.ranking(key, { min: this.min, limit });
      for (const entry of page) {
        if (entry.score > this.min) [this.min, this.seenAtMin] = [entry.score, new Set()];
        if (!this.seenAtMin.has(entry.member)) take(entry);
        this.seenAtMin.add(entry.member);
      }
      more = page.length === limit;
    }
  }
}

/**
 * One shard's ids and titles in a gateway's memory, since an index of their parts would take more of
 * Redis than the archived sessions do. It may still name a deleted session, which the look-up drops.
 */
class SearchIndex {
  private blocks: Block[] = [];
  private followers = { sessions: new Follower(), titles: new Follower() };
  private mostlyGone = false;
  private updating = Promise.resolve();
  private readonly shard: ShardReader;

  constructor(shard: ShardReader) {
    this.shard = shard;
  }

  update(): Promise<void> {
    const next = () => this.catchUp();
    this.updating = this.updating.then(next, next);
    return this.updating;
  }

  /** The shard now has this many sessions. If most that it holds are gone, the next update starts afresh. */
  expect(count: number): void {
    this.mostlyGone = (this.blocks.length - 1) * blockSessions > 2 * count;
  }

  /** The index of sessions, newest first, as if it held only those whose id or title has the text. */
  matching(text: string, wanted: Wanted): Pick<ShardReader, 'ranking'> {
    const bits = bitsOf(text);
    const ranking = async (_key: string, query: RankQuery) => {
      const { min = 0, max = Number.POSITIVE_INFINITY, skip = 0, limit } = query;
      const found: Ranked[] = [];
      for (let at = this.blocks.length - 1; at >= 0 && found.length < skip + limit; at--) {
        const block = this.blocks[at] as Block;
        if (block.firstMs() > max || !block.mayHold(bits)) continue;
        const fitting = block.sessions.filter(
          (it) =>
            it.score >= min &&
            it.score <= max &&
            it.text.includes(text) &&
            wanted(JSON.parse(it.member)),
        );
        found.push(...fitting.reverse());
      }
      return found.slice(skip, skip + limit);
    };
    return { ranking };
  }

  private async catchUp(): Promise<void> {
    if (this.mostlyGone) {
      this.mostlyGone = false;
      this.blocks = [];
      this.followers = { sessions: new Follower(), titles: new Follower() };
    }
    // Titles are read first and given out last, so that each finds its session.
    const titles: Titled[] = [];
    try {
      await this.followers.titles.catchUp(this.shard, keys.titles, ({ member }) =>
        titles.push(JSON.parse(member)),
      );
      await this.followers.sessions.catchUp(this.shard, keys.index('sessions', allTenants), (it) =>
        this.add(it),
      );
    } catch (error) {
      this.followers.titles = new Follower();
      throw error;
    }
    for (const titled of titles) this.entitle(titled);
  }

  private add({ member, score }: Ranked): void {
    if ((this.blocks.at(-1)?.sessions.length ?? blockSessions) === blockSessions)
      this.blocks.push(new Block());
    const block = this.blocks.at(-1) as Block;
    const text = searchable((JSON.parse(member) as Listed)[1]);
    block.sessions.push({ member, score, text });
    block.note(text);
  }

  private entitle([tenant, id, firstLogMs, title]: Titled): void {
    const start = JSON.stringify([tenant, id]).slice(0, -1);
    let [low, high] = [0, this.blocks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.blocks[middle] as Block).firstMs() <= firstLogMs) low = middle + 1;
      else high = middle;
    }
    // Sessions that began in one millisecond can fill several blocks.
    for (let at = low - 1; at >= 0; at--) {
      const block = this.blocks[at] as Block;
      const session = block.sessions.find(
        ({ score, member }) => score === firstLogMs && member.startsWith(start),
      );
      if (session) {
        session.text = searchable(`${id}\n${title}`);
        block.note(session.text);
      }
      if (session || block.firstMs() < firstLogMs) return;
    }
  }
}

/** Finds sessions by a part of their id or title. */
export class SessionSearch {
  private readonly shards: () => Promise<ShardReader[]>;
  private indexes: SearchIndex[] = [];
  private counts: number[] = [];
  private countedAtMs = Number.NEGATIVE_INFINITY;

  constructor(shards: () => Promise<ShardReader[]>) {
    this.shards = shards;
  }

  /** False if there are too many sessions to index. */
  async update(): Promise<boolean> {
    const shards = await this.shards();
    if (performance.now() - this.countedAtMs > limits.searchRefreshMs) {
      const all = keys.index('sessions', allTenants);
      this.counts = await Promise.all(shards.map((shard) => shard.count(all)));
      this.countedAtMs = performance.now();
      for (const [n, index] of this.indexes.entries()) index.expect(this.counts[n] ?? 0);
    }
    const fits = this.counts.reduce((sum, count) => sum + count, 0) <= limits.searchedSessions;
    if (!fits) this.indexes = [];
    else if (this.indexes.length === 0)
      this.indexes = shards.map((shard) => new SearchIndex(shard));
    await Promise.all(this.indexes.map((index) => index.update()));
    return fits;
  }

  /** For each shard, its index of sessions with only those that match. Undefined if there are too many to index. */
  async matching(
    query: string,
    wanted: Wanted,
  ): Promise<Pick<ShardReader, 'ranking'>[] | undefined> {
    if (!(await this.update())) return undefined;
    return this.indexes.map((index) => index.matching(searchable(query), wanted));
  }

  /** A test of whether an entry of any index belongs to a session that matches. */
  async filter(query: string): Promise<(listed: Listed) => boolean> {
    const text = searchable(query);
    const shards = text ? await this.matching(query, () => true) : undefined;
    if (!shards) return ([, id]) => searchable(id).includes(text);
    const everything = { limit: Number.POSITIVE_INFINITY };
    const found = await Promise.all(shards.map((shard) => shard.ranking('', everything)));
    const members = new Set(found.flat().map(({ member }) => member));
    return (listed) => members.has(JSON.stringify(listed.slice(0, 3)));
  }
}
