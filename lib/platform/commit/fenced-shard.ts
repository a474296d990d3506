import { randomUUID } from 'node:crypto';
import { letterIfTooLarge } from '../log/dead-letters.ts';
import { Fatal, type Log, type NewRecord, type Topic } from '../log/log.ts';
import type { Ranked, RankQuery, Shard, ShardReader, Write } from '../store/store.ts';

export interface Outgoing {
  topic: Topic;
  record: NewRecord;
}

const fencedOff = 'the partition was claimed by another replica, or the Store lost writes';

const pack = (outbox: Outgoing[]) =>
  JSON.stringify(
    outbox.map(({ topic, record }) => ({
      topic,
      ...record,
      value: record.value?.toString('base64') ?? null,
    })),
  );

const unpack = (text: string): Outgoing[] =>
  JSON.parse(text).map(
    ({ topic, value, ...record }: { topic: Topic; key: string; value: string | null }) => ({
      topic,
      record: { ...record, value: value === null ? null : Buffer.from(value, 'base64') },
    }),
  );

/**
 * One partition's state in the Store, under the commit protocol: each record changes it once, and what goes out arrives at
 * least once. After any error it is spent, and the partition has to be claimed anew.
 */
export class FencedShard implements ShardReader {
  readonly shard: Shard;
  /** The next record to fold. Undefined only after a claim on a shard that was never written. */
  offset: number | undefined;
  /** Told of each record of an outbox that became a dead letter. */
  onUnsent = () => {};
  private readonly log: Log;
  private readonly format: number;
  private revision = '';
  /** The check that will follow the reads of this moment. */
  private comingCheck: Promise<void> | undefined;

  /** `format` is the version of all that the service keeps in the shard. */
  constructor(log: Log, shard: Shard, format: number) {
    this.log = log;
    this.shard = shard;
    this.format = format;
  }

  /** Fences off any earlier owner, and sends what it left unsent. */
  async claim(): Promise<void> {
    // Random, because a Store that loses its last writes would hand out a counter's values again.
    this.revision = randomUUID();
    await this.shard.claim(this.revision);
    const [position, outbox = []] = await this.maps(['position', 'outbox']);
    const format = Number(position?.get('format') ?? this.format);
    if (format > this.format) {
      throw new Fatal(
        `The Store holds state in format ${format}, and this release reads up to ${this.format}. Upgrade Debtwatch.`,
      );
    }
    this.offset = position?.has('offset') ? Number(position.get('offset')) : undefined;
    for (const [id, packed] of outbox) await this.publish(id, this.sendable(unpack(packed)));
  }

  /** Stores the writes, the offset and the outbox at once, then sends the outbox. `stored` is called in between, for counters. */
  async commit(
    writes: Write[],
    outbox: Outgoing[] = [],
    offset = this.offset,
    stored?: () => void,
  ): Promise<void> {
    const next = randomUUID();
    const sendable = this.sendable(outbox);
    const all: Write[] = [
      ...writes,
      ['set', 'position', 'format', `${this.format}`, 'offset', `${offset}`],
    ];
    if (outbox.length > 0) all.push(['set', 'outbox', next, pack(sendable)]);
    if (!(await this.shard.commit(this.revision, next, all))) throw new Error(fencedOff);
    this.revision = next;
    this.offset = offset;
    stored?.();
    if (outbox.length > 0) await this.publish(next, sendable);
  }

  /** Throws if a commit would be refused. */
  async check(): Promise<void> {
    if (!(await this.shard.commit(this.revision, this.revision, []))) throw new Error(fencedOff);
  }

  maps(keys: string[]): Promise<Map<string, string>[]> {
    return this.read((shard) => shard.maps(keys));
  }

  fields(key: string, fields: string[]): Promise<(string | undefined)[]> {
    return this.read((shard) => shard.fields(key, fields));
  }

  bytes(key: string, fields: string[]): Promise<(Buffer | undefined)[]> {
    return this.read((shard) => shard.bytes(key, fields));
  }

  slice(key: string, start: number, count: number): Promise<string[]> {
    return this.read((shard) => shard.slice(key, start, count));
  }

  ranking(key: string, query: RankQuery): Promise<Ranked[]> {
    return this.read((shard) => shard.ranking(key, query));
  }

  count(key: string): Promise<number> {
    return this.read((shard) => shard.count(key));
  }

  /**
   * Sends a check right behind the read. Otherwise a former owner could read its successor's state, and commit
   * what it made of that once the Store had lost the successor's writes. Not for use while a commit is under way.
   */
  async read<T>(read: (shard: Shard) => Promise<T>): Promise<T> {
    this.comingCheck ??= Promise.resolve().then(() => {
      this.comingCheck = undefined;
      return this.check();
    });
    return (await Promise.all([read(this.shard), this.comingCheck]))[0];
  }

  /** A record that the log would refuse for ever would stop the partition, so a dead letter takes its place. */
  private sendable(outbox: Outgoing[]): Outgoing[] {
    return outbox.map((outgoing) => {
      const record = letterIfTooLarge(outgoing.topic, outgoing.record);
      if (!record) return outgoing;
      this.onUnsent();
      return { topic: 'dead-letters', record };
    });
  }

  private async publish(id: string, outbox: Outgoing[]): Promise<void> {
    const to = (topic: Topic) =>
      outbox.filter((outgoing) => outgoing.topic === topic).map(({ record }) => record);
    await Promise.all(
      [...new Set(outbox.map(({ topic }) => topic))].map((topic) =>
        this.log.append(topic, to(topic)),
      ),
    );
    await this.shard.write([['unset', 'outbox', id]]);
  }
}
