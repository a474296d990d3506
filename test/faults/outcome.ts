import { cited } from '../../lib/core/evidence.ts';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { noIncidents } from '../../lib/state/sessions/listings.ts';
import { load } from '../../lib/state/sessions/state.ts';
import { readTimeline } from '../../lib/state/sessions/timeline.ts';
import { contracts } from '../../lib/state/wire/contracts.ts';

const everything = { limit: 1e9 };
const parsed = (fields) =>
  Object.fromEntries([...fields].map(([field, text]) => [field, JSON.parse(text)]));

/** A session's rows, however they are packed. */
const rowsOf = ({ tables }) =>
  Object.fromEntries(
    Object.entries(tables).flatMap(([table, rows]) =>
      [...rows].map(([id, row]) => [`${table}:${id}`, row]),
    ),
  );

async function sessionOf(shard, key, wakeMs) {
  const [fields] = await shard.maps([keys.state(key)]);
  const session = load(key, fields);
  const timeline = await readTimeline(shard, key, 0, (session?.seen.count ?? 0) + 100);
  const hashes = session ? cited.all(session).sort() : [];
  const vault = await Promise.all(
    hashes.map((hash) => shard.fields(keys.vault(session.tenant, hash), [session.id])),
  );
  // A wake may be earlier than it has to be, by how batches fell, so only its two copies are compared.
  return {
    state: session && {
      head: session.head,
      seen: session.seen.fingerprints,
      tally: fields.has('tally') ? JSON.parse(fields.get('tally')) : noIncidents,
      ...rowsOf(session),
    },
    wakes: Number(fields.get('wake')) === wakeMs,
    timeline: timeline.map((entry) => JSON.parse(entry)),
    vault,
  };
}

/** All that projectors have stored, in a form that does not depend on the number of partitions. */
export async function stateOf({ log, store }) {
  const state = { sessions: {}, indexes: {}, gauges: {} };
  for (let partition = 0; partition < (await log.bounds('events')).length; partition++) {
    const shard = store.shard(shardName('projector', partition));
    const scopes = new Set(['*']);
    for (const { member: key, score } of await shard.ranking(keys.wakes, everything)) {
      state.sessions[key] =
        key in state.sessions ? 'in two shards' : await sessionOf(shard, key, score);
      scopes.add(key.split('/')[0]);
    }
    for (const index of ['sessions', 'indebted', 'worst', 'incidents', 'open', 'inbox'].flatMap(
      (name) => [...scopes].map((scope) => keys.index(name, scope)),
    ))
      for (const { member, score } of await shard.ranking(index, everything)) {
        state.indexes[`${index} ${member}`] = [
          ...(state.indexes[`${index} ${member}`] ?? []),
          score,
        ];
      }
    for (const [pair, sums] of Object.entries(parsed((await shard.maps([keys.gauges]))[0])))
      for (const [series, value] of Object.entries(sums)) {
        state.gauges[`${pair} ${series}`] = (state.gauges[`${pair} ${series}`] ?? 0) + value;
      }
  }
  return state;
}

/** What was published, without repeats. A signal's bytes hold its id, so equal sets are equal sets of ids, and more. */
export async function publishedOn(
  { log },
  topics = [...Object.keys(contracts).filter((topic) => topic !== 'events'), 'dead-letters'],
) {
  const published = {};
  for (const topic of topics) {
    const found = new Set();
    for await (const { records } of log.read(topic))
      for (const { key, value } of records) found.add(`${key} ${value?.toString('latin1')}`);
    published[topic] = [...found].sort();
  }
  return published;
}

/** Has one replica fold each partition in a single batch. */
export async function foldAll(owner, log, topic = 'events') {
  for (const [partition, records] of log.records[topic].entries()) {
    await owner.claim(partition);
    if (records.length > 0) await owner.handle(partition, records, records.length);
    owner.release(partition);
  }
}
