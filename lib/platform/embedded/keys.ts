import { createHash } from 'node:crypto';

/** LMDB takes keys of up to 1,978 bytes, and one of ours holds two texts. */
export const inlineBytes = 512;

/** What follows a Store key in an LMDB key. */
export const tags = {
  /** Then the field. Holds its value. */
  field: 1,
  /** Then the index. Holds the value. */
  item: 2,
  /** Holds the length of the list. */
  length: 3,
  /** Then the member. Holds its score. */
  member: 4,
  /** Then the score and the member. Holds the member. */
  ranked: 5,
} as const;

/** The text's bytes or, where they are too many, their start and a hash of them all. */
export function bounded(text: string): Buffer {
  const bytes = Buffer.from(text);
  if (bytes.length <= inlineBytes) return bytes;
  return Buffer.concat([
    bytes.subarray(0, inlineBytes),
    createHash('sha256').update(bytes).digest(),
  ]);
}

/** What all LMDB keys of one Store key start with, and those of no other. */
export function prefixOf(shard: Buffer, key: string): Buffer {
  const name = bounded(key);
  return Buffer.concat([shard, Buffer.of(name.length >> 8, name.length & 0xff), name]);
}

export const keyOf = (prefix: Buffer, tag: number, ...rest: Buffer[]) =>
  Buffer.concat([prefix, Buffer.of(tag), ...rest]);

/** The range of all LMDB keys that start with the prefix. Neither a tag nor a length nor UTF-8 text starts with 0xff. */
export const under = (prefix: Buffer) => ({
  start: prefix,
  end: Buffer.concat([prefix, Buffer.of(0xff)]),
});

/** Eight bytes that sort as the number does. */
export function sortable(number: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeDoubleBE(Math.abs(number));
  bytes.writeUInt8(bytes.readUInt8() | 0x80);
  if (number < 0) for (const [at, byte] of bytes.entries()) bytes[at] = ~byte;
  return bytes;
}
