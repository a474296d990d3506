import { expect, test } from 'vitest';
import { alerterShards } from '../../services/alerter/log.ts';
import { restoreAlerter } from '../../services/alerter/restore.ts';
import {
  api,
  createToken,
  debtwatch,
  kafkaEnv,
  program,
  serve,
  startAlertmanager,
  until,
} from '../servers/index.ts';
import {
  fileOf,
  metric,
  publicUrl,
  receiver,
  resolved,
  routed,
  signal,
  signalsOf,
} from './fixture.ts';

const alertmanagerProgram = await program('prometheus-alertmanager');

test.skipIf(!alertmanagerProgram)(
  'a mute session pages through Alertmanager although its projector was killed, and then resolves; a notice pages too',
  async () => {
    const onCall = await receiver();
    const alertmanager = await startAlertmanager({
      route: {
        receiver: 'on-call',
        group_by: ['incident'],
        group_wait: '0s',
        group_interval: '1s',
      },
      receivers: [{ name: 'on-call', webhook_configs: [{ url: onCall.url }] }],
    });
    const env = kafkaEnv(routed({ pager: { type: 'alertmanager', url: alertmanager.url } }));
    const front = await serve(['gateway', 'alerter'], env);
    const projector = await serve(['projector'], env);
    const rules = fileOf({ default: { thresholds: { unansweredMinutes: 0.25 } } });
    expect(await debtwatch(['rules', 'apply', rules], env)).toMatchObject({ code: 0 });
    const [hook, agent, reader] = (
      await Promise.all(['hook', 'agent', 'reader'].map((role) => createToken(env, role)))
    ).map((token) => api(front.url, token));
    const notified = (kind, status) =>
      onCall.taken
        .flatMap(({ body }) => body.alerts)
        .find((alert) => alert.labels.kind === kind && alert.status === status);

    await hook.send('mute', { type: 'user.message', text: 'Please rotate the certificates.' });
    const before = await reader.report('mute');
    await projector.kill();
    expect(before.signals).toEqual([]);
    await serve(['projector'], env);

    const { labels, generatorURL } = await until(() => notified('silence.unanswered', 'firing'));
    expect(labels).toMatchObject({
      tenant: 'acme',
      agent: 'coder',
      session: 'mute',
      severity: 'critical',
    });
    expect(generatorURL).toBe(
      `${publicUrl}/console/sessions/mute?tenant=acme&incident=${labels.incident}`,
    );
    await hook.send('mute', {
      type: 'agent.message',
      text: 'Sorry for the wait. Which host do you mean?',
    });
    await until(() => notified('silence.unanswered', 'resolved'));

    await agent.send(
      'vain',
      { id: 'seen', type: 'evidence.recorded', content: 'looks fine' },
      { type: 'progress.verified', evidence: 'seen' },
    );
    await until(() => notified('verification.refused', 'firing'));
  },
  240_000,
);

test('1,000 sessions that fall silent together are one message in a chat, and one more when they speak, on two replicas', async () => {
  const [slack, telegram] = [await receiver(), await receiver()];
  const env = kafkaEnv(
    routed({
      slack: { type: 'slack', url: slack.url, resolved: true, gatherSeconds: 10 },
      telegram: { type: 'telegram', url: telegram.url, token: '1:a', chat: 7, gatherSeconds: 10 },
    }),
  );
  const { publish, consumed } = await signalsOf(env);
  const replicas = [await serve(['alerter'], env), await serve(['alerter'], env)];
  const owns = async ({ url }) =>
    (await (await fetch(`${url}/metrics`)).text()).includes('lag_records{service="alerter"');
  await until(async () => (await owns(replicas[0])) && (await owns(replicas[1])));
  const drained = async () =>
    (await consumed()) &&
    (await metric(replicas[0], 'alerts_waiting')) +
      (await metric(replicas[1], 'alerts_waiting')) ===
      0;

  const sessions = Array.from({ length: 1000 }, (_, i) => `s${i}`);
  const kinds = [{ kind: 'silence.overdue' }, { kind: 'silence.unanswered', severity: 'critical' }];
  for (const kind of kinds) await publish(sessions.map((session) => signal(session, kind)));
  await until(() => slack.taken.length > 0 && telegram.taken.length > 0 && drained());
  for (const kind of kinds) await publish(sessions.map((session) => resolved(session, kind)));
  await until(() => slack.taken.length > 1 && drained());

  const titles = ({ requests }) => requests.map(({ body }) => body.text.split('\n')[0]);
  expect(titles(telegram)).toEqual(['[critical] 1,000 sessions fell silent together']);
  expect(titles(slack)).toEqual([
    ...titles(telegram),
    '[closed] 2,000 silence incidents in 1,000 sessions',
  ]);
});

test('restored after a wipe, the alerter pages nobody twice, keeps open incidents alive and ends them', async () => {
  const [chat, pager] = [await receiver(), await receiver()];
  const env = kafkaEnv(
    routed({
      chat: { type: 'slack', url: chat.url, gatherSeconds: 0 },
      pager: { type: 'alertmanager', url: pager.url, resendSeconds: 1 },
    }),
  );
  const { publish, consumed, platform } = await signalsOf(env);
  const alerter = await serve(['alerter'], env);
  const history = [signal('open'), signal('closed'), resolved('closed')];
  await publish(history);
  await until(
    async () =>
      chat.taken.length === 2 &&
      (await consumed()) &&
      (await metric(alerter, 'alerts_waiting')) === 0,
  );
  await alerter.stop();
  await publish([signal('unread')]);
  for (const shard of await alerterShards(platform)) await shard.clear();

  expect(await restoreAlerter(platform)).toBe(3);
  await publish([...history, signal('unread')]);
  pager.taken.length = 0;
  await alerter.start();
  const paged = (session) =>
    pager.taken.flatMap(({ body, atMs }) =>
      body
        .filter(({ labels }) => labels.session === session)
        .map(({ endsAt }) => Date.parse(endsAt) > atMs),
    );
  await until(() => paged('open').length >= 2);
  await publish([resolved('open')]);
  await until(
    async () =>
      paged('open').includes(false) &&
      chat.taken.length >= 3 &&
      (await consumed()) &&
      (await metric(alerter, 'alerts_waiting')) === 0,
  );

  expect(paged('closed')).toEqual([]);
  expect(chat.requests.map(({ raw }) => /session (\w+)/.exec(raw)[1]).sort()).toEqual([
    'closed',
    'open',
    'unread',
  ]);
});
