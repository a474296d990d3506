import { Fatal, type Log } from '../../platform/log/log.ts';
import type { Shard, Store, Write } from '../../platform/store/store.ts';
import { CredentialMirror, credentialKinds, entryOf } from './mirror.ts';

export const directoryFormat = 1;

/** Throws for a value that a later release wrote. */
function unwrap<T>(text: string): T {
  const stored = JSON.parse(text);
  if (stored.version > directoryFormat)
    throw new Fatal(
      `The directory holds format ${stored.version}, and this release reads ${directoryFormat}. Upgrade Debtwatch.`,
    );
  return stored.value;
}

/** What has to outlast both the Store and the event topic's retention. It is written to a compacted topic, and read from the Store. */
export class Directory {
  readonly mirror: CredentialMirror;
  private readonly log: Log;
  private readonly shard: Shard;

  constructor(log: Log, store: Store) {
    this.log = log;
    this.shard = store.shard('directory');
    this.mirror = new CredentialMirror(log, this.shard);
  }

  /** The record for one entry, for a service that sends it through its outbox. A kind has no slash. Undefined removes the entry. */
  static record(kind: string, id: string, value: unknown) {
    return {
      key: `${kind}/${id}`,
      value:
        value === undefined
          ? null
          : Buffer.from(JSON.stringify({ version: directoryFormat, value })),
    };
  }

  async put(kind: string, id: string, value: unknown): Promise<void> {
    const record = Directory.record(kind, id, value);
    await this.log.append('directory', [record]);
    if (credentialKinds.includes(kind)) await this.mirror.interrupt();
    await this.shard.write([
      record.value ? ['set', kind, id, record.value.toString()] : ['unset', kind, id],
    ]);
  }

  async get<T>(kind: string, id: string): Promise<T | undefined> {
    const [text] = await this.read(kind, () => this.shard.fields(kind, [id]));
    return text === undefined ? undefined : unwrap<T>(text);
  }

  async all<T>(kind: string): Promise<T[]> {
    const [entries] = await this.read(kind, () => this.shard.maps([kind]));
    return [...(entries?.values() ?? [])].map((text) => unwrap<T>(text));
  }

  /** The latest value of every entry on the topic, by kind and id. */
  async fromLog(): Promise<Map<string, Map<string, unknown>>> {
    const kinds = new Map<string, Map<string, unknown>>();
    for await (const { records } of this.log.read('directory')) {
      for (const { key, value } of records) {
        const [kind, id] = entryOf(key);
        const entries = kinds.get(kind) ?? new Map<string, unknown>();
        kinds.set(kind, entries);
        if (value) entries.set(id, unwrap(value.toString()));
        else entries.delete(id);
      }
    }
    return kinds;
  }

  /** Makes these entries from the topic all that the Store has of their kind. */
  async restore(kind: string, entries: Map<string, unknown>): Promise<void> {
    const writes = [...entries].map(
      ([id, value]): Write => [
        'set',
        kind,
        id,
        JSON.stringify({ version: directoryFormat, value }),
      ],
    );
    await this.shard.write([['drop', kind], ...writes]);
  }

  private read<T>(kind: string, read: () => Promise<T>): Promise<T> {
    return credentialKinds.includes(kind) ? this.mirror.checked(read) : read();
  }
}
