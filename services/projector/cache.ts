import type { Session } from '../../lib/core/session.ts';
import type { ShardReader } from '../../lib/platform/store/store.ts';
import { keys, load } from '../../lib/state/sessions/layout.ts';
import { limits } from './limits.ts';

/** A session as the Store has it. */
export interface Stored {
  session: Session;
  /** Its score in `keys.wakes`: no later than the next thing that is due. */
  wakeMs: number;
  /** Its share of the cache. Zero if it has not come from there. */
  bytes: number;
}

function estimateBytes({ seen, tables }: Session): number {
  let bytes = 1200 + seen.count * (seen.count > 512 ? 60 : 10);
  for (const name in tables) bytes += 200 + 600 * (tables[name]?.size ?? 0);
  return bytes;
}

/** The heap that all of a replica's caches take together. */
export class Budget {
  bytes = 0;
  caches = 0;
}

/** One partition's recently used sessions. */
export class SessionCache {
  private readonly held = new Map<string, Stored>();
  private readonly shard: ShardReader;
  private readonly budget: Budget;
  private bytes = 0;
  private wasFull = false;
  private newcomers = 0;

  constructor(shard: ShardReader, budget: Budget) {
    this.shard = shard;
    this.budget = budget;
    budget.caches += 1;
  }

  /** The sessions that exist among these. They leave the cache, since folding changes them: `put` brings them back. */
  async take(sessionKeys: Iterable<string>): Promise<Map<string, Stored>> {
    const found = new Map<string, Stored>();
    const missing: string[] = [];
    for (const key of sessionKeys) {
      const stored = this.held.get(key);
      if (stored) found.set(key, this.remove(key, stored));
      else missing.push(key);
    }
    const maps = missing.length > 0 ? await this.shard.maps(missing.map(keys.state)) : [];
    maps.forEach((fields, i) => {
      const session = load(missing[i] as string, fields);
      if (session)
        found.set(missing[i] as string, { session, wakeMs: Number(fields.get('wake')), bytes: 0 });
    });
    return found;
  }

  /** A full cache takes only some newcomers. With more live sessions than fit, each would otherwise push out one that is due sooner. */
  put(key: string, stored: Stored): void {
    if (stored.bytes === 0 && this.wasFull && ++this.newcomers % limits.cacheNewcomers !== 0)
      return;
    stored.bytes = estimateBytes(stored.session);
    this.held.set(key, stored);
    this.grow(stored.bytes);
  }

  /** Evicts the least recently used, while the replica is over its limit and this partition over its share. Call it after a commit. */
  trim(): void {
    this.wasFull = this.isOver(0.95 * limits.cachedSessionBytes);
    for (const [key, stored] of this.held) {
      if (!this.isOver(limits.cachedSessionBytes)) return;
      this.remove(key, stored);
    }
  }

  close(): void {
    this.grow(-this.bytes);
    this.budget.caches -= 1;
  }

  private isOver(bytes: number): boolean {
    return this.budget.bytes > bytes && this.bytes > bytes / this.budget.caches;
  }

  private remove(key: string, stored: Stored): Stored {
    this.held.delete(key);
    this.grow(-stored.bytes);
    return stored;
  }

  private grow(bytes: number): void {
    this.bytes += bytes;
    this.budget.bytes += bytes;
  }
}
