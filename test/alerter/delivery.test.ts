import { expect, test } from 'vitest';
import { keys } from '../../services/alerter/incidents.ts';
import { alerterShards } from '../../services/alerter/log.ts';
import { readAll } from '../platform/fixture.ts';
import { debtwatch, embeddedEnv, serve, until } from '../servers/index.ts';
import {
  fileOf,
  metric,
  receiver,
  resolved,
  routed,
  secret,
  signal,
  signalsOf,
} from './fixture.ts';

const hook = ({ url }) => ({ type: 'webhook', url: `${url}/s3cret`, secret });
const ids = ({ taken }) => taken.map(({ body }) => body.data.id);

test('repeats, late ordinals, shadow signals and backfills reach nobody, and a chat hears once of each opening', async () => {
  const [tickets, chat] = [await receiver(), await receiver()];
  const env = embeddedEnv(
    routed({ tickets: hook(tickets), chat: { type: 'slack', url: chat.url, gatherSeconds: 0 } }),
  );
  const { publish, platform } = await signalsOf(env);
  const alerter = await serve(['alerter'], env);
  const [opened, updated, closed] = [
    signal('s'),
    signal('s', { change: 'updated', ordinal: 2 }),
    resolved('s', { ordinal: 3 }),
  ];
  const reopened = signal('s', { ordinal: 4, summary: 'Quiet again.' });
  await publish([opened, opened, updated, closed]);
  await until(() => tickets.taken.length >= 3);
  await platform.log.append('signals', [{ key: 'acme/s', value: Buffer.from('not Avro') }]);
  const hidden = [
    signal('s', { kind: 'debt.exposure', mode: 'shadow' }),
    signal('s', { kind: 'promise.unkept', backfill: true }),
  ];
  await publish([opened, updated, ...hidden, reopened]);

  await until(
    () =>
      ids(tickets).includes(reopened.id) &&
      chat.taken.some(({ raw }) => raw.includes('Quiet again.')),
  );
  expect(ids(tickets)).toEqual([opened, updated, closed, reopened].map(({ id }) => id));
  expect(chat.taken).toHaveLength(2);
  expect(chat.taken[1].atMs - chat.taken[0].atMs).toBeGreaterThanOrEqual(1000);
  expect(await readAll(platform.log, 'dead-letters')).toHaveLength(1);
  await until(
    async () =>
      (await metric(alerter, 'alert_deliveries_total{sink="tickets",outcome="delivered"')) === 4,
  );
});

test('an incident that a deleted session raises anew is news, though its ordinals start again', async () => {
  const tickets = await receiver();
  const env = embeddedEnv(routed({ tickets: hook(tickets) }));
  const [first, second] = ['2026-05-04T08:00:00Z', '2026-05-04T09:00:00Z'].map((openedAt) => ({
    openedAt,
  }));
  const earlier = [signal('s', first), resolved('s', first)];
  const later = [signal('s', { ...second, id: 'again' }), resolved('s', { ...second, id: 'over' })];
  await (await signalsOf(env)).publish([...earlier, later[0], ...earlier, ...later]);
  await serve(['alerter'], env);
  await until(() => ids(tickets).includes('over'));
  expect(ids(tickets)).toEqual([...earlier, ...later].map(({ id }) => id));
});

test('a failing sink and a hanging one delay no other, lose nothing in a crash, and put no secret in the log', async () => {
  const [well, failing, hanging] = [
    await receiver(),
    await receiver(({ path }) => [500, path]),
    await receiver(() => new Promise(() => {})),
  ];
  const env = embeddedEnv(
    routed({ hanging: hook(hanging), failing: hook(failing), well: hook(well) }),
  );
  const signals = Array.from({ length: 20 }, (_, i) => [signal(`s${i}`), resolved(`s${i}`)]).flat();
  const alerter = await serve(['alerter'], env);
  await (await signalsOf(env)).publish(signals);

  await until(
    async () => well.taken.length === 40 && (await metric(alerter, 'alerts_waiting')) === 80,
  );
  await until(async () => (await metric(alerter, 'alert_sink_failing{sink="failing"')) === 1);
  await alerter.kill();
  failing.answer = hanging.answer = () => [200];
  await alerter.start();

  await until(() => failing.taken.length >= 40 && hanging.taken.length >= 40);
  for (const endpoint of [well, failing, hanging]) {
    expect(ids(endpoint).sort()).toEqual(signals.map(({ id }) => id).sort());
    for (const { incident } of signals)
      expect(ids(endpoint).indexOf(`${incident}-1`)).toBeLessThan(
        ids(endpoint).indexOf(`${incident}-2`),
      );
  }
  expect(alerter.output).toContain('HTTP 500');
  for (const hidden of ['s3cret', secret.slice(6)]) expect(alerter.output).not.toContain(hidden);
});

test('a sink is left alone for as long as it asks', async () => {
  const chat = await receiver(() =>
    chat.requests.length === 1 ? [429, '', { 'retry-after': '3' }] : [200],
  );
  const env = embeddedEnv(routed({ chat: { type: 'slack', url: chat.url, gatherSeconds: 0 } }));
  await (await signalsOf(env)).publish([signal('s')]);
  await serve(['alerter'], env);
  await until(() => chat.taken.length > 0);
  expect(chat.requests[1].atMs - chat.requests[0].atMs).toBeGreaterThanOrEqual(3000);
});

test('what is older than the retention leaves the queue and, once closed, the Store', async () => {
  const dead = await receiver(() => [503]);
  const env = embeddedEnv({
    ...routed({ dead: hook(dead) }),
    DEBTWATCH_RETENTION_MS: '1000',
    DEBTWATCH_PARTITIONS: '1',
  });
  const { publish, platform } = await signalsOf(env);
  const alerter = await serve(['alerter'], env);
  await publish([signal('closed'), resolved('closed'), signal('open')]);
  await until(
    async () =>
      (await metric(alerter, 'alert_deliveries_total{sink="dead",outcome="expired"')) === 3,
  );
  await publish([signal('next')]);
  const [shard] = await alerterShards(platform);
  const known = async () => [...(await shard.maps([keys.ordinals]))[0].keys()].sort();
  await until(async () => (await known()).includes(signal('next').incident));
  expect(await known()).toEqual([signal('next').incident, signal('open').incident]);
});

test('with no routes file it runs, and an Alertmanager that is added later hears of what is open', async () => {
  const env = embeddedEnv();
  const { publish, consumed } = await signalsOf(env);
  await publish([signal('open'), signal('closed'), resolved('closed')]);
  const unrouted = await serve(['alerter'], env);
  await until(consumed);
  expect(await unrouted.stop()).toBe(0);

  const pager = await receiver();
  await serve(['alerter'], {
    ...env,
    ...routed({ pager: { type: 'alertmanager', url: pager.url, resendSeconds: 1 } }),
  });
  await until(() => pager.taken.length >= 2);
  expect(
    new Set(pager.taken.flatMap(({ body }) => body.map(({ labels }) => labels.session))),
  ).toEqual(new Set(['open']));
});

test('a faulty routes file stops the alerter at its start', async () => {
  const { code, stderr } = await debtwatch(['serve', 'alerter', '--port', '0'], {
    DEBTWATCH_ROUTES_FILE: fileOf('version: 1\nsinks: {}'),
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining('routes: ')]);
});
