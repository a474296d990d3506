import type { Evidence } from '../../core/evidence.ts';
import { incidents, type StoredIncident } from '../../core/incidents.ts';
import type { Head, Session } from '../../core/session.ts';
import type { Entry } from '../../core/timeline.ts';
import { shardName } from '../../platform/commit/owner.ts';
import type { Log } from '../../platform/log/log.ts';
import { partitionOf } from '../../platform/log/partition.ts';
import type { Shard, Store } from '../../platform/store/store.ts';
import { sessionKey } from '../wire/messages.ts';
import { keys, load } from './layout.ts';

/** Reads what the projectors have stored. */
export class SessionReader {
  private readonly log: Log;
  private readonly store: Store;
  private known: Shard[] | undefined;

  constructor(log: Log, store: Store) {
    this.log = log;
    this.store = store;
  }

  /** The projectors' shards, by partition. */
  async shards(): Promise<Shard[]> {
    this.known ??= Array.from({ length: await this.log.partitions('events') }, (_, n) =>
      this.store.shard(shardName('projector', n)),
    );
    return this.known;
  }

  async session(tenant: string, id: string): Promise<Session | undefined> {
    const { shard, key } = await this.locate(tenant, id);
    const [fields] = await shard.maps([keys.state(key)]);
    return fields && load(key, fields);
  }

  head(tenant: string, id: string): Promise<Head | undefined> {
    return this.field(tenant, id, 'head');
  }

  /** One row of one of the session's tables, without loading the rest. */
  row<Row>(
    tenant: string,
    id: string,
    table: { name: string },
    row: string,
  ): Promise<Row | undefined> {
    return this.field(tenant, id, `${table.name}:${row}`);
  }

  incident(
    tenant: string,
    id: string,
    kind: string,
    subject: string,
  ): Promise<StoredIncident | undefined> {
    return this.row(tenant, id, incidents, `${kind} ${subject}`);
  }

  async timeline(tenant: string, id: string, fromSeq: number, count: number): Promise<Entry[]> {
    const { shard, key } = await this.locate(tenant, id);
    return (await shard.slice(keys.timeline(key), fromSeq, count)).map((entry) =>
      JSON.parse(entry),
    );
  }

  /** Every copy of a piece of evidence that sessions of the tenant cite. */
  async evidence(tenant: string, hash: string): Promise<(Evidence & { session: string })[]> {
    const found = await Promise.all(
      (await this.shards()).map((shard) => shard.maps([keys.vault(tenant, hash)])),
    );
    return found.flatMap(([copies]) =>
      [...(copies ?? [])].map(([session, copy]) => ({ session, ...JSON.parse(copy) })),
    );
  }

  private async field<T>(tenant: string, id: string, field: string): Promise<T | undefined> {
    const { shard, key } = await this.locate(tenant, id);
    const [text] = await shard.fields(keys.state(key), [field]);
    return text === undefined ? undefined : JSON.parse(text);
  }

  private async locate(tenant: string, id: string) {
    const key = sessionKey(tenant, id);
    const shards = await this.shards();
    return { key, shard: shards[partitionOf(key, shards.length)] as Shard };
  }
}
