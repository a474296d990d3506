import kafkajs, { type Cluster } from 'kafkajs';
import { limits } from '../limits.ts';
import { Fatal } from '../log/log.ts';
import type { Settings } from '../settings.ts';
import { anyBroker, clusterFactory, type FullBroker, rootOf } from './client.ts';
import { KafkaConnection } from './connection.ts';
import { plannedTopics, type TopicPlan } from './plan.ts';

const askForThem = '"debtwatch setup --print" lists the topics and ACLs to ask for.';

/** Runs one job on a connection of its own, which knows the topics if they are given, and so fails until they exist. */
async function visit<T>(
  settings: Settings,
  topics: string[],
  job: (cluster: Cluster) => Promise<T>,
): Promise<T> {
  const connection = new KafkaConnection(clusterFactory(settings), topics);
  try {
    return await connection.call(job);
  } catch (error) {
    if (error instanceof Fatal || rootOf(error).type) throw error;
    throw new Error(`Cannot reach Kafka at ${settings.kafkaBrokers}: ${rootOf(error).message}`, {
      cause: error,
    });
  } finally {
    connection.close();
  }
}

/** Kafka's name for the error that a request ends in, if it does. A broken connection still rejects. */
async function refusalOf(request: Promise<unknown>): Promise<string | undefined> {
  try {
    await request;
    return undefined;
  } catch (error) {
    const root = rootOf(error);
    const { type } = root.errors?.[0] ?? root;
    if (!type) throw error;
    return type;
  }
}

const denied = async (request: Promise<unknown>) =>
  (await refusalOf(request))?.endsWith('AUTHORIZATION_FAILED') ?? false;

/** True if this call made the topic. */
async function create(cluster: Cluster, plan: TopicPlan, settings: Settings): Promise<boolean> {
  const broker = await anyBroker(cluster);
  if ((await refusalOf(broker.metadata([plan.name]))) === undefined) return false;
  const replicationFactor = settings.replication ?? Math.min(3, cluster.getNodeIds().length);
  const configs = {
    ...plan.required,
    ...plan.advised,
    'min.insync.replicas': replicationFactor >= 3 ? '2' : '1',
  };
  const configEntries = Object.entries(configs).map(([name, value]) => ({ name, value }));
  const topics = [
    { topic: plan.name, numPartitions: plan.partitions, replicationFactor, configEntries },
  ];
  const refusal = await refusalOf(broker.createTopics({ topics }));
  if (refusal === undefined || refusal === 'TOPIC_ALREADY_EXISTS') return refusal === undefined;
  if (refusal === 'NOT_CONTROLLER' || refusal === 'REQUEST_TIMED_OUT')
    throw new Error(`${plan.name} was not created in time`);
  throw new Fatal(
    `The topic ${plan.name} is missing or hidden, and Kafka refused to create it (${refusal}). ${askForThem}`,
  );
}

/** What is wrong with a topic's configuration, or undefined where Kafka does not let us see it. */
async function misconfigured(
  broker: FullBroker,
  { name, required }: TopicPlan,
): Promise<string[] | undefined> {
  const configNames = [...Object.keys(required), 'max.message.bytes'];
  const request = broker.describeConfigs({
    resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name, configNames }],
  });
  if (await denied(request)) return undefined;
  return ((await request).resources[0]?.configEntries ?? []).flatMap(
    ({ configName, configValue }) => {
      const needed = required[configName];
      const fits =
        needed === undefined
          ? Number(configValue) >= limits.kafkaBatchBytes
          : configValue === needed;
      return fits
        ? []
        : [
            `${name} has ${configName}=${configValue}, and needs ${needed ?? `at least ${limits.kafkaBatchBytes}`}`,
          ];
    },
  );
}

/** Creates the topics that are missing, and gives their names. Rejects if one that exists is set up to do harm. */
export async function ensureTopics(settings: Settings): Promise<string[]> {
  const plans = plannedTopics(settings);
  const created: string[] = [];
  await visit(settings, [], async (cluster) => {
    for (const plan of plans) if (await create(cluster, plan, settings)) created.push(plan.name);
  });
  const faults = await visit(
    settings,
    plans.map(({ name }) => name),
    async (cluster) => {
      const broker = await anyBroker(cluster);
      return (await Promise.all(plans.map((plan) => misconfigured(broker, plan)))).flatMap(
        (found) => found ?? [],
      );
    },
  );
  if (faults.length > 0) throw new Fatal(`${faults.join('\n')}\n${askForThem}`);
  return created;
}

async function checkTopic(
  broker: FullBroker,
  plan: TopicPlan,
  settings: Settings,
): Promise<string[]> {
  const topic = plan.name;
  const described = broker.metadata([topic]);
  if (await denied(described)) return [`${topic} needs the Describe ACL`];
  if ((await refusalOf(described)) === 'UNKNOWN_TOPIC_OR_PARTITION')
    return [`${topic} does not exist`];
  const count = (await described).topicMetadata[0]?.partitionMetadata.length ?? 0;
  const faults = (await misconfigured(broker, plan)) ?? [`${topic} needs the DescribeConfigs ACL`];
  if (count !== plan.partitions && (settings.partitions !== undefined || plan.partitions === 1)) {
    faults.push(`${topic} has ${count} partitions, and should have ${plan.partitions}`);
  }
  // Kafka checks the ACL before it looks for the partition, so asking for one that does not exist changes nothing.
  const read = {
    maxWaitTime: 0,
    topics: [{ topic, partitions: [{ partition: count, fetchOffset: '0', maxBytes: 1 }] }],
  };
  const write = {
    topicData: [{ topic, partitions: [{ partition: count, messages: [{ value: '' }] }] }],
  };
  if (await denied(broker.fetch(read))) faults.push(`${topic} needs the Read ACL`);
  if (await denied(broker.produce(write))) faults.push(`${topic} needs the Write ACL`);
  return faults;
}

/** All that keeps the services from running on this Kafka. It changes nothing, and needs no more rights than they do. */
export function checkKafka(settings: Settings): Promise<string[]> {
  return visit(settings, [], async (cluster) => {
    const broker = await anyBroker(cluster);
    const faults: string[] = [];
    for (const plan of plannedTopics(settings))
      faults.push(...(await checkTopic(broker, plan, settings)));
    const stranger = {
      groupId: `${settings.groupPrefix}projector`,
      memberId: 'setup-check',
      groupGenerationId: -1,
    };
    if (await denied(broker.heartbeat(stranger)))
      faults.push(`Groups that start with ${settings.groupPrefix} need the Read ACL`);
    return faults;
  });
}
