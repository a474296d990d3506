import { createLogger } from '../../../lib/platform/logger.ts';
import { readSettings } from '../../../lib/platform/settings.ts';
import { runtimeOf } from '../../../lib/state/runtime.ts';
import { contracts } from '../../../lib/state/wire/contracts.ts';
import { alerterOf } from '../../../services/alerter/alerter.ts';
import { memoryOwnerOf } from '../../../services/memory/memory.ts';
import { projectorOf } from '../../../services/projector/projector.ts';
import { stageOf } from '../../../services/traces/stage.ts';
import { MemoryLog } from '../memory-log.ts';
import { MemoryStore } from '../memory-store.ts';

export const minuteMs = 60_000;
export const partitions = [0, 1];

/** Alerts are only queued. Their delivery runs on the wall clock, and has its own tests. */
const everyAlert = { name: 'pager', routed: () => true, sink: { wants: () => true } };

/** Every worker on the commit protocol. */
export const services = {
  traces: { topic: 'traces', ownerOf: stageOf },
  projector: { topic: 'events', ownerOf: projectorOf },
  memory: { topic: 'memory', ownerOf: (runtime) => memoryOwnerOf(runtime) },
  alerter: { topic: 'signals', ownerOf: (runtime) => alerterOf(runtime, [everyAlert], () => {}) },
};

const settings = {
  ...readSettings({}),
  sessionIdleMs: 45 * minuteMs,
  sessionEndedMs: 15 * minuteMs,
  auditMs: 120 * minuteMs,
  // Longer than any run, so that a trace always waits for its root, wherever batches end.
  traceIdleMs: 100 * 60 * minuteMs,
};
const schemas = Object.values(contracts);
const registry = {
  register: async (_, schema) => schemas.indexOf(schema),
  schema: async (id) => schemas[id],
};
/** Keys and the layout are read through caches on a real clock, so these shards stay out of the schedule. */
const steady = new MemoryStore();
const shardCalls = 'maps fields bytes slice ranking count write claim commit clear'.split(' ');

/** A process whose calls on the Log and the Store of its `world` go through `call`. It serves one run after another. */
async function newProcess() {
  const self = { world: { log: new MemoryLog(partitions.length) }, call: (_name, run) => run() };
  const through = (names, target, shard = undefined) =>
    Object.fromEntries(
      names.map((name) => [
        name,
        (...args) => self.call(name, (given = args) => target()[name](...given), { args, shard }),
      ]),
    );
  const store = {
    shard: (name) =>
      name.split('.')[0] in services
        ? through(shardCalls, () => self.world.store.shard(name), name)
        : steady.shard(name),
  };
  const log = {
    ...through(['bounds', 'committed', 'append'], () => self.world.log),
    partitions: async () => partitions.length,
    read: (topic) => self.world.log.read(topic),
  };
  self.runtime = runtimeOf({ log, store, registry, settings, logger: createLogger('silent') });
  // A session can be gone when its evidence is asked for, so the real answer depends on timing.
  self.runtime.sessions.evidenceIn = async (_tenant, _session, hash) => ({ content: hash });
  await self.runtime.keys.own();
  for (const { topic } of Object.values(services))
    await self.runtime.layout.setCount(topic, partitions.length);
  return self;
}

/** The real worker of a service, in a process of its own. */
async function replicaOf(service) {
  const self = await newProcess();
  const owner = await services[service].ownerOf(self.runtime, () => self.world.log.clockMs);
  return Object.assign(self, { service, owner });
}

/** Stands for the gateway and the commands. No fault reaches it. */
export const sender = await newProcess();

/** For each service, three replicas that suffer faults, and one that folds its log undisturbed. */
export const replicas = [];
export const calmReplicas = [];
for (const service of Object.keys(services)) {
  for (let n = 0; n < 3; n++) replicas.push(await replicaOf(service));
  calmReplicas.push(await replicaOf(service));
}
