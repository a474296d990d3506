import type { Event, EventOf, EventType } from '../events/events.ts';
import type { Call, Message, Result } from '../reading/readables.ts';
import type { Action } from './actions/action.ts';
import type { Evidence } from './citation.ts';
import type { Notice } from './memory/notices.ts';
import type { Ruleset } from './rules/rules.ts';
import type { Session } from './session.ts';
import type { Signal } from './signals.ts';
import type { EarlierEntries, Notes } from './timeline.ts';

/** What the fold hands to the world, besides the changed session. */
export class Output {
  readonly signals: Signal[] = [];
  /** Newly cited, for the vault. */
  readonly evidence: Evidence[] = [];
  /** One for each increment of `debtwatch_promises_total`: its `outcome`. */
  readonly promises: string[] = [];
  /** For the memory service. */
  readonly memories: Notice[] = [];
}

/** What a rule sees of one event or one timer. Session time is `session.head.clockMs`. */
export interface Step {
  readonly session: Session;
  readonly rules: Ruleset;
  readonly output: Output;
  readonly earlier: EarlierEntries;
  /** The event's position in its session. For a timer, that of the next event. */
  readonly seq: number;
  /** Log time, or session time where there is no log. */
  readonly logMs: number;
  /** The name on the credential that sent the event. */
  readonly by: string | undefined;
  /** What the timeline shows beside the event. */
  readonly notes: Notes;
  /** On `action.started` and `action.finished`: the action, unless it is unknown or a call to Debtwatch's own tools. */
  action: Action | undefined;
  /** What facts are read from: the words of a message, the call of `action`, and its result. */
  message: Message | undefined;
  call: Call | undefined;
  result: Result | undefined;
}

type Handlers<Answer> = { [T in EventType]?: (step: Step, event: EventOf<T>) => Answer };

export interface Rule {
  /** A reason to refuse the event. Every rule is asked before any acts, and the event then changes nothing. */
  refuse?: Handlers<string | undefined>;
  on?: Handlers<void>;
  /** Runs for every accepted event, after all `on` handlers. */
  after?(step: Step, event: Event): void;
  /** By name. The session's clock stands at the time for which the timer was armed. */
  timers?: Record<string, (step: Step) => void>;
}

/** Arms a timer, or moves it, to `afterMs` from the present session time. */
export function arm({ session: { head } }: Step, timer: string, afterMs: number): void {
  head.timers[timer] = head.clockMs + Math.max(afterMs, 0);
}

export const isArmed = ({ session }: Step, timer: string): boolean =>
  (session.head.timers[timer] ?? -1) >= 0;

export function disarm(step: Step, timer: string): void {
  // Deleting the key would make the object slow.
  if (isArmed(step, timer)) step.session.head.timers[timer] = -1;
}
