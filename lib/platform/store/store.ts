/** One change, to a key that holds a map, a list or a ranking. A key that becomes empty is gone. */
export type Write =
  | [op: 'set', key: string, ...fieldsAndValues: string[]]
  | [op: 'setBytes', key: string, field: string, value: Uint8Array]
  | [op: 'unset', key: string, ...fields: string[]]
  | [op: 'push', key: string, ...values: string[]]
  | [op: 'rank', key: string, score: number, member: string]
  | [op: 'unrank', key: string, member: string]
  | [op: 'drop', key: string];

export interface Ranked {
  member: string;
  score: number;
}

export interface RankQuery {
  /** Both ends are included. */
  min?: number;
  max?: number;
  /** Members of equal score are ordered by their bytes. */
  descending?: boolean;
  skip?: number;
  limit: number;
}

export interface ShardReader {
  /** Whole maps, one for each key, in a single round trip. A missing key is an empty map. */
  maps(keys: string[]): Promise<Map<string, string>[]>;
  fields(key: string, fields: string[]): Promise<(string | undefined)[]>;
  /** Fields that `setBytes` wrote. Their names are short, and a map of them is only ever read so. */
  bytes(key: string, fields: string[]): Promise<(Buffer | undefined)[]>;
  /** Up to `count` values of a list, from index `start`. */
  slice(key: string, start: number, count: number): Promise<string[]>;
  ranking(key: string, query: RankQuery): Promise<Ranked[]>;
  /** Members in a ranking. */
  count(key: string): Promise<number>;
}

/** Keys that change together. On Redis they share a hash tag. Keys, fields and members may hold any text, of any length. */
export interface Shard extends ShardReader {
  /** Applies all the writes at once, whoever owns the shard. */
  write(writes: Write[]): Promise<void>;
  /** Takes the shard from any earlier owner, by giving it this revision. */
  claim(revision: string): Promise<void>;
  /**
   * If the shard is at revision `from`, applies all the writes at once and moves it to `to`. If it is at `to` already, the
   * command was resent: true, and nothing is written again. At any other revision: false.
   */
  commit(from: string, to: string, writes: Write[]): Promise<boolean>;
  /** Removes every key of the shard, and its revision. */
  clear(): Promise<void>;
}

/** State that the log can rebuild: Redis, or the embedded one. */
export interface Store {
  /** A name is letters, digits, dots and dashes. */
  shard(name: string): Shard;
  /** Rejects when the store cannot be reached. */
  ping(): Promise<void>;
  close(): Promise<void>;
}
