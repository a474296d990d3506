import { shardName } from '../../../lib/platform/commit/owner.ts';
import { limits } from '../../../lib/platform/limits.ts';
import { MemoryLog } from '../memory-log.ts';
import { MemoryStore } from '../memory-store.ts';
import { dice } from './dice.ts';
import { minuteMs, partitions, replicas, sender, services } from './replicas.ts';
import { foundAgainstAudit } from './searches.ts';
import { Traffic } from './traffic.ts';

const settled = () => new Promise(setImmediate);

/** Every partition of every service. */
export const places = Object.keys(services).flatMap((service) =>
  partitions.map((partition) => ({ service, partition, name: shardName(service, partition) })),
);

/** One seeded run: a fleet's traffic, replicas that fold it, and a scheduler that decides the order and the fate of every call. */
export class Run {
  log = new MemoryLog(partitions.length);
  /** The part of the log that came from outside the workers. */
  sent = new MemoryLog(partitions.length);
  store = new MemoryStore();
  /** Calls that were made and have not reached their server. */
  calls = [];
  /** A replica's loop over one partition. A zombie is one that no longer has its partition, and does not know. */
  terms = [];
  faults = {};
  /** Memories that could be found at some moment when they did not stand admitted. */
  foundUnadmitted = new Set();
  stormy = true;
  steps = 0;

  constructor(seed, fenced) {
    this.dice = dice(seed);
    this.traffic = new Traffic(seed, this.dice, this.log);
    for (const { name } of places) this.store.shard(name).fenced = fenced;
    const append = (...args) => this.sent.append(...args).then(() => this.log.append(...args));
    sender.world = { log: { append }, store: this.store };
    for (const self of replicas) {
      self.world = this;
      this.crash(self);
    }
  }

  count(service, fault) {
    this.faults[`${service}: ${fault}`] = (this.faults[`${service}: ${fault}`] ?? 0) + 1;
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
    const { self, records } = term;
    const { service, partition } = term.place;
    while (!term.zombie || this.dice.chance(0.7)) {
      try {
        term.offset ??= await self.owner.claim(partition);
        const size = this.dice.pick([1, 2, 5, 30]);
        // A fetch at the log's end waits, which leaves most turns to the replicas that have work.
        const delay = this.stormy && term.offset === records.length ? 20 : 0;
        const fetch = async () => records.slice(term.offset, term.offset + size);
        const batch = await self.call('fetch', fetch, { delay });
        if (batch.length > 0) await self.owner.handle(partition, batch, records.length);
        term.offset += batch.length;
        if (!term.zombie && batch.length > 0)
          this.log.offsets[services[service].topic][partition] = term.offset;
        if (batch.length === 0 || this.dice.chance(0.3)) await self.owner.idle(partition);
        term.idleRounds = batch.length > 0 ? 0 : term.idleRounds + 1;
      } catch (error) {
        if (error.constructor !== Error) this.failure ??= error;
        Object.assign(term, { offset: undefined, idleRounds: 0 });
      }
    }
    self.owner.release(partition);
    this.terms = this.terms.filter((other) => other !== term);
  }

  assign() {
    for (const place of places) {
      const terms = this.terms.filter((term) => term.place === place);
      if (terms.some(({ zombie }) => !zombie)) continue;
      const isFree = (replica) =>
        replica.service === place.service && !terms.some(({ self }) => self === replica);
      const self = this.dice.pick(replicas.filter(isFree));
      if (!self) continue;
      const records = this.log.records[services[place.service].topic][place.partition];
      const term = { self, place, records, zombie: false, idleRounds: 0 };
      this.terms.push(term);
      void this.consume(term);
    }
  }

  disturb() {
    const { chance, pick, below } = this.dice;
    const call = pick(this.calls);
    if (call && chance(0.02)) {
      this.count(call.self.service, `crash at ${call.name}`);
      this.crash(call.self);
    }
    if (this.terms.length > 0 && chance(0.025)) {
      const term = Object.assign(pick(this.terms), { zombie: true });
      this.count(term.place.service, 'zombie');
      // Often it is frozen as well, and wakes long after its successor has begun.
      for (const held of this.calls) if (held.self === term.self) held.delay = pick([0, 40, 300]);
    }
    if (chance(0.01)) {
      const { service, name } = pick(places);
      const shard = this.store.shard(name);
      // A Store that has lost even its first commit is a wiped one, which calls for a rebuild.
      const floor =
        shard.history.findIndex(([, writes]) => writes.some((write) => write[1] === 'position')) +
        1;
      if (floor > 0) shard.rollBack(Math.max(floor, shard.history.length - 1 - below(8)));
      this.count(service, 'rollback');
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
    const { self, name, args } = call;
    const fate =
      this.stormy && chance(0.03) ? pick(['refusal', 'lost reply', 'resend']) : undefined;
    if (fate) this.count(self.service, `${fate} of ${name}`);
    if (fate === 'resend' && ['commit', 'append'].includes(name)) await call.run();
    if (fate === 'refusal' && name === 'append')
      await call.run([args[0], args[1].slice(0, below(args[1].length))]);
    const result = fate === 'refusal' ? undefined : await call.run();
    if (self.service === 'memory' && name === 'commit' && args[2].length > 1)
      for (const id of await foundAgainstAudit(this.store)) this.foundUnadmitted.add(id);
    if (fate === 'refusal' || fate === 'lost reply') call.reject(new Error(fate));
    else call.resolve(result);
  }

  async step() {
    if (++this.steps > 200_000) throw new Error('the replicas never caught up');
    this.assign();
    await this.deliver();
    await settled();
    if (this.failure) throw this.failure;
  }

  get isBusy() {
    const hasWork = ({ zombie, idleRounds, offset, records }) =>
      zombie || idleRounds < 2 * limits.idlesPerCheck || offset !== records.length;
    return (
      this.terms.length < places.length ||
      this.terms.some(hasWork) ||
      this.calls.some(({ delay }) => delay > 0)
    );
  }

  /** Faults end with the traffic. From then on the replicas have to catch up by themselves. */
  async play() {
    while (!this.traffic.isOver) {
      if (this.dice.chance(0.02)) await this.traffic.next();
      this.disturb();
      await this.step();
    }
    this.stormy = false;
    // Traces are published in the first round and let go in the second. The last call of a dead
    // replica may fence off one that had caught up, which is what the third is for.
    for (const minutes of [this.dice.pick([1, 1, 25, 60]), 6, 0]) {
      this.log.clockMs += minutes * minuteMs;
      for (const term of this.terms) term.idleRounds = 0;
      while (this.isBusy) await this.step();
    }
  }
}
