import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { runtimeOf } from '../../lib/state/runtime.ts';
import { projectorOf } from '../../services/projector/projector.ts';
import { positionsOf } from '../../services/recovery/consumers.ts';
import { anySession } from '../core/events.ts';
import { api, kafkaClient, openRuntime, serve, until } from '../servers/index.ts';
import { MemoryLog } from './memory-log.ts';
import { MemoryStore } from './memory-store.ts';
import { foldAll, publishedOn, stateOf } from './outcome.ts';

/** A runtime that is closed when the test ends. */
export async function open(env) {
  const runtime = await openRuntime(env);
  onTestFinished(() => runtime.close());
  return runtime;
}

export async function adminOf(env) {
  const admin = kafkaClient(env.DEBTWATCH_KAFKA_BROKERS).admin();
  await admin.connect();
  onTestFinished(() => admin.disconnect());
  return admin;
}

/** The events of so many seeded sessions, in rounds that each hold a few of every session. */
export function roundsOf(count, rounds, name = 's') {
  const sessions = fc.sample(
    fc.tuple(...Array.from({ length: count }, (_, n) => anySession(`${name}${n}`))),
    {
      seed: 1,
      numRuns: 1,
    },
  )[0];
  const cut = ({ length }, round) => Math.floor((round * length) / rounds);
  return Array.from({ length: rounds }, (_, round) =>
    sessions.flatMap((events) => events.slice(cut(events, round), cut(events, round + 1))),
  );
}

/** Waits until a service has folded and published all that its topic holds, and its group knows. */
export const caughtUp = (runtime, service = 'projector', topic = 'events') =>
  until(async () =>
    (await positionsOf(runtime, { service, topic })).every(
      ({ stored, committed, end }) => stored === end && committed === end,
    ),
  );

export async function recordsOn({ log }, topic) {
  const partitions = (await log.bounds(topic)).map(() => []);
  for await (const { partition, records } of log.read(topic))
    partitions[partition].push(...records);
  return partitions;
}

/** One projector's fold, in memory, of these records, by default those of the event topic. */
export async function undisturbed(runtime, events = undefined) {
  const records = events ?? (await recordsOn(runtime, 'events'));
  const log = new MemoryLog(records.length);
  log.records.events = records;
  const calm = { ...runtimeOf({ ...runtime, log, store: new MemoryStore() }), keys: runtime.keys };
  await foldAll(await projectorOf(calm), log);
  return calm;
}

/** Session by session first, which gives a difference short enough to read. */
export function expectSame(state, wanted) {
  for (const key in wanted.sessions) expect(state.sessions[key], key).toEqual(wanted.sessions[key]);
  expect(state).toEqual(wanted);
}

/** Once the projectors have caught up, the Store and the signals are those of an undisturbed fold. Gives the state. */
export async function expectUndisturbed(runtime, fold = undisturbed) {
  const ends = async () => JSON.stringify(await runtime.log.bounds('events'));
  for (;;) {
    const before = await ends();
    await caughtUp(runtime);
    const [calm, state, published] = await Promise.all([
      fold(runtime),
      stateOf(runtime),
      publishedOn(runtime, ['signals']),
    ]);
    // A timer that came due meanwhile has put a tick on the log.
    if ((await ends()) !== before) continue;
    expectSame(state, await stateOf(calm));
    expect(published).toEqual(await publishedOn(calm, ['signals']));
    return state;
  }
}

export const eventsIn = ({ sessions }) =>
  Object.values(sessions).reduce((sum, { timeline }) => sum + timeline.length, 0);

/** A metric, summed over all its series on these replicas. */
export async function metric(name, ...replicas) {
  const texts = await Promise.all(
    replicas.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()),
  );
  const samples = texts
    .join('\n')
    .matchAll(new RegExp(`^debtwatch_${name}(?:\\{.*\\})? (.*)$`, 'gm'));
  return [...samples].reduce((sum, [, value]) => sum + Number(value), 0);
}

/** The gauges, summed over the replicas, come to be those of the state. */
export async function expectGauges({ gauges }, ...replicas) {
  for (const name of ['sessions', 'doubt', 'debt_exposure', 'debt_persistence', 'incidents_open']) {
    const wanted = Object.entries(gauges).reduce(
      (sum, [series, value]) => sum + (series.split(' ')[1] === name ? value : 0),
      0,
    );
    expect(wanted, name).toBeGreaterThan(0);
    await expect
      .poll(() => metric(name, ...replicas), { timeout: 60_000, message: name })
      .toBe(wanted);
  }
}

/** A gateway and a projector, and a sender that retries as the SDK does. */
export async function pipeline(env, count = 4) {
  // A broker's first TLS handshakes can be slow.
  const runtime = await until(() => open(env));
  const hook = await runtime.tokens.create({ tenant: 'acme', role: 'hook', name: 'hook' });
  const [gateway, projector] = await Promise.all([
    serve(['gateway'], env),
    serve(['projector'], env),
  ]);
  const rounds = roundsOf(30, count);
  const total = rounds.flat().length;
  const offer = async () => (await api(gateway.url, hook).post('/v1/events', rounds[0])).status;
  const send = () => until(async () => (await offer()) === 202).then(() => rounds.shift());
  async function finish() {
    while (rounds.length > 0) await send();
    const state = await expectUndisturbed(runtime);
    expect(eventsIn(state)).toBe(total);
    await expectGauges(state, projector);
    return state;
  }
  return { runtime, gateway, projector, offer, send, finish, left: () => rounds.length };
}
