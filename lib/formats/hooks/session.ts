import type { Event, EventBody, EventOf } from '../../events/events.ts';
import type { Result } from '../common/calls.ts';
import { string } from '../common/json.ts';
import { digest, idOf, Transcript, timeOf } from '../common/transcript.ts';
import { type HookCall, type Notes, sessionOf } from './call.ts';

export type How = EventOf<'turn.ended'>['how'];

const squeezed = (text: string) => text.replace(/\s+/g, '');

/** The events that one hook call adds to one session. What has to outlast the call is in the notes. */
export class HookSession {
  readonly events: Event[] = [];
  readonly call: HookCall;
  readonly notes: Notes;
  readonly transcript: Transcript;
  readonly #gaps: string[];
  #at: string;
  #count = 0;

  /** With `agentId` it is that subagent's session, and otherwise the main one. */
  constructor(call: HookCall, gaps: string[], agentId?: string) {
    const { payload, agent } = call;
    const session = sessionOf({ ...payload, agent_id: agentId });
    this.call = call;
    this.notes = call.notesOf(session);
    this.#gaps = gaps;
    this.#at = call.at;
    const parent = agentId && string(payload.session_id);
    // Hooks may be switched on in mid-session, so whichever call comes first starts it.
    const isKnown = this.notes.get('started') !== undefined;
    const emit = (event: Event) =>
      (event.type === 'session.started' && isKnown) || this.events.push(event);
    const about = { session, agent, parent, project: string(payload.cwd), gaps };
    this.transcript = new Transcript(emit, about);
    this.moveTo(call.at);
    if (!isKnown) this.notes.put('started', '');
  }

  subagent(agentId: string): HookSession {
    return new HookSession(this.call, this.#gaps, agentId);
  }

  /** Dates the events that follow. A record that two hook calls may both read needs a `key`, so that the second is a repeat. */
  moveTo(time: unknown, key = `${this.call.key}.${++this.#count}`): void {
    this.#at = timeOf(time) ?? this.call.at;
    this.transcript.record(key, this.#at);
  }

  write(body: EventBody, id = `${this.call.key}.${++this.#count}`): void {
    const { session } = this.transcript;
    const agent = idOf(this.call.agent);
    this.events.push({ id, session, agent, source: 'hook', at: this.#at, ...body });
  }

  /** Begins a turn. The text is empty if no person wrote it. */
  prompt(text: string): void {
    this.notes.take('ended');
    this.notes.take('said');
    this.transcript.interject(text);
  }

  say(text: string): void {
    this.transcript.say(text);
    this.notes.put('said', squeezed(text));
  }

  start(callId: string, tool: unknown, args: unknown): void {
    this.notes.take('ended');
    this.notes.put(`open ${digest(callId)}`, callId);
    this.transcript.call(callId, string(tool) ?? '', args);
  }

  isOpen(callId: string): boolean {
    return this.notes.get(`open ${digest(callId)}`) !== undefined;
  }

  get hasOpenCalls(): boolean {
    return this.notes.names('open ').length > 0;
  }

  finish(callId: string, { outcome, output }: Result): void {
    this.notes.take(`open ${digest(callId)}`);
    const action = idOf(callId || 'call');
    this.write({ type: 'action.finished', action, outcome, output }, action);
  }

  finishOpenCalls(result: Result): void {
    for (const callId of this.notes.take('open ')) this.finish(callId, result);
  }

  /** `reply` is the turn's last message, which may have been said already. */
  endTurn(how: How, reply = ''): void {
    this.notes.put('ended', how);
    this.notes.take('open ');
    if (!this.notes.take('said').some((said) => said.endsWith(squeezed(reply))))
      this.transcript.say(reply);
    this.write({ type: 'turn.ended', how });
  }
}
