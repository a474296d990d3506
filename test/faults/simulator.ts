import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { limits } from '../../lib/platform/limits.ts';
import { Fatal } from '../../lib/platform/log/log.ts';
import { createLogger } from '../../lib/platform/logger.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { Layout } from '../../lib/state/directory/layout.ts';
import { runtimeOf } from '../../lib/state/runtime.ts';
import { contracts } from '../../lib/state/wire/contracts.ts';
import { limits as projectorLimits } from '../../services/projector/limits.ts';
import { projectorOf } from '../../services/projector/projector.ts';
import { anySession } from '../core/events.ts';
import { MemoryLog } from './memory-log.ts';
import { MemoryStore } from './memory-store.ts';
import { foldAll, publishedOn, stateOf } from './outcome.ts';

const minuteMs = 60_000;
const partitions = [0, 1];
const settings = {
  ...readSettings({}),
  sessionIdleMs: 45 * minuteMs,
  sessionEndedMs: 15 * minuteMs,
  auditMs: 120 * minuteMs,
};
const schemas = Object.values(contracts);
const registry = {
  register: async (_, schema) => schemas.indexOf(schema),
  schema: async (id) => schemas[id],
};
/** Keys and the layout are read through caches on a real clock, so these shards stay out of the schedule. */
const steady = new MemoryStore();
const settled = () => new Promise(setImmediate);

/** The real projector, each of whose calls on the Log and the Store goes through `call`. It serves one run after another. */
async function replica() {
  const self = { world: { log: new MemoryLog(partitions.length) }, call: (_name, run) => run() };
  const through = (names, target, shard = undefined) =>
    Object.fromEntries(
      names.map((name) => [
        name,
        (...args) => self.call(name, (given = args) => target()[name](...given), { args, shard }),
      ]),
    );
  const shardCalls = ['maps', 'fields', 'slice', 'ranking', 'write', 'claim', 'commit'];
  const store = {
    shard: (name) =>
      name.startsWith('projector')
        ? through(shardCalls, () => self.world.store.shard(name), name)
        : steady.shard(name),
  };
  const log = through(['partitions', 'bounds', 'committed', 'append'], () => self.world.log);
  self.runtime = runtimeOf({ log, store, registry, settings, logger: createLogger('silent') });
  await self.runtime.keys.own();
  await new Layout(self.runtime).setCount('events', partitions.length);
  self.owner = await projectorOf(self.runtime, () => self.world.log.clockMs);
  return self;
}

const calm = await replica();
const replicas = [await replica(), await replica(), await replica()];

/** Mulberry32. */
function dice(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  return { below, chance: (odds) => next() < odds, pick: (items) => items[below(items.length)] };
}

/** One seeded run: a fleet's traffic, replicas that fold it, and a scheduler that decides the order and the fate of every call. */
class Run {
  log = new MemoryLog(partitions.length);
  store = new MemoryStore();
  /** Calls that were made and have not reached their server. */
  calls = [];
  /** A replica's loop over one partition. A zombie is one that no longer has its partition, and does not know. */
  terms = [];
  faults = {};
  stormy = true;
  steps = 0;

  constructor(seed, fenced) {
    this.dice = dice(seed);
    this.sessions = fc.sample(fc.tuple(...['a', 'b', 'c', 'd'].map(anySession)), {
      seed,
      numRuns: 1,
    })[0];
    for (const shard of this.shards()) shard.fenced = fenced;
    for (const self of [calm, ...replicas]) self.world = this;
    for (const self of replicas) this.crash(self);
  }

  shards = () => partitions.map((partition) => this.store.shard(shardName('projector', partition)));

