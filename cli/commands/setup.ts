import { Command, Option } from 'commander';
import type { Archive } from '../../lib/platform/archive/archive.ts';
import { archiveOf } from '../../lib/platform/archive/open.ts';
import { plannedAcls, plannedTopics } from '../../lib/platform/kafka/plan.ts';
import { Fatal } from '../../lib/platform/log/log.ts';
import { createLogger } from '../../lib/platform/logger.ts';
import { readSettings, type Settings } from '../../lib/platform/settings.ts';
import { type ContractTopic, contracts, registerSchemas } from '../../lib/state/wire/contracts.ts';
import { table } from '../print/terminal.ts';

const admin = () => import('../../lib/platform/kafka/admin.ts');
const registryOf = async (settings: Settings) =>
  (await import('../../lib/platform/registry/confluent.ts')).schemaRegistry(settings);
const subjectsOf = ({ topicPrefix }: Settings) =>
  Object.keys(contracts).map((topic) => `${topicPrefix}${topic}-value`);

/** What to ask the owners of shared servers for. It needs no connection. */
function request(settings: Settings): string {
  const topics = plannedTopics(settings).map(({ name, partitions, required, advised }) => {
    const configs = Object.entries({ ...required, ...advised }).map((entry) => entry.join('='));
    return [name, String(partitions), String(settings.replication ?? 3), configs.join(' ')];
  });
  const acls = plannedAcls(settings).map(({ resource, prefix, operations }) => [
    resource,
    prefix,
    operations.join(', '),
  ]);
  return [
    `Kafka topics\n${table([['NAME', 'PARTITIONS', 'REPLICATION', 'CONFIG'], ...topics])}`,
    `Kafka ACLs for User:${settings.kafkaUsername ?? '<name>'}\n${table([['RESOURCE', 'PREFIX', 'OPERATIONS'], ...acls])}`,
    `Schema registry subjects, to read and write\n${subjectsOf(settings).join('\n')}`,
    `Redis\nmaxmemory-policy noeviction, or a volatile one\nACL ~${settings.keyPrefix}* +@read +@write +@connection +eval +info`,
  ].join('\n\n');
}

async function checkRedis(settings: Settings): Promise<string[]> {
  const store = await (await import('../../lib/platform/redis/store.ts')).openRedis(
    settings,
    createLogger(settings.logLevel),
  );
  const shard = store.shard('setup-check');
  try {
    await shard.write([
      ['set', 'probe', 'field', 'value'],
      ['drop', 'probe'],
    ]);
    await shard.maps(['probe']);
    return [];
  } catch (error) {
    throw new Fatal(
      `Redis refused a script on keys that start with ${settings.keyPrefix}: ${(error as Error).message}`,
    );
  } finally {
    await store.close();
  }
}

async function checkSchemas(settings: Settings): Promise<string[]> {
  const registry = await registryOf(settings);
  const faults: string[] = [];
  for (const [topic, schema] of Object.entries(contracts)) {
    if ((await registry.idOf(topic as ContractTopic, schema)) === undefined) {
      faults.push(
        `${settings.topicPrefix}${topic}-value lacks this version's schema. "debtwatch setup" registers it.`,
      );
    }
  }
  return faults;
}

async function checkArchive(archive: Archive): Promise<string[]> {
  await archive.put('setup-check/probe', Buffer.from('probe'));
  const found = await archive.get('setup-check/probe');
  await archive.removeFolder('setup-check');
  return found ? [] : ['What was just written to the archive cannot be read.'];
}

/** Reports on all the servers, so that one run shows everything there is to mend. */
async function check(settings: Settings): Promise<void> {
  const archive = archiveOf(settings);
  const checks = {
    Kafka: (await admin()).checkKafka,
    Redis: checkRedis,
    'Schema registry': checkSchemas,
    ...(archive && { Archive: () => checkArchive(archive) }),
  };
  for (const [server, run] of Object.entries(checks)) {
    const faults = await run(settings).catch((error: Error) => [error.message]);
    console.log(
      faults.length === 0 ? `${server}: ok` : [`${server}: not ready`, ...faults].join('\n  '),
    );
    if (faults.length > 0) process.exitCode = 1;
  }
}

async function create(settings: Settings): Promise<void> {
  const created = await (await admin()).ensureTopics(settings);
  for (const { name } of plannedTopics(settings))
    console.log(`${name}: ${created.includes(name) ? 'created' : 'exists'}`);
  await registerSchemas(await registryOf(settings));
  for (const subject of subjectsOf(settings)) console.log(`${subject}: registered`);
  const made = await archiveOf(settings)?.create?.();
  if (made !== undefined) console.log(`${settings.archiveUrl}: ${made ? 'created' : 'exists'}`);
}

export const setupCommand = () =>
  new Command('setup')
    .description('create the Kafka topics and the bucket of the archive, and register the schemas')
    .addOption(new Option('--print', 'only list the topics and ACLs to ask for').conflicts('check'))
    .option('--check', 'only verify them, which needs no admin rights')
    .action(async (flags: { print?: boolean; check?: boolean }) => {
      const settings = readSettings(process.env);
      if (flags.print) console.log(request(settings));
      else if (settings.embedded)
        console.log(
          'DEBTWATCH_KAFKA_BROKERS is not set, and the embedded log and store need no setup.',
        );
      else await (flags.check ? check(settings) : create(settings));
    });
