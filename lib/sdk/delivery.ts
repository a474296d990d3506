import { randomUUID } from 'node:crypto';
import type { Event, EventBody } from '../events/events.ts';

/** The events are at fault, so sending them again is of no use. */
export class Refusal extends Error {}

export type Send = (events: Event[]) => Promise<void>;

/** Whose events they are. */
export interface Sender {
  session: string;
  agent: string;
}

/** An event without its sender. The id is random unless it is given. */
export type Draft = EventBody & { id?: string };

export const shortId = (initial: string): string => `${initial}-${randomUUID().slice(-12)}`;

/** An event that happens now. Its source is decided by the credential that sends it. */
export const eventOf = ({ session, agent }: Sender, draft: Draft): Event => ({
  session,
  agent,
  source: 'agent',
  at: new Date().toISOString(),
  ...draft,
  id: draft.id ?? randomUUID(),
});

/** Sends events in order. One that is refused is found by halving, and an `events.dropped` goes in its place. */
export async function deliver(
  send: Send,
  events: Event[],
  onRefused: (event: Event, refusal: Refusal) => void,
): Promise<void> {
  try {
    await send(events);
  } catch (error) {
    const [first] = events;
    if (!(error instanceof Refusal) || !first) throw error;
    if (events.length > 1) {
      const half = events.length >> 1;
      await deliver(send, events.slice(0, half), onRefused);
      await deliver(send, events.slice(half), onRefused);
    } else if (first.type !== 'events.dropped') {
      onRefused(first, error);
      // Under the lost event's id, so that a retry of the batch reports the loss once.
      await deliver(
        send,
        [eventOf(first, { type: 'events.dropped', count: 1, id: first.id })],
        onRefused,
      );
    }
  }
}
