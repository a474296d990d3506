import type { Event, EventBody, EventOf, Source } from '../../lib/events/events.ts';

type CallOptions = Partial<
  Pick<EventOf<'action.started'>, 'tool' | 'dependsOn' | 'risk' | 'tests'>
> & {
  fails?: boolean;
  seconds?: number;
};

/** One session of the example fleet, written as the story that it tells. Its ids are fixed, so playing it twice adds nothing. */
export class Script {
  readonly events: Event[] = [];
  private readonly session: string;
  private readonly agent: string;
  private timeMs: number;

  constructor(
    session: string,
    agent: string,
    minutesAgo: number,
    started: Omit<Extract<EventBody, { type: 'session.started' }>, 'type'>,
  ) {
    this.session = session;
    this.agent = agent;
    this.timeMs = Date.now() - minutesAgo * 60_000;
    this.add('hook', { type: 'session.started', ...started });
  }

  /** Gives the event's id. */
  add(source: Source, body: EventBody): string {
    this.timeMs += 4000;
    const id = `e${this.events.length + 1}`;
    this.events.push({
      id,
      session: this.session,
      agent: this.agent,
      source,
      at: new Date(this.timeMs).toISOString(),
      ...body,
    });
    return id;
  }

  user = (text: string) => this.add('hook', { type: 'user.message', text });
  say = (text: string) => this.add('hook', { type: 'agent.message', text });
  end = (how: 'completed' | 'cut' = 'completed') => this.add('hook', { type: 'turn.ended', how });
  observe = (content: string) => this.add('observer', { type: 'evidence.recorded', content });

  declare(hypothesis: string, statement: string, derivedFrom?: string[]): void {
    this.add('agent', {
      type: 'hypothesis.declared',
      hypothesis,
      statement,
      kind: derivedFrom ? 'inference' : 'assumption',
      derivedFrom,
    });
  }

  /** Gives the id of the result, which can be cited. */
  call(
    input: string,
    output: string,
    { tool = 'bash', fails, seconds = 10, ...rest }: CallOptions = {},
  ): string {
    const action = `a${this.events.length + 1}`;
    this.add('hook', { type: 'action.started', action, tool, input, ...rest });
    this.timeMs += seconds * 1000;
    return this.add('hook', {
      type: 'action.finished',
      action,
      outcome: fails ? 'failed' : 'ok',
      output,
    });
  }

  wait(minutes: number): void {
    this.timeMs += minutes * 60_000;
  }
}
