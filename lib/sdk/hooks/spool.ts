import { randomUUID } from 'node:crypto';
import type { Event } from '../../events/events.ts';
import { redact } from '../../events/redaction.ts';
import { digest } from '../../formats/common/transcript.ts';
import { deliver, eventOf } from '../delivery.ts';
import type { Gateway } from '../gateway.ts';
import { limits } from '../limits.ts';
import { type Folder, folderOf } from './folder.ts';

/**
 * The hook's buffer. Events stay on disk until the log has them, because a lost action would look like an unkept promise.
 * Every process sends from the oldest on, which keeps the order. What two of them both send is a repeat, and is dropped.
 */
export class Spool {
  readonly #folder: Folder;
  readonly #gateway: Gateway;
  readonly #capacity: number;

  constructor(folder: Folder, gateway: Gateway, capacity: number = limits.spooledCalls) {
    this.#folder = folder;
    this.#gateway = gateway;
    this.#capacity = capacity;
  }

  add(events: Event[]): void {
    const [first] = events;
    if (!first) return;
    const lossName = `loss ${digest(first.session)}`;
    const earlier = this.#folder
      .take(lossName)
      .map((text): Event & { count: number } => JSON.parse(text));
    if (this.#folder.names('events ').length < this.#capacity)
      this.#put([...earlier, ...events.map(redact)]);
    else {
      const count = earlier.reduce((sum, loss) => sum + loss.count, events.length);
      this.#folder.put(
        `${lossName} ${process.pid}`,
        JSON.stringify(eventOf(first, { type: 'events.dropped', count })),
      );
    }
  }

  #put(events: Event[]): void {
    const microseconds = Math.round((performance.timeOrigin + performance.now()) * 1000);
    this.#folder.put(`events ${microseconds} ${randomUUID().slice(0, 8)}`, JSON.stringify(events));
  }

  /** Whether the last send timed out a moment ago. */
  get paused(): boolean {
    return Math.abs(Date.now() - Number(this.#folder.get('timeout') ?? 0)) < limits.hookPauseMs;
  }

  /** Rejects unless all is sent within the time. */
  async send(timeoutMs: number, onRefused: (refusal: Error) => void): Promise<void> {
    const signal = AbortSignal.timeout(timeoutMs);
    const names = this.#folder.names('events ');
    try {
      while (names.length > 0) {
        const batch = new Map<string, string>();
        for (
          let chars = 0;
          names.length > 0 && batch.size < limits.sendEvents && chars < limits.sendChars;
        ) {
          const name = names.shift() as string;
          batch.set(name, this.#folder.get(name) ?? '');
          chars += batch.get(name)?.length ?? 0;
        }
        await deliver(
          (events) => this.#gateway.send(events, { signal }),
          [...batch.values()].flatMap(eventsIn),
          (_, refusal) => onRefused(refusal),
        );
        for (const name of batch.keys()) this.#folder.delete(name);
      }
      this.#folder.delete('timeout');
    } catch (error) {
      if (signal.aborted) this.#folder.put('timeout', `${Date.now()}`);
      throw error;
    }
  }
}

/** One spool for each credential, or a tenant could be sent another's events. */
export const spoolOf = (gateway: Gateway): Spool =>
  new Spool(folderOf('spool', gateway.url, gateway.token), gateway);

/** A file that a power cut left unfinished must not hold up the rest. */
function eventsIn(text: string): Event[] {
  try {
    return JSON.parse(text);
  } catch {
    return [];
  }
}
