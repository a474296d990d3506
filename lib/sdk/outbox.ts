import type { Event } from '../events/events.ts';
import { limits as platformLimits } from '../platform/limits.ts';
import { deliver, eventOf, type Send, type Sender } from './delivery.ts';
import { limits } from './limits.ts';

interface Waiter {
  /** How many events have to have left the queue. */
  count: number;
  patient: boolean;
  settle(sent: boolean): void;
}

const sizeOf = (event: Event) =>
  Object.values(event).reduce(
    (chars: number, field) => chars + (typeof field === 'string' ? field.length : 64),
    0,
  );

/** Outboxes with events that have not had their last chance before the process ends. */
const unsent = new Set<Outbox>();

function sendBeforeExit(): void {
  for (const outbox of unsent) void outbox.flush(limits.briefWaitMs, false);
  unsent.clear();
}

/**
 * A bounded queue that is sent in the background, one batch at a time and in order.
 * When it is full the newest events are dropped, so that `events.dropped` stands where the gap is.
 */
export class Outbox {
  dropped = 0;
  readonly #send: Send;
  readonly #capacity: number;
  readonly #onError: (error: unknown) => void;
  readonly #queue: Event[] = [];
  readonly #losses = new Map<string, Sender & { count: number }>();
  readonly #waiters = new Set<Waiter>();
  #chars = 0;
  #left = 0;
  #failures = 0;
  #sending = false;
  #closed = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(send: Send, capacity: number, onError: (error: unknown) => void) {
    this.#send = send;
    this.#capacity = capacity;
    this.#onError = onError;
    if (!process.listeners('beforeExit').includes(sendBeforeExit))
      process.on('beforeExit', sendBeforeExit);
  }

  get buffered(): number {
    return this.#queue.length;
  }

  add(event: Event): void {
    if (this.#closed)
      this.lose(event, new Error('an event was dropped, because the client is closed'));
    else if (this.#isFull())
      this.lose(event, new Error('the buffer is full, so new events are being dropped'));
    else {
      this.#admitLoss(event.session);
      this.#push(event);
    }
  }

  /** Counts an event that will never be sent, and tells its session as soon as there is room. */
  lose({ session, agent }: Sender, why: unknown): void {
    this.dropped += 1;
    const loss = this.#losses.get(session) ?? { session, agent, count: 0 };
    loss.count += 1;
    if (loss.count === 1 && this.#losses.size < limits.lossySessions)
      this.#losses.set(session, loss);
    if (!this.#isFull()) this.#admitLoss(session);
    this.#onError(why);
  }

  /** Whether all that was added so far has been sent within the time. Unless `patient`, one failed attempt is a no. */
  flush(timeoutMs: number, patient: boolean): Promise<boolean> {
    if (this.#queue.length === 0) return Promise.resolve(true);
    if (this.#closed) return Promise.resolve(false);
    return new Promise((resolve) => {
      const settle = (sent: boolean) => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        resolve(sent);
      };
      // This timer is all that keeps the process alive meanwhile.
      const timer = setTimeout(settle, timeoutMs, false);
      const waiter = {
        count: this.#left + this.#queue.length + this.#losses.size,
        patient,
        settle,
      };
      this.#waiters.add(waiter);
      void this.#drain();
    });
  }

  /** Gives up on what is still queued. */
  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    unsent.delete(this);
    this.dropped += this.#queue.splice(0).filter(({ type }) => type !== 'events.dropped').length;
    for (const waiter of this.#waiters) waiter.settle(false);
  }

  #isFull(): boolean {
    return (
      this.#closed || this.#queue.length >= this.#capacity || this.#chars >= limits.bufferedChars
    );
  }

  #push(event: Event): void {
    this.#queue.push(event);
    this.#chars += sizeOf(event);
    unsent.add(this);
    this.#drainIn(limits.lingerMs);
  }

  #admitLoss(session: string): void {
    const loss = this.#losses.get(session);
    if (loss) this.#push(eventOf(loss, { type: 'events.dropped', count: loss.count }));
    this.#losses.delete(session);
  }

  #drainIn(ms: number): void {
    if (!this.#sending && !this.#closed)
      this.#timer ??= setTimeout(() => this.#drain(), ms).unref();
  }

  async #drain(): Promise<void> {
    if (this.#sending) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#sending = true;
    try {
      while (this.#queue.length > 0) await this.#sendBatch();
      unsent.delete(this);
    } catch (error) {
      this.#failures += 1;
      for (const waiter of this.#waiters) if (!waiter.patient) waiter.settle(false);
      if (!this.#closed) this.#onError(error);
    }
    this.#sending = false;
    // Jitter keeps a fleet from coming back all at once.
    const longestMs = this.#waiters.size > 0 ? platformLimits.retryPauseMs : limits.resendPauseMs;
    if (this.#queue.length > 0)
      this.#drainIn(
        Math.min(limits.lingerMs * 2 ** this.#failures, longestMs) * (1 - Math.random() / 2),
      );
  }

  async #sendBatch(): Promise<void> {
    const batch: Event[] = [];
    let chars = 0;
    for (const event of this.#queue) {
      if (batch.length >= limits.sendEvents || chars >= limits.sendChars) break;
      batch.push(event);
      chars += sizeOf(event);
    }
    const refusals: unknown[] = [];
    await deliver(this.#send, batch, (_, refusal) => refusals.push(refusal));
    this.#queue.splice(0, batch.length);
    this.#chars -= chars;
    this.#left += batch.length;
    this.#failures = 0;
    this.dropped += refusals.length;
    for (const refusal of refusals) this.#onError(refusal);
    for (const session of this.#losses.keys()) {
      if (this.#isFull()) break;
      this.#admitLoss(session);
    }
    for (const waiter of this.#waiters)
      if (waiter.count <= this.#left || this.#queue.length === 0) waiter.settle(true);
  }
}
