import { type Source, sources } from '../events/events.ts';

/** Up to this many ids a scan is as quick as a map, and takes a tenth of the memory. */
const scanLimit = 512;

/** A 52-bit number for an event. Its top bits are the source, so an agent cannot craft an id that hides a hook's event. */
function fingerprint(source: Source, id: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let i = 0; i < id.length; i++) {
    const unit = id.charCodeAt(i);
    low = Math.imul(low ^ unit, 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ unit, 0xc2b2ae35);
    high ^= high >>> 13;
  }
  return (sources.indexOf(source) * 2 ** 18 + (high >>> 14)) * 2 ** 32 + (low >>> 0);
}

/** The events that a session has folded, in order. An event's position here is its `seq`. */
export class SeenIds {
  readonly fingerprints: number[] = [];
  private index: Map<number, number> | undefined;

  get count(): number {
    return this.fingerprints.length;
  }

  /** The event's position, or -1. */
  seqOf(source: Source, id: string): number {
    const wanted = fingerprint(source, id);
    if (this.count <= scanLimit) return this.fingerprints.indexOf(wanted);
    this.index ??= new Map();
    for (let seq = this.index.size; seq < this.count; seq++)
      this.index.set(this.fingerprints[seq] as number, seq);
    return this.index.get(wanted) ?? -1;
  }

  add(source: Source, id: string): void {
    this.fingerprints.push(fingerprint(source, id));
  }
}
