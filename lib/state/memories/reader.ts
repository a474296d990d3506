import { shardName } from '../../platform/commit/owner.ts';
import type { Log } from '../../platform/log/log.ts';
import { partitionOf } from '../../platform/log/partition.ts';
import type { Ranked, RankQuery, Shard, ShardReader, Store } from '../../platform/store/store.ts';
import {
  audienceOf,
  everyone,
  exactMark,
  isAfter,
  type Kind,
  type Memory,
  memoryKeys,
  type Rows,
  textMark,
} from './rows.ts';

const latest = { descending: true, limit: 1 };

/** Reads one tenant's memories, which are all in one shard. */
export class MemoryReader {
  readonly tenant: string;
  readonly shard: ShardReader;

  constructor(shard: ShardReader, tenant: string) {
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

  async names(key: string, query: RankQuery): Promise<string[]> {
    return (await this.ranking(key, query)).map(({ member }) => member);
  }

  /** The rows that an index names. */
  async under<K extends Kind>(kind: K, key: string, query: RankQuery): Promise<Rows[K][]> {
    return this.some(kind, await this.names(key, query));
  }

  /** The latest memory with this statement that one of the audiences may see. */
  async twin(state: 'admitted' | 'retracted' | 'refuted', audiences: string[], text: string) {
    const found = audiences.map((audience) =>
      this.under('memory', memoryKeys.twins(state, this.tenant, audience, text), latest),
    );
    return (await Promise.all(found)).flat()[0];
  }

  /** A memory of this very text that one of the audiences is served. */
  async admitted(audiences: string[], text: string): Promise<Memory | undefined> {
    const found = audiences.map((audience) =>
      this.under(
        'memory',
        memoryKeys.alike(this.tenant, 'admitted', exactMark(audience, text)),
        latest,
      ),
    );
    for (const memory of (await Promise.all(found)).flat())
      if (await this.isServed(memory)) return memory;
    return undefined;
  }

  /** A wide retraction takes many commits to reach every twin, yet the text has to stop being served with the first. */
  async isServed({ verdict, said, text, admission }: Memory): Promise<boolean> {
    if (verdict !== 'admitted') return false;
    const [veto, refuted] = await Promise.all([
      this.veto([everyone, audienceOf(said)], text),
      this.twin('refuted', [audienceOf(said)], text),
    ]);
    return !veto && !(refuted?.objection && isAfter(refuted.objection, admission));
  }

  /** A person's rejection of this very text. */
  async veto(audiences: string[], text: string): Promise<Rows['memory-veto'] | undefined> {
    const names = audiences.map((audience) => exactMark(audience, text));
    return (await this.some('memory-veto', names))[0];
  }

  /** A person's rejection of this statement, in any spelling. */
  async looseVeto(audiences: string[], text: string): Promise<Rows['memory-veto'] | undefined> {
    const found = audiences.map((audience) =>
      this.under('memory-veto', memoryKeys.vetoes(this.tenant, textMark(audience, text)), latest),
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

  ranking(key: string, query: RankQuery): Promise<Ranked[]> {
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
