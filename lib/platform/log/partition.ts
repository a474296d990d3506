import { limits } from '../limits.ts';
import type { NewRecord } from './log.ts';

const mix = 0x5bd1e995;
const scratch = Buffer.allocUnsafe(4096);

/** The partition that Java's and kafkajs's producers choose: murmur2 of the key's UTF-8 bytes. */
export function partitionOf(key: string | Buffer, count: number): number {
  const fits = typeof key === 'string' && key.length * 3 <= scratch.length;
  const bytes = fits ? scratch : typeof key === 'string' ? Buffer.from(key) : key;
  const length = fits ? scratch.write(key) : bytes.length;
  const whole = length & ~3;
  let hash = 0x9747b28c ^ length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), mix);
    hash = Math.imul(hash, mix) ^ Math.imul(word ^ (word >>> 24), mix);
  }
  if (length > whole) hash = Math.imul(hash ^ bytes.readUIntLE(whole, length - whole), mix);
  hash = Math.imul(hash ^ (hash >>> 13), mix);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % count;
}

/** No less than the record takes in a Kafka batch. */
export function bytesOf({ key, value, headers }: NewRecord): number {
  let bytes = 32 + Buffer.byteLength(key) + (value?.length ?? 0);
  if (headers)
    for (const [name, text] of Object.entries(headers))
      bytes += 8 + Buffer.byteLength(name) + Buffer.byteLength(text);
  return bytes;
}

export class RecordTooLarge extends RangeError {}

/** Throws for a record that the log would refuse for good, so that an append fails before it has written anything. */
export function byPartition(records: NewRecord[], count: number): Map<number, NewRecord[]> {
  const groups = new Map<number, NewRecord[]>();
  for (const record of records) {
    const partition = record.partition ?? partitionOf(record.key, count);
    if (!(partition >= 0 && partition < count))
      throw new RangeError(`There is no partition ${partition} in a topic of ${count}`);
    const bytes = bytesOf(record);
    if (bytes > limits.recordBytes)
      throw new RecordTooLarge(
        `A record of ${bytes} bytes is over the limit of ${limits.recordBytes}`,
      );
    const group = groups.get(partition);
    if (group) group.push(record);
    else groups.set(partition, [record]);
  }
  return groups;
}
