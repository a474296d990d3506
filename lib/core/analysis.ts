import type { Event } from '../events/events.ts';
import { type Arrival, advance, fold } from './fold.ts';
import { type Report, reportOf } from './report.ts';
import { Rules } from './rules/rules.ts';
import { Session } from './session.ts';
import { Output } from './step.ts';
import type { Entry } from './timeline.ts';

/** The projector's fold without a log or a store: for `analyze`, `eval` and the rule tests. */
export class Analysis {
  readonly output = new Output();
  readonly sessions = new Map<string, { session: Session; timeline: Entry[] }>();
  private readonly rules: Rules;
  private readonly tenant: string;

  constructor(rules = new Rules(), tenant = 'default') {
    this.rules = rules;
    this.tenant = tenant;
  }

  add(event: Event, from: Omit<Arrival, 'event'> = {}): Entry | undefined {
    const run = this.sessions.get(event.session) ?? {
      session: new Session(this.tenant, event.session, event.agent),
      timeline: [],
    };
    this.sessions.set(event.session, run);
    const entry = fold(run.session, this.context(run.timeline), { event, ...from });
    if (entry) run.timeline.push(entry);
    return entry;
  }

  /** Lets log time pass. It only reaches sessions whose events came with a log time. */
  advance(logMs: number): void {
    for (const { session, timeline } of this.sessions.values()) {
      if (session.head.lastLogMs) advance(session, this.context(timeline), logMs);
    }
  }

  reports(): Report[] {
    return [...this.sessions.values()].map(({ session }) => reportOf(session));
  }

  private context(timeline: Entry[]) {
    return { rules: this.rules, output: this.output, earlier: (seq: number) => timeline[seq] };
  }
}
