import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, open, type RootDatabase } from 'lmdb';
import { Fatal } from '../log/log.ts';

export const fileFormat = 1;
const defaultPartitions = 4;

export type StoredRecord = [
  timeMs: number,
  key: string,
  value: Buffer | null,
  headers: [string, string][],
];

export interface Lease {
  holder: string;
  pid: number;
  untilMs: number;
}

/** The tables of the one LMDB file. Any number of processes may have it open. */
export interface DataFile {
  root: RootDatabase;
  /** Fixed when the file is made. */
  partitions: number;
  records: Database<StoredRecord, [topic: string, partition: number, offset: number]>;
  bounds: Database<{ first: number; end: number }, [topic: string, partition: number]>;
  offsets: Database<number, [topic: string, partition: number, group: string]>;
  leases: Database<Lease, [topic: string, group: string]>;
  schemas: Database<string, number>;
  state: Database<Buffer, Buffer>;
  /** Runs `change` in a transaction, all or nothing, and resolves once it is on disk. Concurrent calls share one sync. */
  write<T>(change: () => T): Promise<T>;
  close(): Promise<void>;
}

/** lmdb prints the cause of a failed commit, and rejects a second promise with it, which would end the process if unheard. */
function explain(error: Error & { commitError?: Promise<never> }, folder: string): never {
  if (!error.commitError) throw error;
  error.commitError.catch(() => {});
  throw new Error(`Cannot write to ${folder}. Its disk may be full.`);
}

export async function openFile(folder: string, partitions = defaultPartitions): Promise<DataFile> {
  // It holds agents' text and signing keys.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Without `overlappingSync`, a commit is on disk before any reader sees it.
  // `eventTurnBatching` makes a promise of its own, whose rejection on a full disk nobody could catch.
  const root = open({
    path: join(folder, 'debtwatch.mdb'),
    overlappingSync: false,
    eventTurnBatching: false,
  });
  const meta = root.openDB<{ format: number; partitions: number }, string>({
    name: 'meta',
    encoding: 'json',
  });
  const header = root.transactionSync(() => {
    const stored = meta.get('header');
    if (!stored) meta.putSync('header', { format: fileFormat, partitions });
    return stored ?? { format: fileFormat, partitions };
  });
  if (header.format > fileFormat) {
    await root.close();
    throw new Fatal(
      `The data in ${folder} has format ${header.format}, and this version reads up to ${fileFormat}. Upgrade Debtwatch.`,
    );
  }
  return {
    root,
    partitions: header.partitions,
    records: root.openDB({ name: 'records' }),
    bounds: root.openDB({ name: 'bounds' }),
    offsets: root.openDB({ name: 'offsets' }),
    leases: root.openDB({ name: 'leases' }),
    schemas: root.openDB({ name: 'schemas', encoding: 'string' }),
    state: root.openDB({ name: 'state', encoding: 'binary', keyEncoding: 'binary' }),
    write: async (change) => root.childTransaction(change).catch((error) => explain(error, folder)),
    close: () => root.close(),
  };
}
