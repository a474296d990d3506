import type { Event, EventBody, EventOf } from '../../events/events.ts';
import { type Result, resultOf, textOf } from '../common/calls.ts';
import { type Json, object, objects, string } from '../common/json.ts';
import { childSession, digest, idOf, Transcript } from '../common/transcript.ts';
import { claudeResult } from './transcript.ts';

/** What earlier calls of the hook left for later ones of the same session. Each call is a process, and some run side by side. */
export interface Notes {
  get(name: string): string | undefined;
  put(name: string, text: string): void;
  /** Removes the notes whose names start so, and gives them in order of name. Each goes to one taker. */
  take(prefix: string): string[];
}

type How = EventOf<'turn.ended'>['how'];

/** One call of the hook. */
export interface HookCall {
  payload: Json;
  agent: string;
  /** Unique to this call. */
  key: string;
  /** Payloads have no time of their own. */
  at: string;
  notesOf(session: string): Notes;
}

const gaps = [
  'Hooks do not tell when a permission was granted, so an approved call counts as a wait until it finishes.',
];

/** The name of the tool, if it is one of Debtwatch's MCP server's. */
export const ownToolOf = (payload: Json): string | undefined =>
  /^mcp__(?:\w+_)?debtwatch__(.+)/.exec(string(payload.tool_name) ?? '')?.[1];

export function sessionOf(payload: Json): string {
  const [main, agentId] = [string(payload.session_id), string(payload.agent_id)];
  if (!main) throw new Error('session_id: is required');
  return agentId ? childSession(main, agentId) : idOf(main);
}

/** A tool's response is its structured result, and not the text that the model saw. */
function resultIn(response: unknown): Result {
  const detail = object(response);
  // An edit's response holds the whole file, which the agent did not observe.
  const written = 'structuredPatch' in detail && `Wrote ${string(detail.filePath) ?? 'the file'}`;
  const shown =
    detail.isImage === true || detail.type === 'image' || detail.type === 'pdf'
      ? '[image]'
      : undefined;
  const content = written || (shown ?? object(detail.file).content ?? response);
  return claudeResult({ content, is_error: detail.isError === true }, detail);
}

const squeezed = (text: string) => text.replace(/\s+/g, '');

interface Piece {
  message: string;
  at: string;
  delta: string;
}

/** One session's share of a hook call. */
class Side {
  readonly events: Event[] = [];
  readonly notes: Notes;
  readonly transcript: Transcript;
  readonly #call: HookCall;
  #count = 0;

  constructor(call: HookCall, agentId: string | undefined) {
    const { payload, agent } = call;
    const session = sessionOf({ ...payload, agent_id: agentId });
    this.#call = call;
    this.notes = call.notesOf(session);
    const about = {
      session,
      agent,
      parent: agentId && string(payload.session_id),
      project: string(payload.cwd),
      gaps,
    };
    // Hooks may be switched on in mid-session, so whichever call comes first starts it.
    const isKnown = this.notes.get('started') !== undefined;
    const emit = (event: Event) =>
      (event.type === 'session.started' && isKnown) || this.events.push(event);
    this.transcript = new Transcript(emit, about);
    this.#moveTo(call.at);
    if (!isKnown) this.notes.put('started', '');
  }

