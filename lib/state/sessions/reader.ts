import type { Evidence } from '../../core/citation.ts';
import { incidentOf, incidents, type StoredIncident } from '../../core/incidents.ts';
import type { Head, Session } from '../../core/session.ts';
import type { Entry } from '../../core/timeline.ts';
import type { Archive } from '../../platform/archive/archive.ts';
import { shardName } from '../../platform/commit/owner.ts';
import type { Log } from '../../platform/log/log.ts';
import { partitionOf } from '../../platform/log/partition.ts';
import type { Shard, Store } from '../../platform/store/store.ts';
import { sessionKey } from '../wire/messages.ts';
import { ArchivedSessions } from './archived.ts';
import { keys } from './layout.ts';
import { limits } from './limits.ts';
import { noIncidents, type Tally } from './listings.ts';
import { SessionSearch } from './search.ts';
import { load, sessionAt } from './state.ts';
import { type Citing, citationScore, readStub, type Stub, stubIn } from './stub.ts';
import { readTimeline } from './timeline.ts';

const parsed = <T>(text: string | undefined): T | undefined =>
  text === undefined ? undefined : JSON.parse(text);

const stubAt = async (shard: Shard, key: string) =>
  readStub((await shard.fields(keys.state(key), ['stub']))[0]);

/** Reads what the projectors have stored, from the Store or else from the archive. */
export class SessionReader {
  readonly archived: ArchivedSessions;
  readonly search = new SessionSearch(() => this.shards());
  private readonly log: Log;
  private readonly store: Store;
  private known: Shard[] | undefined;

  constructor(log: Log, store: Store, archive?: Archive) {
    this.log = log;
    this.store = store;
    this.archived = new ArchivedSessions(archive);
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
    const [fields = new Map()] = await shard.maps([keys.state(key)]);
    const stub = stubIn(fields);
    return stub ? (await this.archived.state(key, stub)).session : load(key, fields);
  }

  /** It never needs the archive, and so an archived session's head has only the parts that lists show. */
  async summary(tenant: string, id: string): Promise<{ head: Head; tally: Tally } | undefined> {
    const { shard, key } = await this.locate(tenant, id);
    const [head, tally, stub] = await shard.fields(keys.state(key), ['head', 'tally', 'stub']);
    if (head === undefined) return readStub(stub);
    return { head: JSON.parse(head), tally: parsed(tally) ?? noIncidents };
  }

  async head(tenant: string, id: string): Promise<Head | undefined> {
    return (await this.summary(tenant, id))?.head;
  }

  /** It spares a search for dismissals the reading of every archived session. */
  async isArchivedUndismissed(tenant: string, id: string): Promise<boolean> {
    const { shard, key } = await this.locate(tenant, id);
    return (await stubAt(shard, key))?.tally.dismissed === 0;
  }

  /** `patienceMs` bounds the wait for the archive. */
  async incident(
    tenant: string,
    id: string,
    kind: string,
    subject: string,
    patienceMs?: number,
  ): Promise<StoredIncident | undefined> {
    const { shard, key } = await this.locate(tenant, id);
    const field = `${incidents.name}:${kind} ${subject}`;
    const [row, stub] = await shard.fields(keys.state(key), [field, 'stub']);
    if (stub === undefined) return parsed(row);
    const { session } = await this.archived.state(key, readStub(stub) as Stub, patienceMs);
    return incidentOf(session, kind, subject);
  }

  async timeline(tenant: string, id: string, fromSeq: number, count: number): Promise<Entry[]> {
    const { shard, key } = await this.locate(tenant, id);
    // The session may be archived, or brought back, between any two reads.
    let stub = await stubAt(shard, key);
    let lines = stub ? [] : await readTimeline(shard, key, fromSeq, count);
    if (lines.length < count) stub ??= await stubAt(shard, key);
    if (stub) lines = await this.archived.timeline(key, stub, fromSeq, count);
    return lines.map((line) => JSON.parse(line));
  }

  /** Copies of a piece of evidence that sessions of the tenant cite: all in the Store, and the first few in the archive. */
  async evidence(tenant: string, hash: string): Promise<(Evidence & { session: string })[]> {
    const shards = await this.shards();
    const inStore = async () =>
      (await Promise.all(shards.map((shard) => shard.maps([keys.vault(tenant, hash)])))).flatMap(
        ([copies]) => [...(copies ?? [])],
      );
    const stored = await inStore();
    const score = citationScore(tenant, hash);
    const query = { min: score, max: score, limit: limits.archivedCopies };
    const citing = await Promise.all(
      shards.map((shard) => shard.ranking(keys.archivedEvidence, query)),
    );
    const archived = citing
      .flat()
      .map(({ member }) => sessionAt((JSON.parse(member) as Citing)[0]))
      .filter((session) => session.tenant === tenant)
      .slice(0, limits.archivedCopies);
    const fetched = await Promise.allSettled(
      archived.map(async ({ id }) => [id, await this.archivedCopy(tenant, id, hash)] as const),
    );
    // A session that was brought back between the two reads was in neither.
    if (stored.length + archived.length === 0) stored.push(...(await inStore()));
    const copies = [
      ...new Map([
        ...stored,
        ...fetched.flatMap((it) => (it.status === 'fulfilled' ? [it.value] : [])),
      ]),
    ].flatMap(([session, copy]) => (copy ? { session, ...JSON.parse(copy) } : []));
    const failure = fetched.find((it) => it.status === 'rejected');
    if (copies.length === 0 && failure) throw failure.reason;
    return copies;
  }

  /** One session's copy, which costs the same however many sessions cite it. Undefined once it is archived. */
  async evidenceIn(tenant: string, id: string, hash: string): Promise<Evidence | undefined> {
    const { shard } = await this.locate(tenant, id);
    const [copy] = await shard.fields(keys.vault(tenant, hash), [id]);
    return copy ? JSON.parse(copy) : undefined;
  }

  private async archivedCopy(tenant: string, id: string, hash: string) {
    const { shard, key } = await this.locate(tenant, id);
    const stub = await stubAt(shard, key);
    if (stub) return (await this.archived.state(key, stub)).evidence[hash];
    return (await shard.fields(keys.vault(tenant, hash), [id]))[0];
  }

  private async locate(tenant: string, id: string) {
    const key = sessionKey(tenant, id);
    const shards = await this.shards();
    return { key, shard: shards[partitionOf(key, shards.length)] as Shard };
  }
}
