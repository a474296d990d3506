import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { limits } from '../limits.ts';
import { Run } from './run.ts';

const bytesOf = (path: string, start: number, end: number): AsyncIterable<Buffer> | Buffer[] =>
  end > start ? createReadStream(path, { start, end: end - 1, highWaterMark: 1024 * 1024 }) : [];

/** The mark that a `Tail` would have after reading this many bytes of the file as it is now. */
export async function markOf(path: string, bytes: number): Promise<string> {
  const hash = createHash('sha256');
  const length = Math.min(bytes, limits.markBytes);
  for (const start of [0, bytes - length])
    for await (const chunk of bytesOf(path, start, start + length)) hash.update(chunk);
  return hash.digest('hex').slice(0, 16);
}

/** A JSON Lines file that is read as it grows. */
export class Tail {
  readonly run: Run;
  readonly #path: string;
  #first: Buffer = Buffer.alloc(0);
  #last: Buffer = Buffer.alloc(0);

  private constructor(path: string) {
    this.#path = path;
    this.run = new Run(path);
  }

  /** The reader as it stood after this many bytes, rebuilt by reading up to there again. */
  static async restore(path: string, bytes: number, settled = false): Promise<Tail> {
    const tail = new Tail(path);
    for await (const _ of tail.read(0, bytes)) tail.run.takeEvents();
    if (settled) tail.run.end(true);
    tail.run.takeEvents();
    tail.run.takeProblems();
    return tail;
  }

  /** It comes from the bytes that were read, so it also shows a file that was replaced meanwhile. */
  get mark(): string {
    return createHash('sha256').update(this.#first).update(this.#last).digest('hex').slice(0, 16);
  }

  /** Gives the run the next part of the file, and pauses after each chunk. */
  async *read(start: number, end: number): AsyncGenerator<void> {
    const { markBytes } = limits;
    for await (const chunk of bytesOf(this.#path, start, end)) {
      this.#first = Buffer.concat([this.#first, chunk.subarray(0, markBytes - this.#first.length)]);
      this.#last = Buffer.concat([this.#last, chunk.subarray(-markBytes)]).subarray(-markBytes);
      this.run.write(chunk);
      yield;
    }
    if (end > start) this.run.readIfWhole();
  }
}
