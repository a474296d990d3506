import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Layout } from '../../lib/state/directory/layout.ts';
import { restoreSessions } from '../../services/recovery/sessions/restore.ts';
import {
  canStartServers,
  debtwatch,
  kafkaEnv,
  startRedis,
  tempDir,
  until,
} from '../servers/index.ts';
import { adminOf, expectSame, expectUndisturbed, roundsOf } from './fleet.ts';
import { expectNobodyPagedTwice, installation, leaning } from './installation.ts';
import { stateOf } from './outcome.ts';

vi.setConfig({ testTimeout: 480_000 });

const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
const projector = ['serve', 'projector', '--port', '0'];

async function truncate({ env, runtime }, topic) {
  const partitions = (await runtime.log.bounds(topic)).map(({ end }, partition) => ({
    partition,
    offset: `${end}`,
  }));
  const [admin, name] = [await adminOf(env), env.DEBTWATCH_TOPIC_PREFIX + topic];
  await admin.fetchTopicOffsets(name);
  await admin.deleteTopicRecords({ topic: name, partitions });
}

test('after a wipe, a rebuild restores every session and pages nobody twice, also when it was interrupted', async () => {
  const { env, runtime, server, acme, pages, command, settle, stop, wipe, applyRules } =
    await installation(kafkaEnv());
  const [first, second, unfolded] = roundsOf(20, 3);
  await runtime.publisher.publish('acme', first);
  await applyRules(2);
  await runtime.publisher.publish('acme', second);
  await acme.hook.send('gone', ...leaning(2));
  await acme.human.report('gone');
  await acme.human.call('DELETE', '/v1/sessions/gone');
  expect(await debtwatch(['rebuild', '--force'], env)).toMatchObject(
    refusal('these services are running'),
  );
  await stop();
  expect(await debtwatch(['rebuild'], env)).toMatchObject(refusal('nothing to rebuild'));
  const [state, signals, told] = [
    await stateOf(runtime),
    await runtime.log.bounds('signals'),
    pages().length,
  ];
  await runtime.publisher.publish('acme', unfolded);

  await wipe();
  expect(await debtwatch(projector, env)).toMatchObject(refusal('debtwatch rebuild'));
  await new Layout(runtime).setUnfinished({
    command: 'rebuild',
    plan: { afresh: [0, 1, 2, 3], memory: true, alerter: true },
  });
  await expect(
    restoreSessions(runtime, [0, 1, 2, 3], () => expect.fail('cut short')),
  ).rejects.toThrow('cut short');
  expect(await debtwatch(projector, env)).toMatchObject(refusal('has not finished'));
  expect(await command('rebuild')).toContain('Sessions: 20,');
  expectSame(await stateOf(runtime), state);
  expect(await runtime.log.bounds('signals')).toEqual(signals);

  await server.start();
  await settle();
  await expectUndisturbed(runtime);
  expect((await acme.human.get('/v1/sessions/gone')).status).toBe(404);
  expect(pages().length).toBeGreaterThan(told);
  expectNobodyPagedTwice(pages());
});

test('with the topics truncated too, memories, tokens, keys and rules come back, and what was deleted stays deleted', async () => {
  const site = await installation(kafkaEnv());
  const { runtime, server, acme, command, stop, wipe, applyRules } = site;
  await applyRules(9);
  await applyRules(2);
  const key = (await command('key', 'create', '--tenant', 'acme', '--role', 'observer')).split(
    ':',
  )[0];
  await acme.learn('kept', 'The cache listens on port 6380');
  const { id } = await acme.learn('dropped', 'The cache password is in the wiki');
  await acme.learn('erased', 'The cache is flushed nightly');
  await acme.human.call('DELETE', `/v1/memories/${id}`);
  await acme.human.call('DELETE', '/v1/sessions/erased');
  await runtime.tokens.revoke(
    (await runtime.tokens.list()).find(({ role }) => role === 'observer').id,
  );
  await stop();
  for (const topic of ['events', 'memory']) await truncate(site, topic);
  await wipe();
  // It was appended under those rules, and is folded before the rebuild's own copy of them.
  await runtime.publisher.publish(
    'acme',
    leaning(2).map((event, n) => ({
      ...event,
      id: `${n}`,
      session: 'late',
      agent: 'coder',
      source: 'hook',
    })),
  );

  expect(await command('rebuild')).toMatch(
    /Sessions from before that are gone[\s\S]*Memories: 1\./,
  );
  await server.start();
  expect(await acme.search({ q: 'cache' })).toEqual(['The cache listens on port 6380']);
  expect((await acme.observer.post('/v1/events', [])).status).toBe(401);
  expect([...(await runtime.keys.all([key])).keys()]).toContain(key);
  expect((await acme.human.report('late')).signals).toMatchObject([{ kind: 'debt.exposure' }]);
});

test('when unread records have expired, a rebuild keeps the sessions and takes up the rules that were among them', async () => {
  const site = await installation(kafkaEnv());
  const { env, server, acme, command, stop, applyRules } = site;
  await acme.hook.send('old', ...leaning(1));
  await stop();
  await applyRules(2);
  await truncate(site, 'events');
  expect(await debtwatch(projector, env)).toMatchObject(refusal('debtwatch rebuild'));
  expect(await command('rebuild')).toContain('Its sessions are kept');
  await server.start();
  await acme.hook.send('old', ...leaning(1));
  expect((await acme.human.report('old', ({ events }) => events === 2)).signals).toMatchObject([
    { kind: 'debt.exposure' },
  ]);
});

test.skipIf(!(await canStartServers()))(
  'a backup of Redis is brought up to date, with no old page and no revoked token',
  async () => {
    const redis = await startRedis({ forgetful: true });
    const { runtime, server, acme, pages, command, settle, stop } = await installation(
      kafkaEnv(redis.env),
    );
    const [first, second] = roundsOf(10, 2);
    await runtime.publisher.publish('acme', first);
    await settle();
    const backup = join(tempDir(), 'backup.rdb');
    await redis.cli('config', 'set', 'repl-diskless-sync-delay', '0');
    await redis.cli('--rdb', backup);
    await runtime.publisher.publish('acme', second);
    await acme.learn('later', 'The cache listens on port 6380');
    await runtime.tokens.revoke(
      (await runtime.tokens.list()).find(({ role }) => role === 'hook').id,
    );
    await stop();
    const state = await stateOf(runtime);

    const folder = (await redis.cli('config', 'get', 'dir')).split('\n')[1];
    await redis.stop();
    copyFileSync(backup, join(folder, 'dump.rdb'));
    await redis.start();
    await command('rebuild');
    await until(() => runtime.store.ping().then(() => true));
    expectSame(await stateOf(runtime), state);
    await server.start();
    await settle();
    expectNobodyPagedTwice(pages());
    expect((await acme.hook.post('/v1/events', [])).status).toBe(401);
    expect(await acme.search({ q: 'cache' })).toHaveLength(1);
  },
);
