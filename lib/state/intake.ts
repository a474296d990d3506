import type { Event } from '../events/events.ts';
import type { Metrics } from '../platform/metrics.ts';
import type { Token } from './directory/tokens.ts';
import { limits } from './limits.ts';
import type { Publisher } from './publisher.ts';
import { HttpError } from './requests.ts';
import { sourceFor } from './roles.ts';
import type { SessionReader } from './sessions/reader.ts';
import { abilitiesOf } from './sources/abilities.ts';
import type { Sources } from './sources/sources.ts';

/** How a token's events get onto the log, whichever route they came by. */
export class Intake {
  private readonly publisher: Publisher;
  private readonly sessions: SessionReader;
  private readonly sources: Sources;
  private readonly eventsPerSecond: number;
  /** For each tenant, the time by which its recent events will have been paid for at its rate. */
  private readonly paidUntilMs = new Map<string, number>();
  private readonly accepted;
  private readonly throttled;

  constructor(
    publisher: Publisher,
    sessions: SessionReader,
    sources: Sources,
    metrics: Metrics,
    eventsPerSecond: number,
  ) {
    this.sessions = sessions;
    this.sources = sources;
    this.publisher = publisher;
    this.eventsPerSecond = eventsPerSecond;
    this.accepted = metrics.counter(
      'events_accepted_total',
      'Events that the log has taken from this replica.',
    );
    this.throttled = metrics.counter(
      'events_throttled_total',
      "Events turned away because of their tenant's rate.",
      ['tenant'],
    );
  }

  /** Resolves once the log has all the events. Their source is the token's, whatever they say. */
  async accept(caller: Token, tenant: string, events: Event[]): Promise<void> {
    const understood: Record<string, number> = {};
    let tests = 0;
    for (const event of events) {
      if (caller.agent !== undefined && event.agent !== caller.agent) {
        throw new HttpError(
          403,
          `agent: the token is bound to the agent ${JSON.stringify(caller.agent)}`,
          { field: 'agent' },
        );
      }
      event.source = sourceFor(caller.role, event);
      if (event.source === 'agent' && event.backfill) event.backfill = undefined;
      // A sender also reports the result, so its test would let an agent verify itself.
      if (caller.role === 'sender' && event.type === 'action.started' && event.tests) {
        event.tests = undefined;
        tests += 1;
      }
      understood[event.type] = (understood[event.type] ?? 0) + 1;
    }
    this.throttle(tenant, events.length);
    if (caller.agent !== undefined) {
      const heads = await Promise.all(
        [...new Set(events.map(({ session }) => session))].map((id) =>
          this.sessions.head(tenant, id),
        ),
      );
      if (heads.some((head) => head && head.agent !== caller.agent)) {
        throw new HttpError(403, "session: it is another agent's, and the token is bound", {
          field: 'session',
        });
      }
    }
    await this.publisher.publish(tenant, events, caller.name);
    this.accepted.inc(events.length);
    const ignored = { 'the field "tests", since a sender token cannot verify': tests };
    this.sources.note(caller, { understood, ignored, shows: ['session', ...abilitiesOf(events)] });
  }

  /** A tenant may run a burst ahead of its rate, and is then turned away until the rate has caught up. */
  throttle(tenant: string, count: number): void {
    const timeMs = performance.now();
    const paidUntilMs = Math.max(this.paidUntilMs.get(tenant) ?? 0, timeMs);
    if (paidUntilMs - timeMs > limits.burstMs) {
      // A request that is turned away unread counts as one.
      this.throttled.inc({ tenant }, Math.max(count, 1));
      throw new HttpError(
        429,
        `the tenant is over its rate of ${this.eventsPerSecond} events a second`,
      );
    }
    this.paidUntilMs.set(tenant, paidUntilMs + (1000 * count) / this.eventsPerSecond);
  }
}
