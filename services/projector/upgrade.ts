import type { Entry } from '../../lib/core/timeline.ts';
import type { ShardReader, Write } from '../../lib/platform/store/store.ts';
import { titleOf } from '../../lib/reading/title.ts';
import { allTenants } from '../../lib/state/directory/tokens.ts';
import { keys, type Listed, sessionFormat } from '../../lib/state/sessions/layout.ts';
import { allListings, tallyOf, titleListing } from '../../lib/state/sessions/listings.ts';
import { load } from '../../lib/state/sessions/state.ts';
import { stubOf } from '../../lib/state/sessions/stub.ts';
import { pageEntries, readTimeline } from '../../lib/state/sessions/timeline.ts';
import { sessionKey } from '../../lib/state/wire/messages.ts';
import type { Turn } from './archivist.ts';
import { limits } from './limits.ts';

async function upgraded(shard: ShardReader, key: string, logMs: number): Promise<Write[]> {
  const [[fields = new Map()], lines] = await Promise.all([
    shard.maps([keys.state(key)]),
    readTimeline(shard, key, 0, pageEntries),
  ]);
  const session = load(key, fields);
  if (!session) return [];
  const { head } = session;
  // A request that came since the upgrade may have given it a title, so that listing is taken out.
  const writes = titleListing(session);
  const titles = lines
    .map((line) => (JSON.parse(line) as Entry).event)
    .map((event) => (event.type === 'user.message' ? titleOf(event.text) : ''));
  head.title = titles.find(Boolean) ?? head.title;
  const changed = { head, tally: tallyOf(session), format: sessionFormat };
  writes.push([
    'set',
    keys.state(key),
    ...Object.entries(changed).flatMap(([field, value]) => [field, JSON.stringify(value)]),
  ]);
  if (head.phase === 'expired') writes.push(['rank', keys.toArchive, head.lastLogMs, key]);
  return writes.concat(allListings(session, stubOf(session), logMs));
}

/**
 * Goes once through a shard of format 1, oldest session first, between batches. Its sessions load as
 * they are, but lack a title, their places in the newer indexes, and their turn in the archive's queue.
 */
export class Upgrade {
  /** Sessions that began before this log time are done. Infinite once all are. */
  private fromMs: number;

  /** `state` is the shard's `keys.partition`. */
  constructor(state: Map<string, string>) {
    const isNew = !state.has('logMs');
    this.fromMs = Number(state.get('upgradeFromMs') ?? (isNew ? Number.POSITIVE_INFINITY : 0));
  }

  fields = (): string[] => ['upgradeFromMs', `${this.fromMs}`];

  async takeTurn({ shard, commit }: Turn, logMs: number): Promise<void> {
    if (this.fromMs === Number.POSITIVE_INFINITY) return;
    const [index, min, limit] = [
      keys.index('sessions', allTenants),
      this.fromMs,
      limits.upgradedSessions,
    ];
    const max =
      (await shard.ranking(index, { min, limit })).at(-1)?.score ?? Number.POSITIVE_INFINITY;
    // All that began in the page's last millisecond belong to it, however many they are.
    for (let skip = 0; ; skip += limit) {
      const page = await shard.ranking(index, { min, max, skip, limit });
      const changed = page
        .map(({ member }) => JSON.parse(member) as Listed)
        .map(([tenant, id]) => sessionKey(tenant, id));
      const writes = await Promise.all(changed.map((key) => upgraded(shard, key, logMs)));
      if (page.length < limit) this.fromMs = max + 1;
      await commit(writes.flat(), changed);
      if (page.length < limit) return;
    }
  }
}
