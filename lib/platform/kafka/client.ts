// Debtwatch uses kafkajs for the wire protocol, below its producer and consumer. Those lose records when idempotent, have no
// background heartbeat, jump over an offset that is out of range, and stop for good on some errors. This folder relies on
// more than kafkajs's typings promise, which is why its version is pinned.
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import kafkajs, { type Broker, type Cluster, type ConfigEntries, type ITopicConfig } from 'kafkajs';
import { limits } from '../limits.ts';
import type { Settings } from '../settings.ts';
import { certificates } from '../tls.ts';
import { loginOf } from './login.ts';

interface Member {
  groupId: string;
  memberId: string;
}

export interface FullBroker extends Broker {
  findGroupCoordinator(request: {
    groupId: string;
    coordinatorType: 0;
  }): Promise<{ coordinator: { nodeId: number } }>;
  joinGroup(
    request: Member & {
      sessionTimeout: number;
      rebalanceTimeout: number;
      groupProtocols: { name: string; metadata: Buffer }[];
    },
  ): Promise<{
    generationId: number;
    leaderId: string;
    memberId: string;
    members: { memberId: string }[];
  }>;
  syncGroup(
    request: Member & {
      generationId: number;
      groupAssignment: { memberId: string; memberAssignment: Buffer }[];
    },
  ): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: Member & { groupGenerationId: number }): Promise<unknown>;
  leaveGroup(request: Member): Promise<unknown>;
  describeGroups(request: { groupIds: string[] }): Promise<{ groups: { members: unknown[] }[] }>;
  /** By API key, the versions that the broker offers. */
  versions: Record<number, { minVersion: number; maxVersion: number } | undefined>;
  connectionPool: { send<Response>(call: object): Promise<Response> };
  createTopics(request: { topics: ITopicConfig[] }): Promise<unknown>;
  describeConfigs(request: {
    resources: { type: number; name: string; configNames: string[] }[];
  }): Promise<{ resources: { resourceName: string; configEntries: ConfigEntries[] }[] }>;
}

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests(): void;
}

interface PoolBuilder {
  build(destination?: object): Promise<{ pool: { requestQueue: RequestQueue }[] }>;
}

/**
 * As shipped, every idle connection re-arms a 1 ms timer for ever (tulios/kafkajs#1704). Only this client's own
 * connections are mended, because the SDK's host may use kafkajs too.
 */
function stopIdleTimers(cluster: Cluster): Cluster {
  const builder = (cluster as unknown as { connectionPoolBuilder: PoolBuilder })
    .connectionPoolBuilder;
  const { build } = builder;
  builder.build = async (destination) => {
    const built = await build(destination);
    for (const { requestQueue: queue } of built.pool) {
      const schedule = queue.scheduleCheckPendingRequests.bind(queue);
      queue.scheduleCheckPendingRequests = () => {
        if (queue.pending.length > 0) schedule();
      };
    }
    return built;
  };
  return cluster;
}

/** Makes a client that never retries and hands over each of its sockets, so that its owner decides when it ends. */
export type NewCluster = (attempt: number, onSocket: (socket: Socket) => void) => Cluster;

export function clusterFactory(settings: Settings): NewCluster {
  const { kafkaBrokers = [] } = settings;
  const tls = settings.kafkaTls ? certificates(settings, 'kafka') : undefined;
  const sasl = loginOf(settings);

  return (attempt, onSocket) => {
    // Each attempt starts from the next address, so that one broker being down does not keep a retry out.
    const seed = attempt % kafkaBrokers.length;
    const kafka = new kafkajs.Kafka({
      clientId: 'debtwatch',
      brokers: kafkaBrokers.slice(seed, seed + 1),
      sasl,
      connectionTimeout: limits.serverTimeoutMs / 2,
      enforceRequestTimeout: false,
      retry: { retries: 0 },
      logLevel: kafkajs.logLevel.NOTHING,
      // KAFKAJS_LOG_LEVEL overrides the level, and the default logger writes to stdout.
      logCreator: () => () => {},
      socketFactory: ({ host, port, onConnect }) => {
        const servername = isIP(host) ? undefined : host;
        const socket = tls
          ? connectTls({ ...tls, host, port, servername }, onConnect)
          : connect({ host, port }, onConnect);
        onSocket(socket.setNoDelay(true).setKeepAlive(true, 60_000));
        return socket;
      },
    });
    // An assigner is the one public way to a cluster client. The consumer is never started.
    let found: Cluster | undefined;
    kafka.consumer({
      groupId: 'unused',
      allowAutoTopicCreation: false,
      metadataMaxAge: limits.metadataMs,
      partitionAssigners: [
        (parts) => {
          found = parts.cluster;
          return kafkajs.PartitionAssigners.roundRobin(parts);
        },
      ],
    });
    return stopIdleTimers(found as Cluster);
  };
}

export const brokerOf = async (cluster: Cluster, nodeId: number | string) =>
  (await cluster.findBroker({ nodeId: String(nodeId) })) as FullBroker;

export const anyBroker = (cluster: Cluster) =>
  cluster.findControllerBroker() as Promise<FullBroker>;

/** kafkajs's own look-up hides why it failed, a missing ACL included. */
export async function coordinatorOf(cluster: Cluster, groupId: string): Promise<number> {
  return (await (await anyBroker(cluster)).findGroupCoordinator({ groupId, coordinatorType: 0 }))
    .coordinator.nodeId;
}

export type KafkaError = Error & {
  type?: string;
  retriable?: boolean;
  partition?: number;
  errors?: KafkaError[];
};

/** The error under kafkajs's and our own wrappers. `type` is Kafka's name for an error code. */
export function rootOf(error: unknown): KafkaError {
  const { cause } = error as Error;
  return cause instanceof Error ? rootOf(cause) : (error as KafkaError);
}
