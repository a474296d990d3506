import type { Event } from '../../events/events.ts';
import type { Gateway } from '../gateway.ts';
import { type Spool, spoolOf } from '../hooks/spool.ts';
import { limits } from '../limits.ts';

/** Sends in the background from the hook's spool, so that neither an outage nor a restart loses events. */
export class Courier {
  readonly #spool: Spool;
  readonly #warn: (error: unknown) => void;
  #timer: NodeJS.Timeout | undefined;
  #isFailing = false;

  constructor(gateway: Gateway, warn: (error: unknown) => void) {
    this.#spool = spoolOf(gateway);
    this.#warn = warn;
  }

  add(events: Event[]): void {
    this.#spool.add(events);
    if (events.length > 0) this.#sendAfter(limits.lingerMs);
  }

  /** Rejects unless all is sent within the time. */
  flush(timeoutMs: number): Promise<void> {
    return this.#spool.send(timeoutMs, this.#warn);
  }

  #sendAfter(ms: number): void {
    this.#timer ??= setTimeout(() => this.#send(), ms).unref();
  }

  async #send(): Promise<void> {
    this.#timer = undefined;
    try {
      await this.flush(limits.answerMs);
      this.#isFailing = false;
    } catch (error) {
      // One warning for an outage, however long it lasts.
      if (!this.#isFailing) this.#warn(error);
      this.#isFailing = true;
      this.#sendAfter(limits.resendPauseMs);
    }
  }
}
