import type avsc from 'avsc';
import { readValue, typeOf } from '../../platform/registry/avro.ts';
import type { Registry } from '../../platform/registry/registry.ts';
import { type ContractTopic, contracts } from './contracts.ts';

/** Confluent's frame: a zero byte, then the schema id in four. */
const frameBytes = 5;
const schemaIdOf = (value: Buffer | null) =>
  value && value.length >= frameBytes && value[0] === 0 ? value.readInt32BE(1) : undefined;

/** Records are written into a shared block and handed out as views, which spares an allocation each. */
const blockBytes = 256 * 1024;

/** Avro in Confluent's wire format, for one topic. */
export class Codec {
  private readonly registry: Registry;
  private readonly topic: ContractTopic;
  private readonly type: avsc.Type;
  private ownId: number | undefined;
  /** For each writer's schema, how to read it, or why it cannot be read. */
  private readonly readers = new Map<number, { resolver?: avsc.Resolver; problem?: string }>();
  private block = Buffer.alloc(0);
  private used = 0;

  constructor(registry: Registry, topic: ContractTopic) {
    this.registry = registry;
    this.topic = topic;
    this.type = typeOf(contracts[topic]);
  }

  /** To be awaited before `encode`. */
  async register(): Promise<void> {
    this.ownId ??= await this.registry.register(this.topic, contracts[this.topic]);
    this.readers.set(this.ownId, {});
  }

  encode(record: object): Buffer {
    if (this.ownId === undefined)
      throw new Error(`the schema of ${this.topic} is not registered yet`);
    const end = this.type.encode(record, this.block, this.used + frameBytes);
    if (end < 0) {
      this.block = Buffer.allocUnsafe(Math.max(blockBytes, this.block.length - this.used - end));
      this.used = 0;
      return this.encode(record);
    }
    const value = this.block.subarray(this.used, end);
    value[0] = 0;
    value.writeInt32BE(this.ownId, 1);
    this.used = end;
    return value;
  }

  /** To be awaited before `decode`: fetches the writers' schemas. It rejects only when the registry is out of reach. */
  async prepare(records: { value: Buffer | null }[]): Promise<void> {
    const missing = new Set<number>();
    for (const { value } of records) {
      const id = schemaIdOf(value);
      if (id === undefined || this.readers.has(id) || missing.has(id)) continue;
      const schema = await this.registry.schema(id, this.topic);
      if (schema) this.readers.set(id, this.readerOf(id, schema));
      else missing.add(id);
    }
  }

  /** Throws, with the reason, for a value that cannot be read. Absent optional fields are null. */
  decode(value: Buffer | null): Record<string, unknown> {
    if (!value) throw new Error('the record has no value');
    const id = schemaIdOf(value);
    if (id === undefined) throw new Error("the value is not in Confluent's wire format");
    const reader = this.readers.get(id) ?? {
      problem: `the registry has no Avro schema ${id} that Debtwatch may read`,
    };
    if (reader.problem) throw new Error(reader.problem);
    return readValue(reader.resolver ?? this.type, value, frameBytes) as Record<string, unknown>;
  }

  private readerOf(id: number, schema: object) {
    try {
      const writer = typeOf(schema);
      return writer.equals(this.type) ? {} : { resolver: this.type.createResolver(writer) };
    } catch (error) {
      return { problem: `schema ${id} does not fit ${this.topic}: ${(error as Error).message}` };
    }
  }

  /** A record as plain JSON, with absent fields left out. For topics with little traffic. */
  decodePlain<T>(value: Buffer | null): T {
    return JSON.parse(JSON.stringify(this.decode(value), (_, field) => field ?? undefined));
  }
}
