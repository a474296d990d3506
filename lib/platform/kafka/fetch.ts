import { createRequire } from 'node:module';
import { limits } from '../limits.ts';
import { Fatal } from '../log/log.ts';
import type { Aborted } from './batches.ts';
import type { FullBroker } from './client.ts';

export interface FetchedPartition {
  partition: number;
  /** The end, for a reader that skips transactions still open. */
  lastStableOffset: number;
  aborted: Aborted[];
  batches: Buffer;
}

interface Decoder {
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readString(): string;
  readBytes(): Buffer | null;
  readArray<T>(read: () => T): T[];
}

const require = createRequire(import.meta.url);
const Decoder: new (bytes: Buffer) => Decoder = require('kafkajs/src/protocol/decoder');
const fetchRequests = require('kafkajs/src/protocol/requests/fetch');

/** The key of the Fetch API. Version 4 brought today's record batches, and 11 is the last that kafkajs can ask for. */
const fetchApi = { key: 1, oldest: 4, newest: 11 };

/** A fetch response, field by field, with its record batches left as bytes. */
function decodeFetch(bytes: Buffer, version: number) {
  const read = new Decoder(bytes);
  const partition = () => ({
    partition: read.readInt32(),
    errorCode: read.readInt16(),
    highWatermark: read.readInt64(),
    lastStableOffset: Number(read.readInt64()),
    logStartOffset: version >= 5 && read.readInt64(),
    aborted: read.readArray(() => ({
      producerId: read.readInt64(),
      firstOffset: read.readInt64(),
    })),
    preferredReadReplica: version >= 11 && read.readInt32(),
    batches: read.readBytes() ?? Buffer.alloc(0),
  });
  const throttleMs = read.readInt32();
  return {
    // Before version 8 the broker has already held its answer back for that long.
    clientSideThrottleTime: version >= 8 ? throttleMs : 0,
    errorCode: version >= 7 ? read.readInt16() : 0,
    sessionId: version >= 7 && read.readInt32(),
    responses: read.readArray(() => ({
      topicName: read.readString(),
      partitions: read.readArray(partition),
    })),
  };
}

/** Fetches what is committed, from each partition's offset, in the newest version that both sides know. */
export async function fetchBatches(
  broker: FullBroker,
  topic: string,
  offsets: Map<number, number>,
  waitMs: number,
): Promise<FetchedPartition[]> {
  const { minVersion = 0, maxVersion = 0 } = broker.versions[fetchApi.key] ?? {};
  const version = Math.min(maxVersion, fetchApi.newest);
  if (version < Math.max(minVersion, fetchApi.oldest))
    throw new Fatal(
      `The broker offers versions ${minVersion} to ${maxVersion} of Fetch, and Debtwatch needs one from ${fetchApi.oldest} to ${fetchApi.newest}.`,
    );
  const asked = [...offsets].map(([partition, offset]) => ({
    partition,
    fetchOffset: `${offset}`,
    maxBytes: limits.fetchBytes,
  }));
  // A broker fills its answer in this order, so a fixed one would starve the last partitions during a backlog.
  const topics = [
    { topic, partitions: [...asked.splice(Math.floor(Math.random() * asked.length)), ...asked] },
  ];
  const call = fetchRequests.protocol({ version })({
    maxWaitTime: waitMs,
    minBytes: 1,
    maxBytes: limits.answerBytes,
    topics,
    rackId: '',
  });
  const { responses } = await broker.connectionPool.send<ReturnType<typeof decodeFetch>>({
    ...call,
    response: { ...call.response, decode: (bytes: Buffer) => decodeFetch(bytes, version) },
  });
  return responses.flatMap((response) => response.partitions);
}
