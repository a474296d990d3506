import { createHash } from 'node:crypto';
import { limits as coreLimits } from '../../core/limits.ts';
import type { Event, EventBody, EventOf } from '../../events/events.ts';
import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import { limits } from '../limits.ts';
import { inputOf, type Outcome, type Result } from './calls.ts';
import { embedded, type Json, objects, string } from './json.ts';
import { agentWords, humanWords, stopIn } from './speech.ts';

type How = EventOf<'turn.ended'>['how'];
export type Emit = (event: Event) => void;

/** Turns the records of one file into events, one record at a time. */
export interface Reader {
  /** Throws if the record is unusable. The next one can still be read. */
  read(record: Json): void;
  /** No further record is at hand. `quiet` says that none came for minutes. More may be read afterwards. */
  end(quiet: boolean): void;
}

export interface Format {
  recognises(record: Json): boolean;
  /** A sound file can lack words and calls, as when its runtime writes it before anything is said. */
  mayBeEmpty?: boolean;
  /**
   * `origin` tells runs apart whose records carry no identity. `report` hears of a part of a record that
   * was skipped. `first` is the record that was recognised, which is then read like any other.
   */
  open(emit: Emit, origin: string, report: (problem: string) => void, first: Json): Reader;
}

export const digest = (...parts: string[]): string =>
  createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 16);

/** A name that fits an id, with room for a suffix. */
export const idOf = (name: string): string =>
  name.length <= eventLimits.idChars - 32 && !/\p{Cs}/u.test(name)
    ? name
    : `${name.slice(0, 64).replace(/\p{Cs}/gu, '')}-${digest(name)}`;

/** The session of a subagent that has no session id of its own. */
export const childSession = (parent: string, child: string): string => idOf(`${parent}:${child}`);

/** Times that need no work. Days past the 28th are left to the calendar. */
const plainTime =
  /^2\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

/** A record's time. One with no zone is taken as UTC, which keeps the durations right. */
export function timeOf(value: unknown): string | undefined {
  if (typeof value === 'string' && plainTime.test(value)) return value;
  let ms = Number.NaN;
  if (typeof value === 'number') ms = value < 1e11 ? value * 1000 : value;
  else if (
    typeof value === 'string' &&
    value.length < 64 &&
    /^\s*\d{4}[-/]\d\d[-/]\d\d[T ]\d/i.test(value)
  ) {
    const time = value
      .trim()
      .toUpperCase()
      .replaceAll('/', '-')
      .replace(' ', 'T')
      .replace(',', '.');
    const zoned = time
      .replace(/ ?(?:UTC|GMT)$/, 'Z')
      .replace(/ ?([+-]\d\d):?(\d\d)?$/, (_, h, m = '00') => `${h}:${m}`);
    ms = Date.parse(/(?:Z|[+-]\d\d:\d\d)$/.test(zoned) ? zoned : `${zoned}Z`);
  }
  return ms >= 0 && ms < Date.UTC(10_000, 0) ? new Date(ms).toISOString() : undefined;
}

const askTool =
  /^(?:AskUserQuestion|ExitPlanMode|request_user_input|ask_?(?:user|human|followup_question))$/i;
const subagentTool =
  /^(?:Task|Agent|spawn_agent|sessions_spawn|sequential_recurse|delegate(?:_task)?|(?:run_|spawn_)?subagent)$/;

/** What a subagent call's result says about the subagent. */
export interface Child {
  session: string;
  /** The name under which the parent will hear of it, if it is still at work. */
  awaitedAs?: string;
}

interface About {
  session: string;
  agent: string;
  parent?: string;
  project?: string;
  gaps?: string[];
  hidesPrompts?: boolean;
  continued?: boolean;
}

/** One session of a transcript. A reader says what happened, and this keeps the ids, turns and calls straight. */
export class Transcript {
  readonly session: string;
  readonly #agent: string;
  readonly #emit: Emit;
  #opening: EventOf<'session.started'> | undefined;
  readonly #delegated: boolean;
  #key = '';
  #written = 0;
  #at: string | undefined;
  /** The time of the latest event. */
  #activeAt: string | undefined;
  #inTurn = false;
  /** Whether the agent has begun on the user's latest message. */
  #replying = false;
  #ending: { id: string; at: string | undefined; how: How; sure: boolean } | undefined;
  readonly #uses = new Map<string, { count: number; key: string }>();
  readonly #running = new Map<string, { action: string; tool: string }[]>();
  readonly #awaited = new Map<string, string>();

