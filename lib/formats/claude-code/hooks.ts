import type { Event } from '../../events/events.ts';
import { type Result, resultOf, textOf } from '../common/calls.ts';
import { type Json, object, objects, string } from '../common/json.ts';
import { digest } from '../common/transcript.ts';
import { type HookCall, ownToolOf } from '../hooks/call.ts';
import { HookSession, type How } from '../hooks/session.ts';
import { endStraySubagents, startSubagent, stopSubagent } from '../hooks/subagents.ts';
import { claudeResult } from './results.ts';

const gaps = [
  'Hooks do not tell when a permission was granted, so an approved call counts as a wait until it finishes.',
];

/** Every call that runs is reported when it returns, so one that is open at the turn's end never ran. */
const neverRan: Result = { outcome: 'failed', output: 'The call was denied or cancelled.' };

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

const failure = (why: unknown): Result => ({ ...resultOf(why), outcome: 'failed' });

/** A part of a message, as it was displayed. */
interface Piece {
  message: string;
  at: string;
  delta: string;
}

/** Says the displayed messages whose pieces are noted, each at the time of its first piece. */
function sayPieces(session: HookSession, prefix: string): void {
  const messages = new Map<string, Piece>();
  for (const piece of session.notes.take(prefix).map((note): Piece => JSON.parse(note))) {
    const start = messages.get(piece.message);
    if (start) start.delta += piece.delta;
    else messages.set(piece.message, piece);
  }
  for (const { at, delta } of [...messages.values()].sort((a, b) => a.at.localeCompare(b.at))) {
    if (delta.startsWith('API Error')) continue;
    session.moveTo(at);
    session.say(delta);
  }
  session.moveTo(session.call.at);
}

/** Says the whole messages that `display` held back. */
function sayHeld(session: HookSession): void {
  for (const message of session.notes.take('held ')) sayPieces(session, `piece ${message} `);
}

function display(session: HookSession, payload: Json): void {
  const { notes, call } = session;
  const ended = notes.get('ended');
  // The last piece can arrive after the turn's end, and must not open another turn. Only a cut turn has not said it yet.
  if (ended && ended !== 'cut') return;
  const message = digest(string(payload.message_id) ?? '');
  const piece: Piece = { message, at: call.at, delta: string(payload.delta) ?? '' };
  notes.put(`piece ${message} ${`${payload.index}`.padStart(9, '0')}`, JSON.stringify(piece));
  if (payload.final !== true) return;
  // An open call may have been denied, and a claim has to be judged after that is known.
  if (session.hasOpenCalls) {
    notes.put(`held ${call.at} ${message}`, message);
    return;
  }
  sayPieces(session, `piece ${message} `);
  if (ended && session.events.length > 0) session.write({ type: 'turn.ended', how: 'cut' });
}

/** Reports what is left of a turn, but for its last `reply`, which may have been displayed in whole, in part or not at all. */
function settleTurn(session: HookSession, how: How, reply?: string): void {
  if (how === 'completed') session.finishOpenCalls(neverRan);
  sayHeld(session);
  if (reply) session.notes.take('piece ');
  else sayPieces(session, 'piece ');
  session.notes.take('test');
  session.notes.take('called ');
}

function endTurn(session: HookSession, how: How, reply?: string): void {
  settleTurn(session, how, reply);
  session.endTurn(how, reply);
}

function startAction(session: HookSession, payload: Json): void {
  const callId = string(payload.tool_use_id) ?? '';
  sayHeld(session);
  session.notes.take('ended');
  if (ownToolOf(payload)) return;
  session.notes.put(`called ${digest(callId)}`, '');
  session.start(callId, payload.tool_name, payload.tool_input);
  // Loading a tool's definition is what an agent may have to do before it can run its test.
  const [test] = payload.tool_name === 'ToolSearch' ? [] : session.notes.take('test');
  for (const event of session.events)
    if (test && event.type === 'action.started') event.tests = JSON.parse(test);
}

function finishAction(session: HookSession, payload: Json, result: Result): void {
  sayHeld(session);
  if (!ownToolOf(payload)) session.finish(string(payload.tool_use_id) ?? '', result);
}

/** Only the batch tells of a call that was denied, or that was invalid and so never began. */
function finishBatch(session: HookSession, calls: Json[]): void {
  for (const call of calls) {
    const callId = string(call.tool_use_id) ?? '';
    const result = failure(call.tool_response);
    const began = session.notes.take(`called ${digest(callId)}`).length > 0;
    if (!began && result.output.startsWith('<tool_use_error>')) startAction(session, call);
    if (session.isOpen(callId)) finishAction(session, call, result);
  }
}

/** After the MCP server's `test`, the agent's next call is the test. */
function noteTest({ notes }: HookSession, { hypothesis, expect, output }: Json): void {
  if (typeof hypothesis !== 'string' || typeof expect !== 'string' || output !== undefined) return;
  notes.put('test', JSON.stringify({ hypothesis, expect }));
}

function typedText({ source = 'user', prompt, attachments }: Json): string {
  if (source !== 'user' && source !== 'sdk') return '';
  return textOf(prompt) || (objects(attachments).length > 0 ? '[image]' : '');
}

/** The events of one call of Claude Code's hook. With a `denial`, it is a tool call that the hook has just stopped. */
export function claudeHookEvents(call: HookCall, denial?: string): Event[] {
  const { payload } = call;
  const name = payload.hook_event_name;
  const agentId = string(payload.agent_id);
  const reply = string(payload.last_assistant_message);
  if (agentId && name === 'SubagentStart')
    return startSubagent(new HookSession(call, gaps), agentId);
  if (agentId && name === 'SubagentStop')
    return stopSubagent(new HookSession(call, gaps), agentId, (child) =>
      settleTurn(child, 'completed', reply),
    );

  const session = new HookSession(call, gaps, agentId);
  let strays: Event[] = [];
  switch (name) {
    case 'UserPromptSubmit':
      sayHeld(session);
      session.prompt(typedText(payload));
      break;
    case 'MessageDisplay':
      display(session, payload);
      break;
    case 'PreToolUse':
      if (denial) finishAction(session, payload, failure(denial));
      else startAction(session, payload);
      break;
    case 'PostToolUse':
      if (ownToolOf(payload) === 'test') noteTest(session, object(payload.tool_input));
      finishAction(session, payload, resultIn(payload.tool_response));
      break;
    case 'PostToolUseFailure':
    case 'PermissionDenied': {
      const interrupted = payload.is_interrupt === true;
      const result = failure(payload.error ?? payload.reason);
      finishAction(session, payload, interrupted ? { ...result, outcome: 'unknown' } : result);
      if (interrupted) endTurn(session, 'interrupted');
      break;
    }
    case 'PostToolBatch':
      finishBatch(session, objects(payload.tool_calls));
      break;
    case 'PermissionRequest':
    case 'Elicitation':
      sayHeld(session);
      session.transcript.wait();
      break;
    case 'Stop':
      if (Array.isArray(payload.background_tasks) && payload.background_tasks.length === 0)
        strays = endStraySubagents(session);
      endTurn(session, 'completed', reply);
      break;
    case 'StopFailure':
      endTurn(session, 'cut');
      break;
    case 'Interrupt':
      strays = endStraySubagents(session);
      endTurn(session, (payload.source ?? 'user') === 'user' ? 'interrupted' : 'cut');
      break;
    case 'SessionEnd':
      strays = endStraySubagents(session);
      sayPieces(session, 'piece ');
      session.write({ type: 'session.ended' });
      break;
  }
  return [...session.events, ...strays];
}
