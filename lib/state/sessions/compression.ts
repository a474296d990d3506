import { promisify } from 'node:util';
import { brotliCompress, brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

/** Quality 5 takes five times as long as 1 and saves a fifth. */
const qualities = { quickly: 1, tightly: 5 };

const optionsOf = (how: keyof typeof qualities) => ({
  params: { [constants.BROTLI_PARAM_QUALITY]: qualities[how], [constants.BROTLI_PARAM_LGWIN]: 16 },
});

/**
 * For what a commit stores. In the thread pool a batch would hold hundreds of encoders at once, and
 * their memory would make V8 collect the whole heap every second.
 */
export const compress = (text: string, how: keyof typeof qualities): Buffer =>
  brotliCompressSync(text, optionsOf(how));

/** For the archive's objects, which are few and large. It runs in the thread pool, beside the fold. */
export const compressAside = (text: string): Promise<Buffer> =>
  promisify(brotliCompress)(text, optionsOf('tightly'));

export const expand = (bytes: Uint8Array): string => brotliDecompressSync(bytes).toString();
