import { promisify } from 'node:util';
import { brotliCompress, brotliDecompressSync, constants } from 'node:zlib';

const brotli = promisify(brotliCompress);

/** Higher qualities save a few percent for twice the time. The window is 256 kB. */
const params = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 18 };

/** It runs in Node's thread pool, and so on another core than the fold if there is one. */
export const compress = (text: string): Promise<Buffer> => brotli(text, { params });

export const expand = (bytes: Uint8Array): string => brotliDecompressSync(bytes).toString();
