import { expect, test, vi } from 'vitest';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import { Layout } from '../../lib/state/directory/layout.ts';
import { moveSessions } from '../../services/recovery/sessions/move.ts';
import { debtwatch, kafkaEnv, serve, until } from '../servers/index.ts';
import {
  adminOf,
  caughtUp,
  eventsIn,
  expectGauges,
  expectSame,
  expectUndisturbed,
  open,
  recordsOn,
  roundsOf,
  undisturbed,
} from './fleet.ts';
import { expectNobodyPagedTwice, installation } from './installation.ts';
import { publishedOn, stateOf } from './outcome.ts';

vi.setConfig({ testTimeout: 480_000 });

/** Gives the topics this many partitions, and a runtime that knows. */
async function grow(env, count, ...topics) {
  const topicPartitions = topics.map((topic) => ({
    topic: env.DEBTWATCH_TOPIC_PREFIX + topic,
    count,
  }));
  await (await adminOf(env)).createPartitions({ topicPartitions });
  const runtime = await open(env);
  for (const topic of topics)
    await until(async () => (await runtime.log.bounds(topic)).length === count);
  return runtime;
}

/** The fold of the same records, had they all been on one partition. */
async function unpartitioned(runtime) {
  const all = (await recordsOn(runtime, 'events')).flat().sort((a, b) => a.timeMs - b.timeMs);
  return undisturbed(runtime, [all.map((record, offset) => ({ ...record, offset }))]);
}

test('added partitions stop the services, and a repartition loses no session, record, memory or page; nor does a later rebuild', async () => {
  const site = await installation(kafkaEnv({ DEBTWATCH_PARTITIONS: '2' }));
  const { env, server, acme, pages, command, settle, stop, wipe, applyRules } = site;
  const rounds = roundsOf(20, 5);
  await site.runtime.publisher.publish('acme', rounds[0]);
  await acme.learn('learner', 'The cache listens on port 6380');
  await stop();
  // Signals and memory notices that their services have yet to read, and then events that nobody has folded.
  const projector = await serve(['projector'], env);
  await site.runtime.publisher.publish('acme', rounds[1]);
  await caughtUp(site.runtime);
  await projector.stop();
  await site.runtime.publisher.publish('acme', rounds[2]);
  await applyRules(2);
  const runtime = await grow(env, 5, 'events', 'signals', 'memory');
  await runtime.publisher.publish('acme', rounds[3]);
  expect(await debtwatch(['serve', '--port', '0'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('debtwatch repartition'),
  });

  expect(await command('repartition')).toMatch(
    /signals: .* [1-9]\d* unread[\s\S]*events: from 2 to 5 partitions, [1-9]\d* sessions moved/,
  );
  await server.start();
  await runtime.publisher.publish('acme', rounds[4]);
  await settle();
  await expectGauges(await expectUndisturbed(runtime, unpartitioned), server);
  expect(await acme.search({ q: 'port' })).toEqual(['The cache listens on port 6380']);
  await stop();
  const [state, published] = [await stateOf(runtime), await publishedOn(runtime)];
  expect(published['dead-letters']).toEqual([]);

  await wipe();
  await command('rebuild');
  expectSame(await stateOf(runtime), state);
  await server.start();
  await settle();
  // Avro holds the mode as text. A shadow signal reaches nobody.
  const meant = published.signals.filter((bytes) => !bytes.includes('shadow'));
  expect(meant.length).toBeGreaterThan(50);
  expect(pages().length).toBeGreaterThanOrEqual(meant.length);
  expectNobodyPagedTwice(pages());
});

test('a running projector stops at added partitions with no dead letter, and an interrupted repartition goes on', async () => {
  const env = kafkaEnv({ DEBTWATCH_PARTITIONS: '2' });
  const before = await open(env);
  const rounds = roundsOf(120, 4);
  const projector = await serve(['projector'], env);
  await before.publisher.publish('acme', rounds[0]);
  await caughtUp(before);
  const runtime = await grow(env, 3, 'events');
  for (const round of rounds.slice(1)) await runtime.publisher.publish('acme', round);
  expect(await projector.exited).toBe(1);
  expect(projector.output).toContain('debtwatch repartition');

  await new Layout(runtime).setUnfinished({ command: 'repartition', plan: {} });
  const [go, halt] = [() => {}, () => expect.fail('cut short')];
  for (const progress of [
    { moved: halt, folded: go },
    { moved: go, folded: halt },
  ])
    await expect(moveSessions(runtime, 2, progress)).rejects.toThrow('cut short');
  expect(await debtwatch(['rebuild'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has not finished'),
  });
  expect(await debtwatch(['repartition'], env)).toMatchObject({ code: 0 });
  const state = await stateOf(runtime);
  expectSame(state, await stateOf(await unpartitioned(runtime)));
  expect(eventsIn(state)).toBe(rounds.flat().length);
  expect((await publishedOn(runtime))['dead-letters']).toEqual([]);
});

test('an answer that lies on a new partition keeps a timer on the old one from firing', async () => {
  const {
    env,
    runtime: before,
    stop,
    command,
  } = await installation(kafkaEnv({ DEBTWATCH_PARTITIONS: '1' }));
  await stop();
  const [moving, staying] = [1, 0].map((home) =>
    ['a', 'b', 'c', 'd', 'e', 'f'].find((id) => partitionOf(`acme/${id}`, 2) === home),
  );
  const said = (session, type) => [
    { id: type, session, agent: 'coder', source: 'hook', type, text: 'Hello.' },
  ];
  const runtime = await grow(env, 2, 'events');
  const rules = JSON.stringify({ default: { thresholds: { unansweredMinutes: 0.05 } } });
  await runtime.publisher.command(
    '',
    { type: 'rules.applied', at: new Date().toISOString(), rules },
    [0, 1],
  );
  const [question, answer] = await runtime.publisher.records('acme', [
    ...said(moving, 'user.message'),
    ...said(moving, 'agent.message'),
  ]);
  await runtime.publisher.publish('acme', said(staying, 'user.message'));
  await before.log.append('events', [{ ...question, partition: 0 }]);
  await runtime.log.append('events', [answer]);
  const lateMs = Date.now() + 3500;
  await until(() => Date.now() > lateMs);
  await runtime.publisher.command('', { type: 'clock.ticked' }, [0]);
  await command('repartition');
  const { signals } = await publishedOn(runtime, ['signals']);
  expect(signals.map((signal) => signal.split(' ')[0])).toEqual([`acme/${staying}`]);
});

test('a Store that is lost before its repartition is rebuilt from the records of both layouts', async () => {
  const {
    env,
    runtime: before,
    command,
    stop,
    wipe,
  } = await installation(kafkaEnv({ DEBTWATCH_PARTITIONS: '2' }));
  const [first, second] = roundsOf(10, 2);
  await before.publisher.publish('acme', first);
  await stop();
  const runtime = await grow(env, 3, 'events');
  await runtime.publisher.publish('acme', second);
  await wipe();
  await command('rebuild');
  const calm = await unpartitioned(runtime);
  expectSame(await stateOf(runtime), await stateOf(calm));
  expect(await publishedOn(runtime, ['signals'])).toEqual(await publishedOn(calm, ['signals']));
});
