import { isDeepStrictEqual } from 'node:util';
import { limits } from '../../../lib/platform/limits.ts';
import { limits as memoryLimits } from '../../../services/memory/limits.ts';
import { restoreMemories } from '../../../services/memory/restore.ts';
import { limits as projectorLimits } from '../../../services/projector/limits.ts';
import { MemoryLog } from '../memory-log.ts';
import { MemoryStore } from '../memory-store.ts';
import { foldAll, publishedOn, stateOf } from '../outcome.ts';
import { calmReplicas, partitions, sender, services } from './replicas.ts';
import { places, Run } from './run.ts';
import { verdictsOfFound } from './searches.ts';
import { exporter } from './traffic.ts';

/** Each service folds its topic of the run once, in a single batch. What they publish joins what was sent from outside. */
async function undisturbedFold(run) {
  const [log, store] = [run.sent, new MemoryStore()];
  for (const self of calmReplicas) {
    const input = Object.assign(new MemoryLog(partitions.length), { records: run.log.records });
    self.world = { log: { ...input, append: log.append }, store };
    await foldAll(self.owner, input, services[self.service].topic);
  }
  return { log, store };
}

// A rollback can bring back an outbox that was sent. The next claim sends it again.
const dataOf = ({ store }, name) =>
  new Map([...store.shard(name).data].filter(([key]) => key !== 'outbox'));
const shardsOf = (service) => places.filter((place) => place.service === service);

async function outcomeOf(world) {
  const { events, ...published } = await publishedOn(world, [
    'events',
    'signals',
    'memory',
    'dead-letters',
  ]);
  return {
    projector: await stateOf(world),
    projectorShards: shardsOf('projector').map(({ name }) => {
      const data = dataOf(world, name);
      // A session that expired and came back may still be in the archive's queue, which passes over it.
      const keys = [...data.keys()].filter((key) => key !== 'to-archive');
      return [keys.sort(), data.get('partition'), data.get('position')];
    }),
    memory: shardsOf('memory').map(({ name }) => dataOf(world, name)),
    alerter: shardsOf('alerter').map(({ name }) => dataOf(world, name)),
    // The rest of that topic is ticks and word of retractions, which depend on when a worker looks.
    published: { ...published, fromSpans: events.filter((event) => event.includes(exporter)) },
  };
}

/** The memories as `rebuild` would restore them if the Store were lost now. */
async function restored({ log }) {
  sender.world = { log, store: new MemoryStore() };
  await restoreMemories(sender.runtime);
  return sender.world;
}

/** What has to be empty after any run, whatever an undisturbed fold gives. */
async function leftoversOf(run) {
  const unadmitted = async (world) =>
    Object.entries(await verdictsOfFound(world)).filter(([, verdict]) => verdict !== 'admitted');
  return {
    foundDuringTheRun: [...run.foundUnadmitted],
    foundAtTheEnd: await unadmitted(run),
    foundAfterARebuild: await unadmitted(await restored(run)),
    stagedSpans: shardsOf('traces').flatMap(({ name }) =>
      [...dataOf(run, name).keys()].filter((key) => /^(spans:|session:|traces$)/.test(key)),
    ),
  };
}

/** Plays a seed, and gives its outcome beside that of an undisturbed fold of the same log. */
export async function simulate(seed, { fenced = true } = {}) {
  const usual = [limits, projectorLimits, memoryLimits].map((table) => [table, { ...table }]);
  const run = new Run(seed, fenced);
  // Small limits bring eviction, and timers and retractions that take several commits, within reach of a few sessions.
  const lower = (table, name, value) =>
    Object.assign(table, run.dice.chance(0.5) && { [name]: value });
  Object.assign(limits, { idlesPerCheck: 2 });
  lower(projectorLimits, 'cachedSessionBytes', 0);
  lower(projectorLimits, 'wakeSessions', 1);
  lower(memoryLimits, 'sweptRows', 1);
  lower(memoryLimits, 'commitChars', 1);
  try {
    await run.play();
    // A sweep's share of rows decides what it defers, so that limit holds for both folds.
    Object.assign(...usual[1]);
    const disturbed = await outcomeOf(run);
    const undisturbed = await outcomeOf(await undisturbedFold(run));
    return {
      disturbed,
      undisturbed,
      agree: isDeepStrictEqual(disturbed, undisturbed),
      leftovers: await leftoversOf(run),
      found: Object.keys(await verdictsOfFound(run)),
      faults: run.faults,
    };
  } finally {
    for (const [table, values] of usual) Object.assign(table, values);
  }
}
