// Kafka's record batches (magic 2). kafkajs's decoder inflates whatever it is given, and overflows the stack on a batch of
// some 125,000 records; either would stop a partition for good.
import { limits } from '../limits.ts';
import type { LogRecord } from '../log/log.ts';
import { codecs } from './codecs.ts';

export interface Aborted {
  producerId: bigint;
  firstOffset: bigint;
}

/** Where a batch's fields start. Its length counts from `lengthEnd`. */
const at = {
  length: 8,
  lengthEnd: 12,
  magic: 16,
  attributes: 21,
  lastDelta: 23,
  maxTime: 35,
  producer: 43,
  count: 57,
  records: 61,
};
const flags = { codec: 0x07, transactional: 0x10, control: 0x20 };

class Cursor {
  at = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** A zigzag varint. Only a time can be over 32 bits, and those are skipped. */
  varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.#bytes[this.at++];
      if (byte === undefined) throw new Error('it is cut short');
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return (value >>> 1) ^ -(value & 1);
    }
  }

  sized(): Buffer | null {
    const length = this.varint();
    if (length < 0) return null;
    this.at += length;
    return this.#bytes.subarray(this.at - length, this.at);
  }
}

/** Adds the batch's records from offset `from`, while there is room, and gives how many bytes it inflated to. */
function unpack(batch: Buffer, from: number, records: LogRecord[]): number {
  const codec = codecs[batch.readInt16BE(at.attributes) & flags.codec];
  if (!codec) throw new Error('its compression is unknown');
  const bytes = codec(batch.subarray(at.records));
  const first = Number(batch.readBigInt64BE(0));
  // Under LogAppendTime, which the topics must have, this is the time of every record.
  const timeMs = Number(batch.readBigInt64BE(at.maxTime));
  const cursor = new Cursor(bytes);
  for (
    let left = batch.readInt32BE(at.count);
    left > 0 && records.length < limits.fetchRecords;
    left--
  ) {
    const length = cursor.varint();
    const end = cursor.at + length;
    cursor.at += 1;
    cursor.varint();
    const offset = first + cursor.varint();
    if (offset >= from) {
      const record: LogRecord = {
        offset,
        timeMs,
        key: cursor.sized(),
        value: cursor.sized(),
        headers: {},
      };
      // Of a header that is repeated, the last counts.
      for (let headers = Math.min(cursor.varint(), limits.recordHeaders); headers > 0; headers--)
        record.headers[`${cursor.sized()}`] = cursor.sized()?.toString() ?? '';
      records.push(record);
    }
    cursor.at = end;
  }
  return bytes.length;
}

/**
 * The committed records from offset `from` in one partition's part of a fetch, up to a bounded amount, and where to fetch next.
 * A batch that cannot be read becomes one record that has a `problem`.
 */
export function recordsOf(
  bytes: Buffer,
  from: number,
  aborted: Aborted[],
): { records: LogRecord[]; next: number } {
  const records: LogRecord[] = [];
  const toAbort = aborted.toSorted((a, b) => Number(b.firstOffset - a.firstOffset));
  const aborting = new Set<bigint | undefined>();
  let next = from;
  for (
    let start = 0, inflated = 0;
    start + at.records <= bytes.length && inflated < limits.fetchInflatedBytes;
  ) {
    const end = start + at.lengthEnd + bytes.readInt32BE(start + at.length);
    // The broker cuts the last batch wherever the fetch is full.
    if (end > bytes.length) break;
    const batch = bytes.subarray(start, end);
    start = end;
    if (batch[at.magic] !== 2)
      throw new Error('The topic holds records in a format from before Kafka 0.11');
    const first = Number(batch.readBigInt64BE(0));
    const last = first + batch.readInt32BE(at.lastDelta);
    const [attributes, producer] = [
      batch.readInt16BE(at.attributes),
      batch.readBigInt64BE(at.producer),
    ];
    while ((toAbort.at(-1)?.firstOffset ?? Number.POSITIVE_INFINITY) <= last)
      aborting.add(toAbort.pop()?.producerId);
    if (attributes & flags.control) aborting.delete(producer);
    else if (
      batch.readInt32BE(at.count) > 0 &&
      !(attributes & flags.transactional && aborting.has(producer))
    ) {
      const before = records.length;
      try {
        inflated += unpack(batch, from, records);
      } catch (error) {
        const problem = `the batch of offsets ${first} to ${last} was passed over: ${(error as Error).message}`;
        records.length = before;
        records.push({
          offset: last,
          timeMs: Number(batch.readBigInt64BE(at.maxTime)),
          key: null,
          value: null,
          headers: {},
          problem,
        });
        inflated += limits.inflatedBytes;
      }
      if (records.length >= limits.fetchRecords)
        return { records, next: (records.at(-1) as LogRecord).offset + 1 };
    }
    next = Math.max(next, last + 1);
  }
  return { records, next };
}