  count(fault) {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  /** It forgets all, and hears no more of its calls, though they may still take effect. */
  crash(self) {
    for (const call of this.calls)
      if (call.self === self) Object.assign(call, { resolve() {}, reject() {} });
    this.terms = this.terms.filter((term) => term.self !== self);
    for (const partition of partitions) self.owner.release(partition);
    self.call = (name, run, details) =>
      new Promise((resolve, reject) =>
        this.calls.push({ self, name, run, ...details, sentAt: this.steps, resolve, reject }),
      );
  }

  /** What `GroupConsumer` does for a partition, with batches of any size. */
  async consume(term) {
    const { self, partition } = term;
    const records = this.log.records.events[partition];
    while (!term.zombie || this.dice.chance(0.7)) {
      try {
        term.offset ??= await self.owner.claim(partition);
        const size = this.dice.pick([1, 2, 5, 30]);
        const batch = await self.call('fetch', async () =>
          records.slice(term.offset, term.offset + size),
        );
        if (batch.length > 0) await self.owner.handle(partition, batch, records.length);
        term.offset += batch.length;
        if (!term.zombie && batch.length > 0) this.log.offsets[partition] = term.offset;
        if (batch.length === 0 || this.dice.chance(0.3)) await self.owner.idle(partition);
        term.idleRounds = batch.length > 0 ? 0 : term.idleRounds + 1;
      } catch (error) {
        if (error instanceof Fatal || error.constructor !== Error) this.failure ??= error;
        Object.assign(term, { offset: undefined, idleRounds: 0 });
      }
    }
    self.owner.release(partition);
    this.terms = this.terms.filter((other) => other !== term);
  }

  assign() {
    for (const partition of partitions) {
      const terms = this.terms.filter((term) => term.partition === partition);
      const self = this.dice.pick(
        replicas.filter((candidate) => !terms.some((term) => term.self === candidate)),
      );
      if (!self || terms.some(({ zombie }) => !zombie)) continue;
      const term = { self, partition, zombie: false, idleRounds: 0 };
      this.terms.push(term);
      void this.consume(term);
    }
  }

  async traffic() {
    const { chance, pick, below } = this.dice;
    const { publisher } = calm.runtime;
    this.log.clockMs += chance(0.1) ? pick([11, 21, 31, 50]) * minuteMs : below(3000);
    const at = new Date(this.log.clockMs).toISOString();
    const events = pick(this.sessions.filter(({ length }) => length > 0)).splice(0, 1 + below(10));
    const tenant = events[0].session < 'c' ? 'acme' : 'globex';
    await publisher.publish(tenant, chance(0.1) ? [...events, ...events] : events);
    if (chance(0.02))
      await publisher.command(tenant, { type: 'session.deleted', at, session: events[0].session });
    if (chance(0.04)) await this.log.append('events', [{ key: at, value: Buffer.from('poison') }]);
    if (!chance(0.06)) return;
    const thresholds = {
      exposure: 1 + below(5),
      unansweredMinutes: pick([1, 30]),
      overdueMinutes: pick([5, 20]),
    };
    const rules = JSON.stringify({
      default: { thresholds, signals: { 'debt.persistence': { mode: pick(['off', 'notify']) } } },
    });
    await publisher.command('', { type: 'rules.applied', at, rules }, partitions);
    this.count('change of rules');
  }

  disturb() {
    const { chance, pick, below } = this.dice;
    const call = pick(this.calls);
    if (call && chance(0.02)) {
      this.count(`crash at ${call.name}`);
      this.crash(call.self);
    }
    if (this.terms.length > 0 && chance(0.025)) {
      this.count('zombie');
      const term = Object.assign(pick(this.terms), { zombie: true });
      // Often it is frozen as well, and wakes long after its successor has begun.
      for (const held of this.calls) if (held.self === term.self) held.delay = pick([0, 10, 40]);
    }
    if (chance(0.01)) {
      const shard = pick(this.shards());
      // A Store that has lost even its first commit is a wiped one, which calls for a rebuild.
      const floor =
        shard.history.findIndex(([, writes]) => writes.some((write) => write[1] === 'position')) +
        1;
      if (floor > 0) shard.rollBack(Math.max(floor, shard.history.length - 1 - below(8)));
      this.count('rollback');
    }
  }

  /** Calls that a replica sends to one shard at once share a connection, and so arrive in order with nothing in between. */
  async deliver() {
    const call = this.dice.pick(this.calls.filter((held) => !(held.delay-- > 0)));
    if (!call) return;
    const { self, shard, sentAt } = call;
    const together = this.calls.filter(
      (held) =>
        held === call ||
        (shard && held.shard === shard && held.self === self && held.sentAt === sentAt),
    );
    this.calls = this.calls.filter((held) => !together.includes(held));
    for (const held of together) await this.answer(held);
  }

  async answer(call) {
    const { chance, pick, below } = this.dice;
    const fate =
      this.stormy && chance(0.04) ? pick(['refusal', 'lost reply', 'resend']) : undefined;
    if (fate) this.count(`${fate} of ${call.name}`);
    if (fate === 'resend' && ['commit', 'append'].includes(call.name)) await call.run();
    if (fate === 'refusal' && call.name === 'append')
      await call.run([call.args[0], call.args[1].slice(0, below(call.args[1].length))]);
    const result = fate === 'refusal' ? undefined : await call.run();
    if (fate === 'refusal' || fate === 'lost reply') call.reject(new Error(fate));
    else call.resolve(result);
  }

  async step() {
    if (++this.steps > 50_000) throw new Error('the replicas never caught up');
    this.assign();
    await settled();
    await this.deliver();
    await settled();
    if (this.failure) throw this.failure;
  }

  /** Faults end with the traffic. From then on the replicas have to catch up by themselves. */
  async play() {
    while (this.sessions.some(({ length }) => length > 0)) {
      if (this.dice.chance(0.1)) await this.traffic();
      this.disturb();
      await this.step();
    }
    this.stormy = false;
    this.log.clockMs += this.dice.pick([1, 1, 25, 60]) * minuteMs;
    const busy = ({ zombie, idleRounds }) => zombie || idleRounds < 2 * limits.idlesPerCheck;
    // Twice, since the last call of a dead replica may fence off one that had caught up.
    for (let round = 0; round < 2; round++) {
      for (const term of this.terms) term.idleRounds = 0;
      while (
        this.terms.length < partitions.length ||
        this.terms.some(busy) ||
        this.calls.some(({ delay }) => delay > 0)
      ) {
        await this.step();
      }
    }
  }
}

const outcomeOf = async (world) => ({
  ...(await stateOf(world)),
  published: await publishedOn(world),
  // A rollback can bring back an outbox that was sent. The next claim sends it again.
  keys: partitions.map((partition) =>
    [...world.store.shard(shardName('projector', partition)).data.keys()]
      .filter((key) => key !== 'outbox')
      .sort(),
  ),
  partitions: await Promise.all(
    partitions.map((partition) =>
      world.store.shard(shardName('projector', partition)).maps(['partition', 'position']),
    ),
  ),
});

/** Plays a seed, and gives its outcome beside that of an undisturbed fold of the same log. */
export async function simulate(seed, { fenced = true } = {}) {
  const [usual, { idlesPerCheck }] = [{ ...projectorLimits }, limits];
  const run = new Run(seed, fenced);
  // Small limits bring eviction, and timers that take several commits, within reach of four sessions.
  const cachedSessionBytes = run.dice.pick([0, usual.cachedSessionBytes]);
  Object.assign(limits, { idlesPerCheck: 2 });
  Object.assign(projectorLimits, {
    cachedSessionBytes,
    wakeSessions: run.dice.pick([1, usual.wakeSessions]),
  });
  await run.play().finally(() => {
    Object.assign(projectorLimits, usual);
    Object.assign(limits, { idlesPerCheck });
  });

  calm.world = { log: new MemoryLog(partitions.length), store: new MemoryStore() };
  calm.world.log.records.events = run.log.records.events;
  await foldAll(calm.owner, calm.world.log);
  const [disturbed, undisturbed] = [await outcomeOf(run), await outcomeOf(calm.world)];
  return {
    disturbed,
    undisturbed,
    agree: isDeepStrictEqual(disturbed, undisturbed),
    faults: run.faults,
  };
}
