import { type Json, object, string } from '../common/json.ts';
import { timeOf } from '../common/transcript.ts';
import { limits } from '../limits.ts';

/** Codex's ids are UUIDs of version 7, which sort by the time when they were made. */
const sortsByTime = (id: unknown) => typeof id === 'string' && /^[\da-f]{8}-[\da-f]{4}-7/.test(id);

const timeMs = (record: Json) => Date.parse(timeOf(record.timestamp) ?? '');

/**
 * A forked thread's file opens with a copy of its parent's history, which is not its own work.
 * Given the file's first record, this gives a test for each record in turn: is it part of that copy?
 */
export function inheritanceOf(first: Json): (record: Json, position: number) => boolean {
  const meta = first.type === 'session_meta' ? object(first.payload) : {};
  const start = meta.subagent_history_start_ordinal;
  if (typeof start === 'number')
    return ({ ordinal }, position) => (typeof ordinal === 'number' ? ordinal : position) < start;

  let copying = string(meta.forked_from_id) !== undefined;
  let datesTurns = false;
  return (record) => {
    if (!copying) return false;
    const { turn_id: turn, output } = object(record.payload);
    // The note that ends a copy is itself copied to a fork of a fork, so ids come first.
    if (turn !== undefined) datesTurns = sortsByTime(turn) && sortsByTime(meta.id);
    const isOwn = datesTurns
      ? (string(turn) ?? '').slice(0, 13) >= `${meta.id}`.slice(0, 13)
      : string(output)?.startsWith('You are the newly spawned agent');
    copying = !isOwn && !(timeMs(record) - timeMs(first) > limits.forkCopyMs);
    return copying;
  };
}
