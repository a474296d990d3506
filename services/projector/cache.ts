import type { Session } from '../../lib/core/session.ts';
import type { ShardReader } from '../../lib/platform/store/store.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { noIncidents, type Tally } from '../../lib/state/sessions/listings.ts';
import { load } from '../../lib/state/sessions/state.ts';
import { limits } from './limits.ts';

/** A session as the Store has it. */
export interface Stored {
  session: Session;
  /** Its score in `keys.wakes`: no later than the next thing that is due. */
  wakeMs: number;
  tally: Tally;
  /** Its share of the cache. Zero if it has not come from there. */
  bytes: number;
}

function estimateBytes({ seen, tables }: Session): number {
  let bytes = 2000 + seen.count * (seen.count > 512 ? 60 : 10);
  for (const name in tables) bytes += 200 + 450 * (tables[name]?.size ?? 0);
  return bytes;
}

/** The heap that all of a thread's caches take together. */
export class Budget {
  bytes = 0;
  caches = 0;
  private readonly megabytes: number | undefined;

  constructor(megabytes?: number) {
    this.megabytes = megabytes;
  }

  get mostBytes(): number {
    return this.megabytes ? this.megabytes * 2 ** 20 : limits.cachedSessionBytes;
  }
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

  /** The sessions that exist among these. They leave the cache, since folding changes them: `put` brings them back. The maps of those that are archived go into `archived`. */
  async take(
    sessionKeys: Iterable<string>,
    archived?: Map<string, Map<string, string>>,
  ): Promise<Map<string, Stored>> {
    const found = new Map<string, Stored>();
    const missing: string[] = [];
    for (const key of sessionKeys) {
      const stored = this.held.get(key);
      if (stored) found.set(key, this.remove(key, stored));
      else missing.push(key);
    }
    const maps = missing.length > 0 ? await this.shard.maps(missing.map(keys.state)) : [];
    maps.forEach((fields, i) => {
      const key = missing[i] as string;
      const session = load(key, fields);
      if (fields.has('stub')) archived?.set(key, fields);
      if (!session) return;
      const tally = fields.has('tally') ? JSON.parse(`${fields.get('tally')}`) : noIncidents;
      // A session that has just come back from the archive has none, and gets one when it is next saved.
      const wakeMs = Number(fields.get('wake') ?? Number.POSITIVE_INFINITY);
      found.set(key, { session, wakeMs, tally, bytes: 0 });
    });
    return found;
  }

  /** Lets go of sessions that have changed in the Store. */
  forget(sessionKeys: string[]): void {
    for (const key of sessionKeys) {
      const stored = this.held.get(key);
      if (stored) this.remove(key, stored);
    }
  }

  /** A full cache takes only some newcomers. With more live sessions than fit, each would otherwise push out one that is due sooner. */
  put(key: string, stored: Stored): void {
    if (stored.bytes === 0 && this.wasFull && ++this.newcomers % limits.cacheNewcomers !== 0)
      return;
    stored.bytes = estimateBytes(stored.session);
    this.held.set(key, stored);
    this.grow(stored.bytes);
  }

  /** Evicts the least recently used, while the thread is over its limit and this partition over its share. Call it after a commit. */
  trim(): void {
    this.wasFull = this.isOver(0.95 * this.budget.mostBytes);
    for (const [key, stored] of this.held) {
      if (!this.isOver(this.budget.mostBytes)) return;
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
