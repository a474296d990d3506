import type { Wakes } from '../../lib/platform/commit/wakes.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { discarding, erasure, type Stub, stubIn } from '../../lib/state/sessions/stub.ts';
import { parked } from './parking.ts';
import type { Arrived } from './session-run.ts';

/** What one batch does with archived sessions. None of it needs the archive, so none of it waits for one that is down. */
export class Stubs {
  /** The stored maps of the archived sessions that the batch has met. */
  readonly found = new Map<string, Map<string, string>>();
  private readonly erased = new Set<string>();
  private readonly writes: Write[];
  private readonly wakes: Wakes;
  private readonly auditMs: number;

  constructor(writes: Write[], wakes: Wakes, auditMs: number) {
    this.writes = writes;
    this.wakes = wakes;
    this.auditMs = auditMs;
  }

  met = (key: string): boolean => this.found.has(key) || this.erased.has(key);

  /** True if the record is for an archived session, and has been dealt with. */
  hold(key: string, arrived: Arrived): boolean {
    const fields = this.found.get(key);
    if (!fields) return false;
    const { reading, logMs } = arrived;
    if (reading.kind === 'deletion' || this.endMs(fields) <= logMs) return this.erase(key, fields);
    if (reading.kind === 'event') {
      fields.set('parkedMs', `${logMs}`);
      this.writes.push(
        parked(key, arrived),
        ['set', keys.state(key), 'parkedMs', `${logMs}`],
        ['rank', keys.toRestore, logMs, key],
      );
    }
    return true;
  }

  /** True if the wake is an archived session's, whose audit period goes on. */
  wake(key: string): boolean {
    const fields = this.found.get(key);
    if (!fields) return false;
    if (this.endMs(fields) <= this.wakes.logMs) return this.erase(key, fields);
    this.writes.push(this.wakes.set(key, this.endMs(fields)));
    return true;
  }

  /** A parked record extends the audit period, as it will once it is folded. */
  private endMs(fields: Map<string, string>): number {
    return Number(fields.get('parkedMs') ?? stubIn(fields)?.head.lastLogMs) + this.auditMs;
  }

  private erase(key: string, fields: Map<string, string>): false {
    const stub = stubIn(fields) as Stub;
    for (const write of erasure(key, stub)) this.writes.push(write);
    this.writes.push(discarding(key, stub.head));
    this.found.delete(key);
    this.erased.add(key);
    return false;
  }
}
