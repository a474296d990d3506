import { type Json, string } from '../common/json.ts';
import { timeOf } from '../common/transcript.ts';
import { limits } from '../limits.ts';

interface Queued {
  key: string;
  text: string;
  /** When it left the queue. */
  at: string;
}

/**
 * What arrives while Claude Code is busy. An entry that is dequeued becomes a prompt with its own record.
 * One that is removed is handed to the model in mid-turn, and some versions keep no other record of it.
 */
export class PromptQueue {
  #waiting: string[] = [];
  #handedOver: Queued[] = [];

  /** Reads a `queue-operation`. */
  read(record: Json, key: string): void {
    const { operation } = record;
    const given = string(record.content);
    if (operation === 'popAll') this.#waiting = [];
    else if (operation === 'enqueue' && this.#waiting.length < limits.queuedPrompts)
      this.#waiting.push(given ?? '');
    if (operation !== 'dequeue' && operation !== 'remove') return;

    // What a person typed goes ahead of notifications.
    const next = this.#waiting.findIndex((text) => (given ? text === given : text[0] !== '<'));
    const [text = given] = given && next < 0 ? [] : this.#waiting.splice(Math.max(next, 0), 1);
    if (operation === 'dequeue' || !text) return;
    if (!/^\/[\w:-]+(?:\s|$)/.test(text) && this.#handedOver.length < limits.queuedPrompts)
      this.#handedOver.push({ key, text, at: timeOf(record.timestamp) ?? '' });
  }

  /** Forgets what was handed over, once a record of its own has followed or the turn is past. */
  forget(): void {
    this.#handedOver = [];
  }

  /** Takes what a reply of this time has seen. A removal is written ahead of the reply that was under way. */
  takeSeenAt(time: unknown): Queued[] {
    if (this.#handedOver.length === 0) return [];
    const replyAt = timeOf(time);
    const unseen = this.#handedOver.findIndex(({ at }) => replyAt !== undefined && at > replyAt);
    return this.#handedOver.splice(0, unseen < 0 ? this.#handedOver.length : unseen);
  }
}
