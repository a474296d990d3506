import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { limits } from '../limits.ts';

const require = createRequire(import.meta.url);

const tooLarge = () => new Error(`it is over ${limits.inflatedBytes} bytes once decompressed`);

/** Joins the blocks that `inflate` hands over, and stops it at the limit. */
function joined(inflate: (add: (block: Uint8Array) => void) => void): Buffer {
  const blocks: Uint8Array[] = [];
  let bytes = 0;
  inflate((block) => {
    bytes += block.length;
    if (bytes > limits.inflatedBytes) throw tooLarge();
    blocks.push(block);
  });
  return Buffer.concat(blocks);
}

const javaMagic = Buffer.from('\x82SNAPPY\0', 'latin1');

/** librdkafka writes one bare block. Java writes a 16-byte header, then blocks that each follow their length. */
function unsnappy(bytes: Buffer): Buffer {
  const block = (part: Buffer): Buffer =>
    require('snappyjs').uncompress(part, limits.inflatedBytes);
  if (!bytes.subarray(0, javaMagic.length).equals(javaMagic)) return block(bytes);
  return joined((add) => {
    for (let at = 16; at < bytes.length; at += 4 + bytes.readUInt32BE(at))
      add(block(bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at))));
  });
}

/** The library takes no limit, so the frame's block headers are added up first. A block grows at most 255 times. */
function unlz4(bytes: Buffer): Buffer {
  const flags = bytes.readUInt8(4);
  const blockBytes = 1 << (8 + 2 * ((bytes.readUInt8(5) >> 4) & 7));
  const checksumBytes = flags & 0x10 ? 4 : 0;
  let most = 0;
  for (let at = 7 + (flags & 0x08) + 4 * (flags & 0x01); bytes.readUInt32LE(at) !== 0; ) {
    const size = bytes.readUInt32LE(at) & 0x7fffffff;
    most += Math.min(blockBytes, 255 * size);
    at += 4 + size + checksumBytes;
  }
  if (most > limits.inflatedBytes) throw tooLarge();
  return require('lz4-napi').decompressFrameSync(bytes);
}

/** By the number in a batch's attributes. Other producers choose their own compression; Debtwatch writes with none. */
export const codecs: ((bytes: Buffer) => Buffer)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes, { maxOutputLength: limits.inflatedBytes }),
  unsnappy,
  unlz4,
  (bytes) => joined((add) => new Decompress(add).push(bytes, true)),
];
