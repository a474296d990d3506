import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fileOf } from '../alerter/fixture.ts';
import {
  api,
  canStartServers,
  createToken,
  debtwatch,
  freePort,
  kafkaEnv,
  program,
  root,
  run,
  serve,
  startAlertmanager,
  startKafka,
  startPrometheus,
  startRedis,
  startS3,
  until,
} from '../servers/index.ts';
import { textOf, yamlOf } from './files.ts';

const compose = await program('docker-compose');
const native =
  (await canStartServers()) &&
  (await program('weed')) &&
  (await program('prometheus')) &&
  (await program('prometheus-alertmanager'));

/** The file as Compose reads it, with anchors and variables resolved. It needs no engine. */
async function project() {
  const env = { ...process.env, DEBTWATCH_PUBLIC_URL: '', DEBTWATCH_ARCHIVE_SECRET_KEY: '' };
  const { stdout } = await run(
    compose,
    ['-f', join(root, 'docker-compose.yml'), 'config', '--format', 'json'],
    { env },
  );
  return JSON.parse(stdout).services;
}

describe.skipIf(!compose)('docker-compose.yml', () => {
  test('is valid, publishes on loopback only, and mounts files that exist', async () => {
    const services = Object.values(await project());
    expect(
      new Set(services.flatMap(({ ports = [] }) => ports.map((port) => port.host_ip))),
    ).toEqual(new Set(['127.0.0.1']));
    const mounts = services.flatMap(({ volumes = [] }) =>
      volumes.filter(({ type }) => type === 'bind'),
    );
    expect(mounts.map(({ source }) => existsSync(source))).toEqual([true, true, true, true, true]);
    expect(
      services.filter(({ build }) => build && !existsSync(join(build.context, build.dockerfile))),
    ).toEqual([]);
  });

  test.skipIf(!native)(
    'its commands and settings, run without containers, carry an event to Alertmanager and Prometheus',
    async () => {
      const services = await project();
      const [inside, outside, controller] = [await freePort(), await freePort(), await freePort()];
      const ports = { 9092: outside, 9093: controller, 9094: inside };
      const properties = Object.entries(services.kafka.environment)
        .filter(([name]) => name !== 'KAFKA_LOG_DIRS')
        .map(([name, value]) => [
          name.slice('KAFKA_'.length).toLowerCase().replaceAll('_', '.'),
          value.replace(
            /(?:kafka|127\.0\.0\.1)?:(909\d)/g,
            (_, port) => `127.0.0.1:${ports[port]}`,
          ),
        ]);
      const [, redis, alertmanager, s3] = await Promise.all([
        startKafka({ port: outside, properties: Object.fromEntries(properties) }),
        startRedis({ forgetful: true, args: services.redis.command.slice(1) }),
        startAlertmanager(textOf('deploy/alertmanager.yml')),
        startS3(),
      ]);
      expect(await redis.cli('config', 'get', 'appendonly')).toContain('yes');

      // An address that the file gets wrong is not in this table, and fails the test before anything can connect to it.
      const { DEBTWATCH_SCHEMA_REGISTRY_URL: registry, DEBTWATCH_TOPIC_PREFIX } = kafkaEnv();
      const places = new Map([
        ['kafka:9094', `127.0.0.1:${inside}`],
        ['redis://redis:6379', redis.url],
        ['http://registry:8081', registry],
        ['http://alertmanager:9093', alertmanager.url],
        ['http://archive:8333/debtwatch', new URL('/debtwatch', s3.env.DEBTWATCH_ARCHIVE_URL).href],
        [services.archive.environment.AWS_ACCESS_KEY_ID, s3.env.DEBTWATCH_ARCHIVE_ACCESS_KEY],
        [services.archive.environment.AWS_SECRET_ACCESS_KEY, s3.env.DEBTWATCH_ARCHIVE_SECRET_KEY],
        ['alertmanager:9093', alertmanager.address],
        ['http://127.0.0.1:7440', 'http://127.0.0.1:7440'],
      ]);
      const here = (place) => places.get(place) ?? expect.unreachable(`nothing is at ${place}`);
      const routes = yamlOf('deploy/routes.yml');
      for (const sink of Object.values(routes.sinks)) sink.url = here(sink.url);
      places.set(services.alerter.volumes[0].target, fileOf(routes));
      const envOf = ({ environment }) => ({
        ...Object.fromEntries(
          Object.entries(environment).map(([name, value]) => [name, here(value)]),
        ),
        DEBTWATCH_TOPIC_PREFIX,
      });

      expect(await debtwatch(services.setup.command, envOf(services.setup))).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('/debtwatch: created'),
      });
      const checked = await debtwatch(['setup', '--check'], envOf(services.setup));
      expect(checked.stdout).toContain('Archive: ok');
      const replicas = {};
      for (const [name, service] of Object.entries(services).filter(
        ([, { command }]) => command?.[0] === 'serve',
      )) {
        const start = () => serve(service.command.slice(1), envOf(service));
        replicas[name] = await Promise.all(
          Array.from({ length: service.deploy?.replicas ?? 1 }, start),
        );
      }
      const config = yamlOf('deploy/prometheus/prometheus.yml');
      const prometheus = await startPrometheus({
        global: { scrape_interval: '1s', evaluation_interval: '1s' },
        rule_files: config.rule_files.map((name) => join(root, 'deploy/prometheus', name)),
        alerting: {
          alertmanagers: [
            {
              static_configs: [
                { targets: config.alerting.alertmanagers[0].static_configs[0].targets.map(here) },
              ],
            },
          ],
        },
        scrape_configs: config.scrape_configs.map(
          ({ job_name, static_configs, dns_sd_configs }) => {
            const name =
              dns_sd_configs?.[0].names[0] ?? static_configs[0].targets[0].replace(':7440', '');
            return {
              job_name,
              static_configs: [{ targets: replicas[name].map(({ port }) => `127.0.0.1:${port}`) }],
            };
          },
        ),
      });

      const [{ url }] = replicas.gateway;
      const agent = api(url, await createToken(envOf(services.gateway), 'agent'));
      await agent.send(
        's',
        { id: 'seen', type: 'evidence.recorded', content: 'fine' },
        { type: 'progress.verified', evidence: 'seen' },
      );
      const asked = await agent.post('/v1/memories', {
        session: 's',
        agent: 'coder',
        text: 'The queue is drained at night',
      });
      expect(asked.body).toMatchObject({ verdict: 'held' });
      expect((await fetch(`${url}/console/`)).status).toBe(200);
      const firing = async () =>
        (await (await fetch(`${alertmanager.url}/api/v2/alerts`)).json())
          .map(({ labels }) => labels.alertname)
          .sort();
      await until(async () => `${await firing()}` === 'DebtwatchHeartbeat,DebtwatchIncident');
      await until(
        async () =>
          (await prometheus.query('sum(up) == 4 and sum(debtwatch_sessions) == 1')).length > 0,
      );
    },
    300_000,
  );
});
