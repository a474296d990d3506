import { expect, test, vi } from 'vitest';
import { consumers, positionsOf } from '../../services/recovery/consumers.ts';
import { kafkaEnv, serve, until } from '../servers/index.ts';
import {
  caughtUp,
  eventsIn,
  expectGauges,
  expectUndisturbed,
  metric,
  open,
  roundsOf,
} from './fleet.ts';

vi.setConfig({ testTimeout: 480_000 });

const sharing = (...replicas) =>
  until(async () =>
    (await Promise.all(replicas.map((replica) => metric('sessions', replica)))).every(
      (sessions) => sessions > 0,
    ),
  );

test('a projector killed with SIGKILL in mid-stream loses nothing and counts nothing twice', async () => {
  const env = kafkaEnv();
  const runtime = await open(env);
  const [first, ...backlog] = roundsOf(400, 10);
  await runtime.publisher.publish('acme', first);
  const [victim, survivor] = await Promise.all([
    serve(['projector'], env),
    serve(['projector'], env),
  ]);
  await sharing(victim, survivor);
  await caughtUp(runtime);

  // Frozen while the backlog is written, so that it is killed with most of it still to fold.
  const before = await metric('events_total', victim);
  victim.signal('SIGSTOP');
  await runtime.publisher.publish('acme', backlog.flat());
  victim.signal('SIGCONT');
  await until(
    async () =>
      (await metric('events_total', victim)) > before || !(await metric('sessions', victim)),
  );
  await victim.kill();
  expect(
    (await positionsOf(runtime, consumers.projector)).some(({ committed, end }) => committed < end),
  ).toBe(true);

  await victim.start();
  const state = await expectUndisturbed(runtime);
  expect(eventsIn(state)).toBe(first.length + backlog.flat().length);
  await expectGauges(state, victim, survivor);
});

test('replicas that join, freeze, wake and leave change no result', async () => {
  const env = kafkaEnv();
  const runtime = await open(env);
  const rounds = roundsOf(40, 7);
  const total = rounds.flat().length;
  const send = () => runtime.publisher.publish('acme', rounds.shift());
  const one = await serve(['projector'], env);
  await send();
  const [two] = await Promise.all([serve(['projector'], env), send()]);
  await sharing(one, two);

  await send();
  one.signal('SIGSTOP');
  await send();
  await caughtUp(runtime);
  one.signal('SIGCONT');
  await send();
  await sharing(one, two);
  await expectGauges(await expectUndisturbed(runtime), one, two);

  const [code] = await Promise.all([two.stop(), send()]);
  expect(code).toBe(0);
  await send();
  const state = await expectUndisturbed(runtime);
  expect(eventsIn(state)).toBe(total);
  await expectGauges(state, one);
});
