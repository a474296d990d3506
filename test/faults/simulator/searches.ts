import { shardName } from '../../../lib/platform/commit/owner.ts';
import { partitionOf } from '../../../lib/platform/log/partition.ts';
import { MemoryReader } from '../../../lib/state/memories/reader.ts';
import { audiencesOf } from '../../../lib/state/memories/rows.ts';
import { Codec } from '../../../lib/state/wire/codec.ts';
import { saysHeader } from '../../../lib/state/wire/memory.ts';
import { latestEntry } from '../../../services/memory/decisions.ts';
import { search } from '../../../services/memory/search.ts';
import { partitions, sender } from './replicas.ts';
import { tenants } from './traffic.ts';

const codec = new Codec(sender.runtime.registry, 'memory');
await codec.register();

/** What agents find in a Store: everything, and by each statement's words. */
async function* searchable(store) {
  for (const tenant of tenants) {
    const shard = store.shard(shardName('memory', partitionOf(tenant, partitions.length)));
    const rows = new MemoryReader(shard, tenant);
    for (const query of ['', 'disk', 'queue', 'tea', '缓存'])
      for (const { id } of await search(rows, audiencesOf({ agent: 'coder' }), query, 100))
        yield { rows, id };
  }
}

/** The memories that a search finds, though the last entry in their audit does not admit them. It has to hold after every commit. */
export async function foundAgainstAudit(store) {
  const wrong = [];
  for await (const { rows, id } of searchable(store))
    if ((await latestEntry(rows, id))?.verdict !== 'admitted') wrong.push(id);
  return wrong;
}

/** For each memory that a search finds, its last verdict on the log. */
export async function verdictsOfFound({ log, store }) {
  const published = log.records.memory
    .flat()
    .filter(({ headers }) => headers[saysHeader] === 'verdict')
    .map(({ value }) => codec.decodePlain(value))
    .sort((a, b) => a.version - b.version);
  const verdicts = {};
  for await (const { id } of searchable(store))
    verdicts[id] = published.findLast((entry) => entry.id === id)?.verdict;
  return verdicts;
}
