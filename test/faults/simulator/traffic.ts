import fc from 'fast-check';
import { parseEvent } from '../../../lib/events/events.ts';
import { readExport } from '../../../lib/formats/otlp/export.ts';
import { MemoryShards } from '../../../lib/state/memories/reader.ts';
import { memoryKeys } from '../../../lib/state/memories/rows.ts';
import { StagedTraces } from '../../../lib/state/traces/staged.ts';
import { Codec } from '../../../lib/state/wire/codec.ts';
import { parcelsOf } from '../../../services/traces/record.ts';
import { anySession } from '../../core/events.ts';
import { keptTurn, request } from '../../traces/spans.ts';
import { minuteMs, partitions, sender } from './replicas.ts';

export const tenants = ['acme', 'globex'];
/** The name on the token that sends spans. */
export const exporter = 'span-exporter';

const { runtime } = sender;
const { publisher } = runtime;
const memoryCodec = new Codec(runtime.registry, 'memory');
await memoryCodec.register();

/** All that agents, exporters and people send in one run. */
export class Traffic {
  sent = 0;

  constructor(seed, dice, log) {
    Object.assign(this, { dice, log });
    [this.sessions] = fc.sample(fc.tuple(...['a', 'b', 'c', 'd'].map(anySession)), {
      seed,
      numRuns: 1,
    });
    // A trace's root comes last, in an export of its own.
    this.traces = ['x', 'y', 'z'].map((session, n) => {
      const { root, ...steps } = keptTurn(session);
      const exports = [...Object.values(steps), root].map((span) => request(session, [span]));
      return { tenant: tenants[n % 2], session, exports };
    });
  }

  get isOver() {
    return (
      this.sessions.every(({ length }) => length === 0) &&
      this.traces.every(({ exports }) => exports.length === 0)
    );
  }

  get at() {
    return new Date(this.log.clockMs).toISOString();
  }

  async next() {
    const { chance, pick, below } = this.dice;
    this.log.clockMs += chance(0.1) ? pick([11, 21, 31, 50]) * minuteMs : below(3000);
    await this.events();
    if (chance(0.4)) await this.spans();
    if (chance(0.5)) await this.aboutMemory();
    if (chance(0.08)) {
      const topic = pick(['events', 'events', 'memory', 'signals', 'traces']);
      await runtime.log.append(topic, [{ key: this.at, value: Buffer.from('poison') }]);
    }
    if (chance(0.06)) await this.rules();
  }

  async events() {
    const { chance, pick, below } = this.dice;
    const events = pick(this.sessions.filter(({ length }) => length > 0))?.splice(0, 1 + below(10));
    if (!events) return;
    const { session } = events[0];
    const tenant = tenants[session < 'c' ? 0 : 1];
    await publisher.publish(tenant, chance(0.1) ? [...events, ...events] : events);
    if (chance(0.02))
      await publisher.command(tenant, { type: 'session.deleted', at: this.at, session });
  }

  async spans() {
    const trace = this.dice.pick(this.traces.filter(({ exports }) => exports.length > 0));
    if (!trace) return;
    const { tenant, session, exports } = trace;
    const { spans } = readExport('traces', exports.shift());
    const from = { tenant, source: 'hook', by: exporter };
    await runtime.log.append('traces', parcelsOf(from, spans, await runtime.keys.own()));
    if (exports.length === 1 && this.dice.chance(0.2))
      await new StagedTraces(runtime).delete({ tenant, session, at: this.at });
  }

  /** A memory is verified and saved, or one that is stored is decided on by a person, or recalled and refuted. */
  async aboutMemory() {
    const { chance, pick } = this.dice;
    const [tenant, name] = [pick(tenants), `n${++this.sent}`];
    const tell = (...bodies) => {
      const common = { session: name, agent: 'coder', source: 'observer' };
      const events = bodies.map((body, n) => parseEvent({ id: `e${n}`, ...common, ...body }));
      return publisher.publish(tenant, events, 'probe');
    };
    const evidence = { type: 'evidence.recorded', content: `measured for ${name}` };
    const { shard } = await new MemoryShards(runtime).of(tenant);
    const [rows] = await shard.maps([memoryKeys.rows('memory', tenant)]);
    if (rows.size === 0 || chance(0.3)) {
      const statement = pick(['The disk is full', 'The queue is empty']);
      return tell(
        evidence,
        { type: 'hypothesis.declared', hypothesis: 'h', statement },
        { type: 'hypothesis.verified', hypothesis: 'h', statement, evidence: 'e0' },
        { type: 'memory.requested', memory: 'm', text: statement, source: 'agent' },
      );
    }
    const { id, version, text } = JSON.parse(pick([...rows.values()]));
    if (chance(0.5)) {
      const refutation = { type: 'hypothesis.contradicted', hypothesis: `recall:${id}` };
      const recall = { type: 'memory.recalled', memory: id, text };
      return chance(0.5) ? tell(recall) : tell(evidence, recall, { ...refutation, evidence: 'e0' });
    }
    const decision = pick(['approve', 'approve', 'reject', 'restore', 'delete']);
    const decided = { type: 'memory.decided', tenant, id, version, decision };
    const value = memoryCodec.encode({ ...decided, by: 'reviewer', request: name });
    await runtime.log.append('memory', [{ key: tenant, value }]);
  }

  rules() {
    const { pick, below } = this.dice;
    const thresholds = {
      exposure: 1 + below(5),
      unansweredMinutes: pick([1, 30]),
      overdueMinutes: pick([5, 20]),
    };
    const signals = { 'debt.persistence': { mode: pick(['off', 'notify']) } };
    const rules = JSON.stringify({ default: { thresholds, signals } });
    return publisher.command('', { type: 'rules.applied', at: this.at, rules }, partitions);
  }
}
