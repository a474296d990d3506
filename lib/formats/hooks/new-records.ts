import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { embedded, type Json, string } from '../common/json.ts';
import { digest } from '../common/transcript.ts';
import type { Notes } from './call.ts';

/** Between two hook calls a session file grows by a few records. Of anything more than this, only the end is read. */
const mostBytes = 32 * 1024 * 1024;

function bytesOf(path: string, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  const file = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

/**
 * The whole lines that a runtime's session file has gained since the last hook call, each with a key that names its place.
 * The first call only notes where the file ends, since what it holds then is history. Undefined if there is no file.
 */
export function newRecords(notes: Notes, given: unknown): [Json, string][] | undefined {
  const path = string(given);
  if (!path) return undefined;
  const file = digest(path);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) {
    notes.put(`read ${file}`, '0');
    return undefined;
  }
  const start = Math.max(
    Math.min(Number(notes.get(`read ${file}`) ?? size), size),
    size - mostBytes,
  );
  const bytes = bytesOf(path, start, size);
  const records: [Json, string][] = [];
  let at = 0;
  for (let end = bytes.indexOf('\n'); end >= 0; at = end + 1, end = bytes.indexOf('\n', at)) {
    const record = embedded(bytes.toString('utf8', at, end));
    if (record) records.push([record, `${file}-${start + at}`]);
  }
  notes.put(`read ${file}`, `${start + at}`);
  return records;
}
