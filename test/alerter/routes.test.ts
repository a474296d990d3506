import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { leadsTo, parseRoutes } from '../../services/alerter/routes.ts';
import { debtwatch, root } from '../servers/index.ts';
import { receiver, routed, secret, signal } from './fixture.ts';

const variable = (name) => `$\{${name}}`;
const file = `version: 1
sinks:
  chat:
    type: slack
    url: ${variable('HOOK')}
  pager: {type: alertmanager, url: "http://127.0.0.1:9093"}

routes:
  - {kind: "silence.*", severity: Critical, to: [pager, chat]}
  - {kind: [promise.unkept], tenant: 2024, agent: [coder, writer], to: chat}
`;
const env = { HOOK: 'https://chat.example/s3cret' };

test.each([
  [{ kind: 'silence.unanswered', severity: 'critical' }, ['chat', 'pager']],
  [{ kind: 'silence.overdue' }, []],
  [{ kind: 'debt.persistence', severity: 'critical' }, []],
  [{ kind: 'promise.unkept', tenant: '2024' }, ['chat']],
  [{ kind: 'promise.unkept', tenant: '2024', agent: 'other' }, []],
  [{ kind: 'promise.unkept' }, []],
])('a route needs all of its conditions: %j reaches %j', (fields, sinks) => {
  const routes = parseRoutes(file, env);
  expect(['chat', 'pager'].filter((sink) => leadsTo(routes, sink, signal('s', fields)))).toEqual(
    sinks,
  );
});

test('a file with a BOM and CRLF gives the same routes, with secrets from the environment', () => {
  const routes = parseRoutes(`\ufeff${file.replaceAll('\n', '\r\n')}`, env);
  expect(routes).toEqual(parseRoutes(file, env));
  expect(routes.sinks.chat.url).toBe(env.HOOK);
});

test.each([
  [file, {}, 'sinks.chat.url: the environment variable HOOK is not set'],
  [file, { HOOK: 'chat.example/s3cret' }, 'sinks.chat.url: must be a URL'],
  [file.replace('version: 1', 'version: 2'), env, 'version: must be 1'],
  [file.replace('to: chat', 'to: caht'), env, 'routes.1.to: there is no sink named caht'],
  [file.replace('promise.unkept', 'promise.broken'), env, 'routes.1.kind.0'],
  [file.replace('tenant:', 'tenants:'), env, 'tenants'],
  [file.replace(variable('HOOK'), 'https://chat.example/s3cret: x'), env, 'line 5: not valid YAML'],
  [
    file.replace('type: slack', 'type: webhook\n    secret: whsec_s3cret'),
    env,
    'sinks.chat.secret.0: must be whsec_',
  ],
  ['#'.repeat(600_000), env, 'at most'],
])('a faulty file is refused with the place, and no secret (%#)', (text, given, message) => {
  expect(() => parseRoutes(text, given)).toThrow(message);
  expect(() => parseRoutes(text, given)).not.toThrow('s3cret');
});

test('the routes file in the manual is valid', () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(join(root, 'docs/alerts.md'), 'utf8'));
  const given = { SLACK_URL: env.HOOK, TELEGRAM_TOKEN: '1:a', TICKETS_SECRET: secret };
  expect(Object.keys(parseRoutes(example, given).sinks)).toHaveLength(4);
});

test('"alert test" reaches the sinks of the matching routes, and fails when one of them does', async () => {
  const [good, bad] = [await receiver(), await receiver(() => [404, 'no_service'])];
  const settings = routed(
    { good: { type: 'slack', url: good.url }, bad: { type: 'slack', url: `${bad.url}/s3cret` } },
    [
      { severity: 'critical', to: 'good' },
      { tenant: 'acme', to: 'bad' },
    ],
  );
  const attempt = (...args) => debtwatch(['alert', 'test', ...args], settings);

  expect(await attempt('--dry-run')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/good +slack +not sent/),
  });
  expect(await attempt()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/good +slack +delivered/),
  });
  expect([good.requests.length, bad.requests.length]).toEqual([1, 0]);

  const failed = await attempt('--tenant', 'acme');
  expect(failed).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('failed: HTTP 404 no_service'),
  });
  expect(failed.stdout + failed.stderr).not.toContain('s3cret');
  expect(await attempt('--severity', 'info')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no route takes'),
  });
});
