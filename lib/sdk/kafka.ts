import type { Event, Source } from '../events/events.ts';
import { clusterFactory } from '../platform/kafka/client.ts';
import { KafkaConnection } from '../platform/kafka/connection.ts';
import { Producer } from '../platform/kafka/producer.ts';
import { byPartition } from '../platform/log/partition.ts';
import { sign, signatureHeader } from '../platform/log/signature.ts';
import { schemaRegistry } from '../platform/registry/confluent.ts';
import { Codec } from '../state/wire/codec.ts';
import { isTenant, sessionKey, tenantRule, toAvro } from '../state/wire/messages.ts';
import { type Connection, settingsOf } from './connection.ts';

export interface KafkaOptions extends Connection {
  tenant: string;
  /** `ID:SECRET`, as `debtwatch key create` prints it. Without a key, events count as the agent's own. */
  key?: string;
  /** The key's role, `hook` by default. */
  role?: Source;
}

function keyOf(printed: string) {
  const [, id, secret] = /^(\w+):([\w-]+)$/.exec(printed.trim()) ?? [];
  if (!id || !secret)
    throw new Error('a signing key is ID:SECRET, as "debtwatch key create" prints it');
  return { id, secret };
}

/** Writes to the event topic, and needs no right to anything else. */
export class KafkaSender {
  readonly #tenant: string;
  readonly #key: { id: string; secret: string } | undefined;
  readonly #source: Source;
  readonly #topic: string;
  readonly #codec: Codec;
  readonly #connection: KafkaConnection;
  readonly #producer: Producer;

  constructor(options: KafkaOptions) {
    const settings = settingsOf(options);
    if (settings.embedded)
      throw new Error(
        'sending to Kafka needs DEBTWATCH_KAFKA_BROKERS and DEBTWATCH_SCHEMA_REGISTRY_URL',
      );
    if (!isTenant(options.tenant ?? '')) throw new Error(`a tenant ${tenantRule}`);
    this.#tenant = options.tenant;
    this.#key = options.key ? keyOf(options.key) : undefined;
    this.#source = options.role ?? (this.#key ? 'hook' : 'agent');
    this.#topic = `${settings.topicPrefix}events`;
    this.#codec = new Codec(schemaRegistry(settings), 'events');
    const newCluster = clusterFactory(settings);
    this.#connection = new KafkaConnection(
      (attempt, onSocket) => newCluster(attempt, (socket) => onSocket(socket.unref())),
      [this.#topic],
    );
    this.#producer = new Producer(this.#connection, this.#topic);
  }

  async send(events: Event[]): Promise<void> {
    await this.#codec.register();
    const records = events.map((event) => {
      const value = this.#codec.encode(
        toAvro({ tenant: this.#tenant, body: { ...event, source: this.#source } }),
      );
      const headers = this.#key && { [signatureHeader]: sign(this.#key, value) };
      return { key: sessionKey(this.#tenant, event.session), value, headers };
    });
    // One attempt, because the connection's own pauses between attempts would keep the process alive.
    const partitions = await this.#connection.once(
      async (cluster) => cluster.findTopicPartitionMetadata(this.#topic).length,
    );
    await this.#producer.append(byPartition(records, partitions));
  }

  close(): void {
    this.#connection.close();
  }
}
