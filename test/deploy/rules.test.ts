import { expect, test } from 'vitest';
import { fileOf, routed, signal, signalsOf } from '../alerter/fixture.ts';
import {
  embeddedEnv,
  program,
  root,
  run,
  serve,
  startAlertmanager,
  startPrometheus,
  until,
} from '../servers/index.ts';
import { rules, textOf, yamlOf } from './files.ts';

const [promtool, alertmanagerProgram] = [
  await program('promtool'),
  await program('prometheus-alertmanager'),
];
const all = rules.groups.flatMap((group) => group.rules);
const alerts = all.filter(({ alert }) => alert);

test.skipIf(!promtool)(
  "Prometheus's configuration is valid, and its rules pass their cases",
  async () => {
    for (const args of [
      'check config deploy/prometheus/prometheus.yml',
      'test rules test/deploy/rule-cases.yml',
    ]) {
      expect((await run(promtool, args.split(' '), { cwd: root })).stdout).toContain('SUCCESS');
    }
  },
);

test('every alert has a case in which it fires, and every rule a place in the manual', () => {
  const checks = yamlOf('test/deploy/rule-cases.yml').tests.flatMap(
    (one) => one.alert_rule_test ?? [],
  );
  const fired = checks.filter((check) => check.exp_alerts).map((check) => check.alertname);
  for (const { alert, annotations } of alerts) {
    expect(fired).toContain(alert);
    expect(textOf('docs/runbook.md')).toContain(`\n## ${alert}\n`);
    expect(annotations.runbook).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
  }
  for (const { record } of all.filter((rule) => rule.record)) {
    expect(textOf('test/deploy/rule-cases.yml')).toContain(record);
    expect(textOf('docs/metrics.md')).toContain(record);
  }
});

test('no alert rests on a metric that counts shadow or backfilled incidents', () => {
  expect(
    alerts.filter(({ expr }) => /debtwatch_(incidents|debt|doubt|promises)/.test(expr)),
  ).toEqual([]);
});

test.skipIf(!promtool || !alertmanagerProgram)(
  "an ingest outage inhibits the agents' silence alerts, and no others",
  async () => {
    const alertmanager = await startAlertmanager(textOf('deploy/alertmanager.yml'));
    const env = embeddedEnv(routed({ pager: { type: 'alertmanager', url: alertmanager.url } }));
    const [gateway] = [await serve(['gateway'], env), await serve(['alerter'], env)];
    const outage = { ...alerts.find(({ alert }) => alert === 'DebtwatchIngestOutage'), for: '1s' };
    const prometheus = await startPrometheus({
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: [fileOf({ groups: [{ name: 'outage', rules: [outage] }] })],
      alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager.address] }] }] },
      scrape_configs: [
        {
          job_name: 'debtwatch-gateway',
          static_configs: [{ targets: [`127.0.0.1:${gateway.port}`] }],
        },
      ],
    });
    async function states(count) {
      const held = await (await fetch(`${alertmanager.url}/api/v2/alerts`)).json();
      return (
        held.length === count &&
        Object.fromEntries(
          held.map(({ labels, status }) => [labels.kind ?? labels.alertname, status.state]),
        )
      );
    }

    await (await signalsOf(env)).publish([signal('s'), signal('s', { kind: 'debt.exposure' })]);
    await until(async () => (await prometheus.query('up == 1')).length > 0);
    expect(await until(() => states(2))).toEqual({
      'silence.overdue': 'active',
      'debt.exposure': 'active',
    });
    await gateway.kill();
    await until(async () => (await states(3))['silence.overdue'] === 'suppressed');
    expect(await states(3)).toMatchObject({
      DebtwatchIngestOutage: 'active',
      'debt.exposure': 'active',
    });
  },
);
