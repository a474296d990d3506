// Debtwatch uses kafkajs for the wire protocol, below its producer and consumer. Those lose records when idempotent, have no
// background heartbeat, jump over an offset that is out of range, and stop for good on some errors. This file holds all that
// is assumed beyond kafkajs's typings, and is why its version is pinned.
import { createRequire } from 'node:module';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import kafkajs, {
  type Broker,
  type Cluster,
  type ConfigEntries,
  type ITopicConfig,
  type SASLOptions,
} from 'kafkajs';
import { limits } from '../limits.ts';
import type { Settings } from '../settings.ts';
import { certificates } from '../tls.ts';
import type { Aborted } from './batches.ts';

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
  connectionPool: {
    send(call: object): Promise<{ responses: { partitions: FetchedPartition[] }[] }>;
  };
  createTopics(request: { topics: ITopicConfig[] }): Promise<unknown>;
  describeConfigs(request: {
    resources: { type: number; name: string; configNames: string[] }[];
  }): Promise<{ resources: { resourceName: string; configEntries: ConfigEntries[] }[] }>;
}

export interface FetchedPartition {
  partition: number;
  /** The end, for a reader that skips transactions still open. */
  lastStableOffset: number;
  aborted: Aborted[];
  batches: Buffer;
}

const require = createRequire(import.meta.url);

interface Decoder {
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readString(): string;
  readBytes(): Buffer | null;
  readArray<T>(read: () => T): T[];
}

const Decoder: new (bytes: Buffer) => Decoder = require('kafkajs/src/protocol/decoder');
const fetchCall = require('kafkajs/src/protocol/requests/fetch').protocol({ version: 11 });

/** Version 11 of the fetch response, field by field, with its record batches left as bytes. */
function decodeFetch(bytes: Buffer) {
  const read = new Decoder(bytes);
  const partition = () => ({
    partition: read.readInt32(),
    errorCode: read.readInt16(),
    highWatermark: read.readInt64(),
    lastStableOffset: Number(read.readInt64()),
    logStartOffset: read.readInt64(),
    aborted: read.readArray(() => ({
      producerId: read.readInt64(),
      firstOffset: read.readInt64(),
    })),
    preferredReadReplica: read.readInt32(),
    batches: read.readBytes() ?? Buffer.alloc(0),
  });
  return {
    clientSideThrottleTime: read.readInt32(),
    errorCode: read.readInt16(),
    sessionId: read.readInt32(),
    responses: read.readArray(() => ({
      topicName: read.readString(),
      partitions: read.readArray(partition),
    })),
  };
}

/** Fetches what is committed, from each partition's offset. */
export async function fetchBatches(
  broker: FullBroker,
  topic: string,
  offsets: Map<number, number>,
): Promise<FetchedPartition[]> {
  const asked = [...offsets].map(([partition, offset]) => ({
    partition,
    fetchOffset: `${offset}`,
    maxBytes: limits.fetchBytes,
  }));
  // A broker fills its answer in this order, so a fixed one would starve the last partitions during a backlog.
  const topics = [
    { topic, partitions: [...asked.splice(Math.floor(Math.random() * asked.length)), ...asked] },
  ];
  const call = fetchCall({
    maxWaitTime: limits.idleMs,
    minBytes: 1,
    maxBytes: limits.answerBytes,
    topics,
    rackId: '',
  });
  const { responses } = await broker.connectionPool.send({
    ...call,
    response: { ...call.response, decode: decodeFetch },
  });
  return responses.flatMap((response) => response.partitions);
}

// As shipped, every idle connection re-arms a 1 ms timer for ever (tulios/kafkajs#1704).
const requestQueue = require('kafkajs/src/network/requestQueue').prototype;
const scheduleCheck = requestQueue.scheduleCheckPendingRequests;
requestQueue.scheduleCheckPendingRequests = function (this: { pending: unknown[] }) {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** Makes a client that never retries and hands over each of its sockets, so that its owner decides when it ends. */
export type NewCluster = (attempt: number, onSocket: (socket: Socket) => void) => Cluster;

export function clusterFactory(settings: Settings): NewCluster {
  const { kafkaBrokers = [], kafkaSasl, kafkaUsername, kafkaPassword } = settings;
  const tls = settings.kafkaTls ? certificates(settings, 'kafka') : undefined;
  const sasl =
    kafkaSasl &&
    ({ mechanism: kafkaSasl, username: kafkaUsername, password: kafkaPassword } as SASLOptions);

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
    return found as Cluster;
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
