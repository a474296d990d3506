// Codex's hooks carry no exit code, no words from the middle of a turn and no stream error, so each call also reads on in the rollout.
import type { Event } from '../../events/events.ts';
import { outcomeOfExit, type Result, resultOf, textOf } from '../common/calls.ts';
import { type Json, object, string } from '../common/json.ts';
import { digest } from '../common/transcript.ts';
import { type HookCall, ownToolOf } from '../hooks/call.ts';
import { newRecords } from '../hooks/new-records.ts';
import { HookSession, type How } from '../hooks/session.ts';
import { endStraySubagents, startSubagent, stopSubagent } from '../hooks/subagents.ts';
import { codexResult } from './output.ts';

const gaps = [
  'Hooks do not tell when a permission was granted, so an approved call counts as a wait until it finishes.',
  "Codex calls no hook when a stream breaks, so a cut turn is reported at the next prompt or at the session's end.",
];

/** A command that has returned, and whose exit code the rollout has yet to show. */
interface Returned {
  callId: string;
  output: string;
}

function finishReturned(session: HookSession): void {
  for (const note of session.notes.take('returned ')) {
    const { callId, output }: Returned = JSON.parse(note);
    if (session.isOpen(callId)) session.finish(callId, { outcome: 'unknown', output });
  }
}

function endTurn(session: HookSession, how: How, reply?: string): void {
  finishReturned(session);
  // A command that still runs, such as a server, was left to run.
  session.finishOpenCalls({ outcome: 'unknown', output: '' });
  if (reply) session.notes.put('last reply', digest(reply.trim()));
  session.endTurn(how, reply);
}

function readMessage(session: HookSession, text: string): void {
  // The rollout can lag, and then the Stop hook has said the last reply already.
  const isEnded = session.notes.get('ended') !== undefined;
  if (isEnded && session.notes.get('last reply') === digest(text.trim())) return;
  finishReturned(session);
  session.say(text);
}

/** The result that a record gives a call, unless the call is still running. */
function resultIn(payload: Json): [string, Result] | undefined {
  const item = object(payload.item);
  if (item.type === 'CommandExecution') {
    const { output } = resultOf(string(item.aggregated_output) ?? '');
    const neverRan = item.status === 'failed' || item.status === 'declined';
    const outcome = outcomeOfExit(item.exit_code ?? (neverRan ? 1 : undefined));
    return [`${item.id}`, { outcome, output }];
  }
  if (payload.type !== 'function_call_output' && payload.type !== 'custom_tool_call_output')
    return undefined;
  const { outcome, output, process, exited } = codexResult(payload.output);
  // Only a command waits for this record after it has run. Any other call that is still open was stopped.
  return process
    ? undefined
    : [`${payload.call_id}`, { outcome: exited ? outcome : 'failed', output }];
}

/** Reports what the rollout has gained, and tells whether there is one. */
function catchUp(session: HookSession, path: unknown): boolean {
  const records = newRecords(session.notes, path);
  for (const [record, key] of records ?? []) {
    const payload = object(record.payload);
    const isUnderWay = () => session.notes.get('ended') === undefined;
    const result = resultIn(payload);
    session.moveTo(record.timestamp, key);
    if (result && session.isOpen(result[0])) session.finish(...result);
    else if (payload.role === 'assistant') readMessage(session, textOf(payload.content));
    else if (payload.type === 'turn_aborted' && isUnderWay()) endTurn(session, 'interrupted');
    else if (payload.type === 'task_complete' && isUnderWay())
      endTurn(session, payload.error ? 'cut' : 'completed');
  }
  session.moveTo(session.call.at);
  return records !== undefined;
}

function readTool(session: HookSession, hasRollout: boolean, denial?: string): void {
  const { payload } = session.call;
  const callId = string(payload.tool_use_id) ?? '';
  const { tool_name: tool, tool_input: input } = payload;
  // A patch that a shell command applies is announced a second time, as a part of that command.
  const whole = string(payload.parent_tool_use_id);
  const isPart = whole !== undefined && session.isOpen(whole);
  if (denial) session.finish(isPart ? whole : callId, { outcome: 'failed', output: denial });
  else if (isPart || ownToolOf(payload)) return;
  else if (payload.hook_event_name === 'PreToolUse')
    session.start(callId, tool, tool === 'apply_patch' ? object(input).command : input);
  else if (!session.isOpen(callId)) return;
  else if (tool === 'Bash' && hasRollout) {
    const returned: Returned = { callId, output: resultOf(payload.tool_response).output };
    session.notes.put(`returned ${digest(callId)}`, JSON.stringify(returned));
  } else session.finish(callId, codexResult(payload.tool_response));
}

/** The events of one call of Codex's hook. With a `denial`, it is a tool call that the hook has just stopped. */
export function codexHookEvents(call: HookCall, denial?: string): Event[] {
  const { payload } = call;
  const name = payload.hook_event_name;
  const agentId = string(payload.agent_id);
  if (agentId && name === 'SubagentStart')
    return startSubagent(new HookSession(call, gaps), agentId);
  if (agentId && name === 'SubagentStop')
    return stopSubagent(new HookSession(call, gaps), agentId, (child) => {
      catchUp(child, payload.agent_transcript_path);
      finishReturned(child);
    });

  const session = new HookSession(call, gaps, agentId);
  const hasRollout = catchUp(session, payload.transcript_path);
  let strays: Event[] = [];
  switch (name) {
    case 'UserPromptSubmit':
      session.prompt(textOf(payload.prompt));
      break;
    case 'PreToolUse':
    case 'PostToolUse':
      readTool(session, hasRollout, denial);
      break;
    case 'PermissionRequest':
      session.transcript.wait();
      break;
    case 'Stop':
      endTurn(session, 'completed', string(payload.last_assistant_message));
      break;
    case 'Interrupt':
      if (session.notes.get('ended') === undefined) endTurn(session, 'interrupted');
      break;
    case 'SessionEnd':
      strays = endStraySubagents(session);
      finishReturned(session);
      session.write({ type: 'session.ended' });
      break;
  }
  return [...session.events, ...strays];
}
