// Current OpenClaw keeps its transcripts in SQLite, one row for what used to be a line.
import { createRequire } from 'node:module';
import { decompress } from 'fzstd';

interface Database {
  prepare(sql: string): { iterate(): Iterable<{ json: string | null; packed: Uint8Array | null }> };
  close(): void;
}

function open(path: string): Database {
  if (Number.parseInt(process.versions.node, 10) < 24)
    throw new Error("is a SQLite database: reading OpenClaw's needs Node 24, as OpenClaw does");
  const { DatabaseSync } = createRequire(import.meta.url)('node:sqlite');
  return new DatabaseSync(path, { readOnly: true });
}

/** The JSON text of every record, one session after another. */
export function* recordsInDatabase(path: string): Generator<string> {
  const database = open(path);
  try {
    const rows = database.prepare(
      'SELECT event_json AS json, event_zstd AS packed FROM transcript_events ORDER BY session_id, seq',
    );
    for (const { json, packed } of rows.iterate())
      yield packed ? Buffer.from(decompress(packed)).toString() : (json ?? '');
  } finally {
    database.close();
  }
}
