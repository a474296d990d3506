import type { Logger } from '../logger.ts';
import type { Settings } from '../settings.ts';
import type { Ranked, RankQuery, Shard, Store, Write } from '../store/store.ts';
import { type Client, connectRedis, primariesOf } from './connect.ts';
import { packWrites, scripts } from './scripts.ts';

function pairs(flat: string[]): [string, string][] {
  const found: [string, string][] = [];
  for (let at = 0; at < flat.length; at += 2)
    found.push([flat[at] as string, flat[at + 1] as string]);
  return found;
}

function connected(client: Client): Client {
  if (client.status !== 'ready') throw new Error('Redis cannot be reached');
  return client;
}

class RedisShard implements Shard {
  #client: Client;
  /** The key of the revision. Its braces are the hash tag of every key in the shard. */
  #name: string;
  #prefix: string;

  constructor(client: Client, name: string) {
    this.#client = client;
    this.#name = name;
    this.#prefix = `${name}:`;
  }

  async maps(keys: string[]): Promise<Map<string, string>[]> {
    if (keys.length === 0) return [];
    const maps = await this.#run<string[][]>(
      'maps',
      keys.map((key) => this.#prefix + key),
    );
    return maps.map((flat) => new Map(pairs(flat)));
  }

  async fields(key: string, fields: string[]): Promise<(string | undefined)[]> {
    if (fields.length === 0) return [];
    const values = (await connected(this.#client).call('HMGET', [
      this.#prefix + key,
      ...fields,
    ])) as (string | null)[];
    return values.map((value) => value ?? undefined);
  }

  async bytes(key: string, fields: string[]): Promise<(Buffer | undefined)[]> {
    if (fields.length === 0) return [];
    const values = await connected(this.#client).hmgetBuffer(this.#prefix + key, ...fields);
    return values.map((value) => value ?? undefined);
  }

  async slice(key: string, start: number, count: number): Promise<string[]> {
    if (count <= 0) return [];
    return connected(this.#client).lrange(
      this.#prefix + key,
      start,
      Math.min(start + count - 1, Number.MAX_SAFE_INTEGER),
    );
  }

  async ranking(key: string, query: RankQuery): Promise<Ranked[]> {
    const { min = '-inf', max = '+inf', descending, skip = 0, limit } = query;
    const count = Math.min(limit, Number.MAX_SAFE_INTEGER);
    const redis = connected(this.#client);
    const flat = descending
      ? await redis.zrevrangebyscore(
          this.#prefix + key,
          max,
          min,
          'WITHSCORES',
          'LIMIT',
          skip,
          count,
        )
      : await redis.zrangebyscore(this.#prefix + key, min, max, 'WITHSCORES', 'LIMIT', skip, count);
    return pairs(flat).map(([member, score]) => ({
      member,
      score: Number(score.replace('inf', 'Infinity')),
    }));
  }

  async count(key: string): Promise<number> {
    return connected(this.#client).zcard(this.#prefix + key);
  }

  async write(writes: Write[]): Promise<void> {
    const { keys, packed } = packWrites(this.#prefix, writes);
    if (keys.length > 0) await this.#run('write', keys, ['', '', packed]);
  }

  async claim(revision: string): Promise<void> {
    await connected(this.#client).set(this.#name, revision);
  }

  async commit(from: string, to: string, writes: Write[]): Promise<boolean> {
    const { keys, packed } = packWrites(this.#prefix, writes, [this.#name]);
    return (await this.#run<number>('commit', keys, [from, to, packed])) === 1;
  }

  /** It looks until it finds nothing, since a key can move from a node that is yet to be scanned to one that has been. */
  async clear(): Promise<void> {
    const client = connected(this.#client);
    await client.unlink(this.#name);
    for (let found = true; found; ) {
      found = false;
      for (const node of primariesOf(client)) {
        for await (const keys of node.scanStream({ match: `${this.#prefix}*`, count: 1000 })) {
          found ||= keys.length > 0;
          await Promise.all(keys.map((key: string) => client.unlink(key)));
        }
      }
    }
  }

  /** The scripts are a few lines, so each is sent whole, and a restarted Redis needs no reloading. */
  #run<T>(
    script: keyof typeof scripts,
    keys: string[],
    args: (string | Buffer)[] = [],
  ): Promise<T> {
    const head: (string | Buffer | number)[] = [scripts[script], keys.length];
    return connected(this.#client).call('eval', head.concat(keys, args)) as Promise<T>;
  }
}

export async function openRedis(settings: Settings, logger: Logger): Promise<Store> {
  const client = await connectRedis(settings, logger);
  return {
    shard: (name) => new RedisShard(client, `${settings.keyPrefix}{${name}}`),
    ping: async () => void (await connected(client).ping()),
    close: async () => client.disconnect(),
  };
}
