import { cited } from '../../core/evidence.ts';
import type { Shard, Write } from '../../platform/store/store.ts';
import { partEntries } from './archived.ts';
import { keys } from './layout.ts';
import { allListings } from './listings.ts';
import { load } from './state.ts';
import { erasure, evidenceListing, headed, stubIn, stubOf } from './stub.ts';
import { paged, readTimeline, timelineErasure } from './timeline.ts';

async function copyParked(key: string, from: Shard, to: Shard): Promise<void> {
  for (let at = 0; ; at += 1) {
    const [record] = await from.slice(keys.parked(key), at, 1);
    if (!record) return;
    await to.write([
      ['push', keys.parked(key), record],
      ['rank', keys.toRestore, 0, key],
    ]);
  }
}

/**
 * Moves a session, archived or not, between two shards on which no projector runs. The original goes
 * last, so a move that is cut short is simply made again.
 */
export async function moveSession(
  key: string,
  fields: Map<string, string>,
  from: Shard,
  to: Shard,
) {
  const whole = load(key, fields);
  const stub = whole ? stubOf(whole) : stubIn(fields);
  if (!stub) return from.write([['unrank', keys.wakes, key]]);
  const session = whole ?? headed(key, stub.head);
  const { firstLogMs, lastLogMs, phase } = session.head;
  await to.write([...timelineErasure(key), ['drop', keys.parked(key)]]);
  await copyParked(key, from, to);
  for (let seq = 0; whole && seq < stub.events; seq += partEntries)
    await to.write(paged(key, await readTimeline(from, key, seq, partEntries)));
  for (const hash of cited.all(session)) {
    const vault = keys.vault(session.tenant, hash);
    const [copy] = await from.fields(vault, [session.id]);
    if (copy !== undefined) await to.write([['set', vault, session.id, copy]]);
  }
  if (whole) fields.set('tally', JSON.stringify(stub.tally));
  const writes: Write[] = [
    ['set', keys.state(key), ...[...fields].flat()],
    ['rank', keys.wakes, Number(fields.get('wake') ?? lastLogMs), key],
    ...allListings(session, stub, firstLogMs),
    ...(whole ? [] : evidenceListing(key, stub)),
  ];
  if (whole && phase === 'expired') writes.push(['rank', keys.toArchive, lastLogMs, key]);
  await to.write(writes);
  await from.write(erasure(key, whole ?? stub));
}

/** Hands on the folders that a shard which is about to go has yet to remove from the archive. */
export async function moveDiscards(from: Shard, to: Shard): Promise<void> {
  const jobs = await from.ranking(keys.toDiscard, { limit: Number.MAX_SAFE_INTEGER });
  await to.write(jobs.map(({ score, member }) => ['rank', keys.toDiscard, score, member]));
}