  #moveTo(at: string): void {
    this.transcript.record(`${this.#call.key}.${++this.#count}`, at);
  }

  write(body: EventBody, id = `${this.#call.key}.${++this.#count}`): void {
    const { agent, at } = this.#call;
    this.events.push({
      id,
      session: this.transcript.session,
      agent: idOf(agent),
      source: 'hook',
      at,
      ...body,
    });
  }

  finish({ outcome, output }: Result): void {
    const action = idOf(string(this.#call.payload.tool_use_id) ?? 'call');
    this.write({ type: 'action.finished', action, outcome, output }, action);
  }

  /** Says the displayed messages whose pieces are noted, each at the time of its first piece. */
  sayPieces(prefix: string): void {
    const messages = new Map<string, Piece>();
    const pieces = this.notes.take(prefix).map((note): Piece => JSON.parse(note));
    for (const piece of pieces) {
      const start = messages.get(piece.message);
      if (start) start.delta += piece.delta;
      else messages.set(piece.message, piece);
    }
    for (const { at, delta } of [...messages.values()].sort((a, b) => a.at.localeCompare(b.at))) {
      if (delta.startsWith('API Error')) continue;
      this.#moveTo(at);
      this.transcript.say(delta);
      this.notes.put('said', squeezed(delta));
    }
    this.#moveTo(this.#call.at);
  }

  /** `reply` is the turn's last message, which may have been displayed in whole, in part or not at all. */
  endTurn(how: How, reply = ''): void {
    this.notes.put('ended', how);
    if (reply) this.notes.take('piece ');
    else this.sayPieces('piece ');
    if (!this.notes.take('said').some((said) => said.endsWith(squeezed(reply))))
      this.transcript.say(reply);
    this.notes.take('test');
    this.write({ type: 'turn.ended', how });
  }
}

function startAction(side: Side, payload: Json): void {
  side.notes.take('ended');
  if (ownToolOf(payload)) return;
  const tool = string(payload.tool_name) ?? '';
  side.transcript.call(string(payload.tool_use_id) ?? '', tool, payload.tool_input);
  // Loading a tool's definition is what an agent may have to do before it can run its test.
  const [test] = tool === 'ToolSearch' ? [] : side.notes.take('test');
  for (const event of side.events)
    if (test && event.type === 'action.started') event.tests = JSON.parse(test);
}

/** After the MCP server's `test`, the agent's next call is the test. */
function noteTest({ notes }: Side, { hypothesis, expect, output }: Json): void {
  if (typeof hypothesis !== 'string' || typeof expect !== 'string' || output !== undefined) return;
  notes.put('test', JSON.stringify({ hypothesis, expect }));
}

function display(side: Side, { payload, at }: HookCall): void {
  const ended = side.notes.get('ended');
  // The last piece can arrive after the turn's end, and must not open another turn. Only a cut turn has not said it yet.
  if (ended && ended !== 'cut') return;
  const message = digest(string(payload.message_id) ?? '');
  const piece: Piece = { message, at, delta: string(payload.delta) ?? '' };
  side.notes.put(`piece ${message} ${`${payload.index}`.padStart(9, '0')}`, JSON.stringify(piece));
  if (payload.final !== true) return;
  side.sayPieces(`piece ${message} `);
  if (ended && side.events.length > 0) side.write({ type: 'turn.ended', how: 'cut' });
}

function prompt(side: Side, payload: Json): void {
  side.notes.take('ended');
  side.notes.take('said');
  if (payload.source !== undefined && payload.source !== 'user' && payload.source !== 'sdk') return;
  side.transcript.interject(
    textOf(payload.prompt) || (objects(payload.attachments).length > 0 ? '[image]' : ''),
  );
}

/** Ends a subagent's session, and its task in the parent. */
function endSubagent(
  call: HookCall,
  parent: Side,
  agentId: string,
  how: How,
  reply?: string,
): Event[] {
  const child = new Side(call, agentId);
  child.endTurn(how, reply);
  child.write({ type: 'session.ended' });
  parent.write({
    type: 'task.finished',
    task: idOf(agentId),
    outcome: how === 'completed' ? 'ok' : 'unknown',
  });
  return child.events;
}

/** A subagent that was stopped or failed may send no SubagentStop, and its task would stay open for good. */
const endStrays = (call: HookCall, parent: Side, how: How) =>
  parent.notes.take('subagent ').flatMap((agentId) => endSubagent(call, parent, agentId, how));

function subagentEvents(call: HookCall, agentId: string): Event[] {
  const { payload } = call;
  const parent = new Side(call, undefined);
  if (payload.hook_event_name === 'SubagentStart') {
    const child = new Side(call, agentId);
    child.notes.take('ended');
    parent.notes.put(`subagent ${digest(agentId)}`, agentId);
    parent.write({
      type: 'task.started',
      task: idOf(agentId),
      delegatedTo: child.transcript.session,
    });
    return [...parent.events, ...child.events];
  }
  // Claude Code's own helpers, such as the one that suggests prompts, stop without having started and have no type.
  if (parent.notes.take(`subagent ${digest(agentId)}`).length === 0 && !payload.agent_type)
    return parent.events;
  return [
    ...endSubagent(call, parent, agentId, 'completed', string(payload.last_assistant_message)),
    ...parent.events,
  ];
}

/** The events of one hook call. With a `denial`, it is a tool call that the hook has just stopped. */
export function eventsOfHook(call: HookCall, denial?: string): Event[] {
  const { payload } = call;
  const name = payload.hook_event_name;
  const agentId = string(payload.agent_id);
  if (agentId && (name === 'SubagentStart' || name === 'SubagentStop'))
    return subagentEvents(call, agentId);

  const side = new Side(call, agentId);
  const failure = (why: unknown): Result => ({
    ...resultOf(why),
    outcome: payload.is_interrupt === true ? 'unknown' : 'failed',
  });
  const strays: Event[] = [];
  // What Debtwatch's own tools return is the agent's word, and must not become a hook's evidence.
  const own = ownToolOf(payload);
  switch (name) {
    case 'UserPromptSubmit':
      prompt(side, payload);
      break;
    case 'MessageDisplay':
      display(side, call);
      break;
    case 'PreToolUse':
      if (denial) side.finish(failure(denial));
      else startAction(side, payload);
      break;
    case 'PostToolUse':
      if (own === 'test') noteTest(side, object(payload.tool_input));
      if (!own) side.finish(resultIn(payload.tool_response));
      break;
    case 'PostToolUseFailure':
    case 'PermissionDenied':
      if (!own) side.finish(failure(payload.error ?? payload.reason));
      if (payload.is_interrupt === true) side.endTurn('interrupted');
      break;
    case 'PermissionRequest':
    case 'Elicitation':
      side.transcript.wait();
      break;
    case 'Stop':
      if (Array.isArray(payload.background_tasks) && payload.background_tasks.length === 0)
        strays.push(...endStrays(call, side, 'interrupted'));
      side.endTurn('completed', string(payload.last_assistant_message));
      break;
    case 'StopFailure':
      side.endTurn('cut');
      break;
    case 'Interrupt': {
      const how = (payload.source ?? 'user') === 'user' ? 'interrupted' : 'cut';
      strays.push(...endStrays(call, side, 'interrupted'));
      side.endTurn(how);
      break;
    }
    case 'SessionEnd':
      strays.push(...endStrays(call, side, 'interrupted'));
      side.sayPieces('piece ');
      side.write({ type: 'session.ended' });
      break;
  }
  return [...side.events, ...strays];
}
