import { hash } from 'node:crypto';

/** More than any Prometheus takes from one process. Each place is 8 bytes. */
const mostPlaces = 2 ** 22;

/** The names that get metric series of their own: the first to ask, on whichever thread of the process. */
export class SeriesPlaces {
  /** A digest of the name in each place that is taken. Another thread's instance is made from this. */
  readonly shared: BigInt64Array;
  /** The places that this thread has looked at. */
  private readonly digests = new Set<bigint>();
  private readonly names = new Set<string>();

  constructor(places: number | BigInt64Array) {
    this.shared =
      typeof places === 'number'
        ? new BigInt64Array(new SharedArrayBuffer(8 * Math.min(places, mostPlaces)))
        : places;
  }

  /** Whether the name has a place, or can take one. */
  admits(name: string): boolean {
    if (this.names.has(name)) return true;
    const { digests, shared } = this;
    // Never zero, which marks a free place.
    const digest = hash('sha256', name, 'buffer').readBigInt64LE() | 1n;
    while (!digests.has(digest) && digests.size < shared.length)
      digests.add(Atomics.compareExchange(shared, digests.size, 0n, digest) || digest);
    if (digests.has(digest)) this.names.add(name);
    return digests.has(digest);
  }
}
