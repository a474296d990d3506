// Gemini CLI's hooks carry no call id, no single message and no word of a denied call, so each call also reads on in the session file.
import type { Event } from '../../events/events.ts';
import { type Result, textOf } from '../common/calls.ts';
import { compact, type Json, object, objects, string } from '../common/json.ts';
import { digest } from '../common/transcript.ts';
import { type HookCall, ownToolOf } from '../hooks/call.ts';
import { newRecords } from '../hooks/new-records.ts';
import { HookSession, type How } from '../hooks/session.ts';
import { geminiResult } from './output.ts';

const gaps = [
  'Hooks do not tell when a permission was granted, so an approved call counts as a wait until it finishes.',
  "Gemini CLI keeps no words of a reply that was cut, and reports a subagent's calls as its parent's.",
];

const failed = (output: string): Result => ({ outcome: 'failed', output });

const notesOf = (tool: unknown) => `running ${digest(`${tool}`)} `;
const noteOf = (tool: unknown, args: unknown) => `${notesOf(tool)}${digest(compact(args))} `;

/** Finishes the oldest running call whose note starts so, and tells whether there was one. */
function finish(session: HookSession, prefix: string, result: Result): boolean {
  const [name] = session.notes.names(prefix);
  const [callId] = name ? session.notes.take(name) : [];
  if (callId) session.finish(callId, result);
  return callId !== undefined;
}

function errorIn(call: Json): string {
  const { error } = object(object(objects(call.result)[0]?.functionResponse).response);
  return string(error) ?? 'The call was denied or cancelled.';
}

/** Reports the agent's new words, and the calls that ended without having run. */
function catchUp(session: HookSession): void {
  for (const [record] of newRecords(session.notes, session.call.payload.transcript_path) ?? []) {
    const id = string(record.id);
    if (record.type !== 'gemini' || !id) continue;
    // A message is written again whenever one of its calls moves on, and its id makes that a repeat.
    session.moveTo(record.timestamp, id);
    if (string(record.content)?.trim()) session.say(`${record.content}`);
    session.moveTo(session.call.at);
    for (const call of objects(record.toolCalls))
      if (call.status === 'error' || call.status === 'cancelled')
        finish(session, noteOf(call.name, call.args), failed(errorIn(call)));
  }
}

function readResult(session: HookSession, { tool_name: tool, tool_input, tool_response }: Json) {
  const { llmContent, error } = object(tool_response);
  const text = textOf(typeof llmContent === 'string' ? llmContent : [llmContent].flat());
  const result = geminiResult(`${tool}`, text, string(object(error).message ?? error));
  // The user or another hook may have changed the arguments since the call began.
  if (!finish(session, noteOf(tool, tool_input), result)) finish(session, notesOf(tool), result);
}

function endTurn(session: HookSession, how: How, reply?: string): void {
  session.notes.take('running ');
  session.notes.take('asked');
  session.finishOpenCalls(failed('The call was denied or cancelled.'));
  // The hook's reply is all the words of the turn run together, which only stands in for a missing session file.
  session.endTurn(how, session.notes.get('said') === undefined ? reply : '');
}

/** The events of one call of Gemini CLI's hook. With a `denial`, it is a tool call that the hook has just stopped. */
export function geminiHookEvents(call: HookCall, denial?: string): Event[] {
  const { payload } = call;
  const session = new HookSession(call, gaps);
  const note = noteOf(payload.tool_name, payload.tool_input);
  catchUp(session);
  if (ownToolOf(payload)) return session.events;
  switch (payload.hook_event_name) {
    case 'BeforeAgent':
      // Nothing tells a failure from the user's stopping the turn, and only a failure is the agent's to disclose.
      if (session.notes.get('asked') !== undefined) endTurn(session, 'interrupted');
      session.notes.put('asked', '');
      session.prompt(textOf(payload.prompt));
      break;
    case 'BeforeTool':
      if (denial) finish(session, note, failed(denial));
      else {
        session.notes.put(`${note}${call.at}`, call.key);
        session.start(call.key, payload.tool_name, payload.tool_input);
      }
      break;
    case 'AfterTool':
      readResult(session, payload);
      break;
    case 'Notification':
      if (payload.notification_type === 'ToolPermission') session.transcript.wait();
      break;
    case 'AfterAgent':
      endTurn(session, 'completed', string(payload.prompt_response));
      break;
    case 'SessionEnd':
      session.notes.take('asked');
      session.write({ type: 'session.ended' });
      break;
  }
  return session.events;
}
