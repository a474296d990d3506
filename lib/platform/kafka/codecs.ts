import { createRequire } from 'node:module';
import { decompress as unzstd } from 'fzstd';
import kafkajs from 'kafkajs';

const snappy: { uncompress(block: Buffer): Buffer } = createRequire(import.meta.url)('snappyjs');

const javaMagic = Buffer.from('\x82SNAPPY\0', 'latin1');

/** librdkafka writes one bare block. Java writes a 16-byte header, then blocks that each follow their length. */
function unsnappy(bytes: Buffer): Buffer {
  if (!bytes.subarray(0, javaMagic.length).equals(javaMagic)) return snappy.uncompress(bytes);
  const blocks: Buffer[] = [];
  for (let at = 16; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(snappy.uncompress(bytes.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat(blocks);
}

/** Other producers choose their own compression, and kafkajs by itself reads only gzip. Debtwatch writes uncompressed. */
export function registerCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  codecs[types.Snappy] = () => ({ decompress: unsnappy });
  codecs[types.LZ4] = () => ({ decompress: async (bytes: Buffer) => (await import('lz4-napi')).decompressFrame(bytes) });
  codecs[types.ZSTD] = () => ({ decompress: (bytes: Buffer) => Buffer.from(unzstd(bytes)) });
}
