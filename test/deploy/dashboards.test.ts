import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dashboards } from '../../deploy/grafana/dashboards.ts';
import { fileOf, receiver, routed, secret } from '../alerter/fixture.ts';
import {
  api,
  createToken,
  embeddedEnv,
  freePort,
  program,
  root,
  spawnDebtwatch,
  startPrometheus,
  until,
} from '../servers/index.ts';
import { answers } from '../servers/wait.ts';
import { rules, seriesIn, textOf } from './files.ts';

const promtool = await program('promtool');

test('the provisioned dashboards are current; "npm run dashboards" writes them', () => {
  const folder = 'deploy/grafana/dashboards';
  const stored = readdirSync(join(root, folder)).map((name) => [
    name,
    JSON.parse(textOf(`${folder}/${name}`)),
  ]);
  expect(Object.fromEntries(stored)).toEqual(
    Object.fromEntries(dashboards.map((model) => [`${model.uid}.json`, model])),
  );
});

const filledIn = (expr, variables) =>
  expr.replace(
    /\$(\w+)/g,
    (_, name) =>
      ({ __range: '21600s', __interval: '10m', __rate_interval: '1m', ...variables })[name],
  );

test.skipIf(!promtool)(
  'every panel has data when Prometheus scrapes the example fleet, whose metrics are clean and documented',
  async () => {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const env = embeddedEnv(
      routed({ tickets: { type: 'webhook', url: (await receiver()).url, secret } }),
    );
    await spawnDebtwatch(['demo', '--port', `${port}`], env, () => answers(`${url}/readyz`));
    const prometheus = await startPrometheus({
      global: { scrape_interval: '1s' },
      rule_files: [fileOf({ groups: rules.groups.map((group) => ({ ...group, interval: '1s' })) })],
      scrape_configs: [
        { job_name: 'debtwatch', static_configs: [{ targets: [`127.0.0.1:${port}`] }] },
      ],
    });
    const visitor = api(url, await createToken(env, 'hook', { tenant: 'visitor' }));

    for (const { title: board, panels } of dashboards) {
      for (const { title, targets, fieldConfig } of panels) {
        const [{ expr, legendFormat }] = targets;
        // A healthy pipeline shows zeros. The example fleet is far from healthy.
        const counts = (value) => (board.includes('pipeline') ? Number.isFinite(value) : value > 0);
        const series = await until(async () => {
          // Rates need traffic between two scrapes.
          await visitor.send('s', { type: 'evidence.recorded', content: 'still here' });
          const found = await prometheus.query(filledIn(expr, { tenant: 'demo', agent: '.*' }));
          return found.some(({ value }) => counts(value)) && found;
        }, `data in "${title}"`);
        const named = `${legendFormat} ${JSON.stringify(fieldConfig)}`.matchAll(
          /(?<=\{\{|labels\.)\w+/g,
        );
        for (const [label] of named) expect(series[0].metric, title).toHaveProperty(label);
        if (!expr.includes('$tenant')) continue;
        for (const nobody of [
          { tenant: 'nobody', agent: '.*' },
          { tenant: '.*', agent: 'nobody' },
        ]) {
          expect(
            (await prometheus.query(filledIn(expr, nobody))).filter(({ value }) => value > 0),
            title,
          ).toEqual([]);
        }
      }
    }

    const exposition = await (await fetch(`${url}/metrics`)).text();
    const check = spawnSync(promtool, ['check', 'metrics'], {
      input: exposition,
      encoding: 'utf8',
    });
    expect([check.status, check.stdout + check.stderr]).toEqual([0, '']);
    const families = [...exposition.matchAll(/^# TYPE debtwatch_(\w+)/gm)].map(([, name]) => name);
    expect(families.filter((name) => !textOf('docs/metrics.md').includes(`| \`${name}\``))).toEqual(
      [],
    );
    const used = seriesIn(JSON.stringify(rules)).map((name) =>
      name.replace(/^debtwatch_|_count$/g, ''),
    );
    expect(used.filter((name) => !families.includes(name))).toEqual([]);
  },
  240_000,
);
