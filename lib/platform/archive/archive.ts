/**
 * Cheap storage for what is kept long and seldom read: a folder, or a bucket. A name is a path of
 * letters, digits and dashes.
 */
export interface Archive {
  /** Once this resolves the object survives a crash. Nobody ever reads a part of one. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** `patienceMs` shortens the wait for a server. */
  get(name: string, patienceMs?: number): Promise<Buffer | undefined>;
  /** Removes every object directly in a folder. One that is not there is no error. */
  removeFolder(folder: string): Promise<void>;
  /** Makes the bucket, unless it exists. True if it was made. A folder needs no making. */
  create?(): Promise<boolean>;
}
