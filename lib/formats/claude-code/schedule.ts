import { type Json, object, string } from '../common/json.ts';
import { limits } from '../limits.ts';

/** The prompts that an agent has arranged to be sent later. They arrive in the user's role. */
export class Schedule {
  /** A record has just said that the next prompt is one of them. Not every version writes it. */
  fired = false;
  readonly #prompts = new Set<string>();

  readCall({ name, input }: Json): void {
    if (name !== 'CronCreate' && name !== 'ScheduleWakeup') return;
    const prompt = string(object(input).prompt);
    if (prompt && this.#prompts.size < limits.queuedPrompts) this.#prompts.add(prompt.trim());
  }

  wrote(prompt: string): boolean {
    return this.fired || (this.#prompts.size > 0 && this.#prompts.has(prompt.trim()));
  }
}
