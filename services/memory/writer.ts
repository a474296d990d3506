import type { Outgoing } from '../../lib/platform/commit/fenced-shard.ts';
import type { Ranked, RankQuery, Write } from '../../lib/platform/store/store.ts';
import { Directory } from '../../lib/state/directory/directory.ts';
import { MemoryReader } from '../../lib/state/memories/reader.ts';
import {
  type Kind,
  memoryKeys,
  type Posting,
  postings,
  type Rows,
} from '../../lib/state/memories/rows.ts';

const byPlace = (entries: Posting[]) =>
  new Map(entries.map((entry) => [`${entry[0]}\n${entry[2]}`, entry]));

/** The writes that take a row, and its index entries, from one value to another. Undefined is no row. */
export function rewrite<K extends Kind>(
  tenant: string,
  kind: K,
  name: string,
  before?: Rows[K],
  after?: Rows[K],
): Write[] {
  const [old, next] = [before, after].map((row) =>
    byPlace(row ? postings[kind](tenant, name, row) : []),
  );
  const rows = memoryKeys.rows(kind, tenant);
  const writes: Write[] = [
    after ? ['set', rows, name, JSON.stringify(after)] : ['unset', rows, name],
  ];
  for (const [place, [key, , member]] of old ?? [])
    if (!next?.has(place)) writes.push(['unrank', key, member]);
  for (const [place, entry] of next ?? [])
    if (old?.get(place)?.[1] !== entry[1]) writes.push(['rank', ...entry]);
  return writes;
}

/** One tenant's memories during one batch. Reads see the batch's own changes, which reach the Store with its commit. */
export class MemoryWriter extends MemoryReader {
  readonly writes: Write[] = [];
  /** About how much has been read and written, by which the worker knows when to commit. */
  chars = 0;
  /** By directory key. Only a row's last value goes out. */
  private readonly records = new Map<string, Outgoing>();
  /** Rows that were read or changed, by kind and name. */
  private readonly cached = new Map<string, string | undefined>();
  /** For each index, the members whose score changed. Undefined is a removal. */
  private readonly ranks = new Map<string, Map<string, number | undefined>>();

  get outbox(): Outgoing[] {
    return [...this.records.values()];
  }

  /** Undefined removes the row. */
  async put<K extends Kind>(kind: K, name: string, row: Rows[K] | undefined): Promise<void> {
    this.add(rewrite(this.tenant, kind, name, await this.get(kind, name), row));
    this.cache(kind, name, row && JSON.stringify(row));
    const record = Directory.record(kind, `${this.tenant}/${name}`, row);
    this.records.set(record.key, { topic: 'directory', record });
  }

  /** Notes that a row cannot be in the Store, which spares `put` the look. */
  fresh(kind: Kind, name: string): void {
    this.cached.set(`${kind}/${name}`, undefined);
  }

  /** Writes all the index entries of a stored row, as if it had none. */
  reindex<K extends Kind>(kind: K, name: string, row: Rows[K]): void {
    this.add(postings[kind](this.tenant, name, row).map((entry) => ['rank', ...entry]));
  }

  /** Takes only the queries that a worker makes: none has a `max`. */
  override async ranking(key: string, query: RankQuery): Promise<Ranked[]> {
    const changed = this.ranks.get(key);
    if (!changed) return super.ranking(key, query);
    const { skip = 0, limit, min = 0, descending } = query;
    const stored = await super.ranking(key, {
      ...query,
      skip: 0,
      limit: skip + limit + changed.size,
    });
    const added = [...changed].flatMap(([member, score]) =>
      score !== undefined && score >= min ? { member, score } : [],
    );
    const merged = [...stored.filter(({ member }) => !changed.has(member)), ...added].sort(
      (a, b) => a.score - b.score || (a.member < b.member ? -1 : 1),
    );
    return (descending ? merged.reverse() : merged).slice(skip, skip + limit);
  }

  protected override async texts(kind: Kind, names: string[]): Promise<(string | undefined)[]> {
    const unread = names.filter((name) => !this.cached.has(`${kind}/${name}`));
    const stored = unread.length > 0 ? await super.texts(kind, unread) : [];
    for (const [i, name] of unread.entries())
      if (!this.cached.has(`${kind}/${name}`)) this.cache(kind, name, stored[i]);
    return names.map((name) => this.cached.get(`${kind}/${name}`));
  }

  private cache(kind: Kind, name: string, text: string | undefined): void {
    this.cached.set(`${kind}/${name}`, text);
    this.chars += text?.length ?? 0;
  }

  private add(writes: Write[]): void {
    for (const write of writes) {
      this.writes.push(write);
      this.chars += 2 * write[1].length;
      if (write[0] !== 'rank' && write[0] !== 'unrank') continue;
      const changed = this.ranks.get(write[1]) ?? new Map<string, number | undefined>();
      this.ranks.set(
        write[1],
        write[0] === 'rank' ? changed.set(write[3], write[2]) : changed.set(write[2], undefined),
      );
    }
  }
}