  constructor(emit: Emit, about: About) {
    const { parent, project, gaps, hidesPrompts, continued } = about;
    this.session = idOf(about.session);
    this.#agent = idOf(about.agent);
    this.#emit = emit;
    this.#delegated = parent !== undefined;
    this.#opening = {
      id: 'start',
      session: this.session,
      agent: this.#agent,
      source: 'hook',
      type: 'session.started',
      ...(parent && { parent: idOf(parent) }),
      ...(project && { project: idOf(project) }),
      ...(gaps?.length && { gaps }),
      ...(hidesPrompts && { hidesPrompts }),
      ...(continued && { continued }),
    };
  }

  /** Whether the agent's last reply is waiting to become the end of its turn. */
  get mayHaveEnded(): boolean {
    return this.#ending !== undefined;
  }

  get inTurn(): boolean {
    return this.#inTurn;
  }

  /** Moves on to a record. Its events take their ids from `key`, so they do not depend on what follows. */
  record(key: string, time?: unknown): void {
    this.#key = idOf(key);
    this.#written = 0;
    this.#at = timeOf(time);
    if (this.#opening) this.#emit({ ...this.#opening, ...(this.#at && { at: this.#at }) });
    this.#opening = undefined;
  }

  #write(body: EventBody, id = `${this.#key}.${++this.#written}`, at = this.#at): void {
    const event: Event = { id, session: this.session, agent: this.#agent, source: 'hook', ...body };
    if (at) event.at = at;
    this.#activeAt = at;
    this.#emit(event);
  }

  /** A message in the user's role. It ends a turn that was waiting to end, and counts only if a person wrote it. */
  prompt(text: string, mayBeHuman = true): void {
    const stop = stopIn(text);
    if (stop) this.endUnlessResumed(stop);
    this.end(true);
    if (mayBeHuman && !stop) this.interject(text);
  }

  /** A person's message that joins the turn under way. */
  interject(prompt: string, overheard = false): void {
    const text = this.#delegated ? '' : humanWords(prompt);
    if (!text) return;
    this.#inTurn = true;
    this.#replying = false;
    const words = clip(text, eventLimits.textChars);
    this.#write({ type: 'user.message', text: words, ...(overheard && { overheard }) });
  }

  /**
   * Ends a reply that a new prompt has broken off with no record of it. The end takes the time of the
   * reply's last event, since the runtime may have been closed for all the time between.
   * A message with no reply yet still awaits one, unless it is known to be `abandoned`.
   */
  breakOff(abandoned = false): void {
    if (this.#ending && !this.#ending.sure) this.#ending.how = 'interrupted';
    else if (!this.#ending && this.#inTurn && (this.#replying || abandoned))
      this.#ending = { id: `${this.#key}.off`, at: this.#activeAt, how: 'interrupted', sure: true };
    this.end(true);
  }

  say(reply: string): void {
    const text = agentWords(reply);
    if (!text) return;
    this.resume();
    this.#inTurn = true;
    this.#write({ type: 'agent.message', text: clip(text, eventLimits.textChars) });
  }

  call(callId: string, tool: string, args: unknown): void {
    const input = inputOf(tool, args);
    const asks = askTool.test(tool);
    if (asks) {
      const fields = embedded(args) ?? {};
      this.say(
        [fields, ...objects(fields.questions)]
          .flatMap(({ question }) => string(question) ?? [])
          .join('\n'),
      );
    }
    // Some models number their calls afresh in every reply.
    const earlier = this.#uses.get(callId);
    const use = (earlier?.count ?? 0) + 1;
    this.#uses.set(callId, { count: use, key: this.#key });
    const call = {
      action: idOf(callId || 'call') + (use > 1 ? `#${use}` : ''),
      tool: idOf(tool || 'unknown'),
    };
    const sameId = this.#running.get(callId);
    if (sameId && earlier?.key === this.#key && sameId.length < coreLimits.runningActions)
      sameId.push(call);
    else this.#running.set(callId, [call]);
    this.resume();
    this.#inTurn = true;
    this.#write({ type: 'action.started', ...call, input });
    if (asks) this.wait();
  }

  /** The tool of a call that awaits its result. */
  toolOf(callId: string): string | undefined {
    return this.#running.get(callId)?.[0]?.tool;
  }

  /** A result whose call is not in the file is dropped. */
  result(callId: string, { outcome, output }: Result, child?: Child): void {
    const sameId = this.#running.get(callId);
    const call = sameId?.shift();
    if (!sameId?.length) this.#running.delete(callId);
    if (!call) return;
    const task = call.action;
    // A task starts here and not with its call, because only the result names the subagent.
    const delegated = child !== undefined || (subagentTool.test(call.tool) && outcome !== 'failed');
    if (delegated)
      this.#write({
        type: 'task.started',
        task,
        delegatedTo: idOf(child?.session ?? childSession(this.session, task)),
      });
    this.#write({
      type: 'action.finished',
      action: call.action,
      outcome,
      output: clip(output, eventLimits.textChars),
    });
    if (child?.awaitedAs && this.#awaited.size < limits.awaitedTasks)
      this.#awaited.set(child.awaitedAs, task);
    else if (delegated)
      this.#write({ type: 'task.finished', task, outcome: child?.awaitedAs ? 'unknown' : outcome });
  }

  /** Finishes the task of the subagent that is awaited under this name, if there is one. */
  subagentDone(name: string, outcome: Outcome): void {
    const task = this.#awaited.get(name);
    this.#awaited.delete(name);
    if (!task) return;
    this.endIfQuiet();
    this.#write({ type: 'task.finished', task, outcome });
  }

  wait(): void {
    this.#write({ type: 'turn.waiting' });
  }

  endTurn(how: How): void {
    this.endUnlessResumed(how);
    this.end(true);
  }

  /** The turn ends here unless the agent carries on. If not `sure`, the end of the file is too little to tell. */
  endUnlessResumed(how: How, sure = true): void {
    if (this.#inTurn) this.#ending = { id: `${this.#key}.end`, at: this.#at, how, sure };
  }

  /** Ends a turn that was waiting to end, if the present record is too late to be part of it. */
  endIfQuiet(): void {
    const quietMs = Date.parse(this.#at ?? '') - Date.parse(this.#ending?.at ?? '');
    if (quietMs >= limits.replyQuietMs) this.end(true);
  }

  /** The agent carries on. */
  resume(): void {
    this.#replying = true;
    this.#ending = undefined;
  }

  end(quiet: boolean): void {
    if (!this.#ending || !(quiet || this.#ending.sure)) return;
    const { id, at, how } = this.#ending;
    this.#ending = undefined;
    this.#inTurn = false;
    this.#write({ type: 'turn.ended', how }, id, at);
  }
}
