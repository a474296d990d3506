import { shardName } from '../../platform/commit/owner.ts';
import type { Log } from '../../platform/log/log.ts';
import { partitionOf } from '../../platform/log/partition.ts';
import type { Ranked, RankQuery, Shard, Store } from '../../platform/store/store.ts';
import { type Kind, memoryKeys, type Rows, textMark } from './rows.ts';

/** A ranking from end to end. */
export const whole: RankQuery = { limit: 2 ** 31 - 1 };

/** Reads one tenant's memories, which are all in one shard. */
export class MemoryReader {
  readonly tenant: string;
  readonly shard: Shard;

  constructor(shard: Shard, tenant: string) {
    this.shard = shard;
    this.tenant = tenant;
  }

  async get<K extends Kind>(kind: K, name: string): Promise<Rows[K] | undefined> {
    return (await this.some(kind, [name]))[0];
  }

  /** The rows with these names, leaving out those that are missing. */
  async some<K extends Kind>(kind: K, names: string[]): Promise<Rows[K][]> {
    const texts = names.length > 0 ? await this.texts(kind, names) : [];
    return texts.flatMap((text) => (text === undefined ? [] : [JSON.parse(text)]));
  }

  async names(key: string, query = whole): Promise<string[]> {
    return (await this.ranking(key, query)).map(({ member }) => member);
  }

  /** The rows that an index names. */
  async under<K extends Kind>(kind: K, key: string, query = whole): Promise<Rows[K][]> {
    return this.some(kind, await this.names(key, query));
  }

  /** The latest memory with this statement that one of the audiences may see. */
  async twin(state: 'admitted' | 'retracted' | 'refuted', audiences: string[], text: string) {
    const latest = { descending: true, limit: 1 };
    const found = audiences.map((audience) =>
      this.under('memory', memoryKeys.twins(state, this.tenant, audience, text), latest),
    );
    return (await Promise.all(found)).flat()[0];
  }

  /** The id of a memory with this statement that stood retracted when it was deleted. */
  async withheld(audiences: string[], text: string): Promise<string | undefined> {
    const found = audiences.map((audience) =>
      this.names(memoryKeys.withheld(this.tenant, textMark(audience, text)), { limit: 1 }),
    );
    return (await Promise.all(found)).flat()[0];
  }

  protected texts(kind: Kind, names: string[]): Promise<(string | undefined)[]> {
    return this.shard.fields(memoryKeys.rows(kind, this.tenant), names);
  }

  protected ranking(key: string, query: RankQuery): Promise<Ranked[]> {
    return this.shard.ranking(key, query);
  }
}

/** Finds the shards of the memory service. */
export class MemoryShards {
  private readonly log: Log;
  private readonly store: Store;
  private known: Shard[] | undefined;

  constructor({ log, store }: { log: Log; store: Store }) {
    this.log = log;
    this.store = store;
  }

  /** By partition of the memory topic. */
  async shards(): Promise<Shard[]> {
    this.known ??= Array.from({ length: await this.log.partitions('memory') }, (_, n) =>
      this.store.shard(shardName('memory', n)),
    );
    return this.known;
  }

  async of(tenant: string): Promise<MemoryReader> {
    const shards = await this.shards();
    return new MemoryReader(shards[partitionOf(tenant, shards.length)] as Shard, tenant);
  }
}

export { MemoryShards as Shelves };
