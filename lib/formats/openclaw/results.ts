import { type Outcome, outcomeOfExit, type Result, resultOf } from '../common/calls.ts';
import { type Json, object, string } from '../common/json.ts';

/** `isError` stays false for a command that failed, so the details come first. */
function outcomeOf(message: Json, details: Json): Outcome {
  if (
    message.isError === true ||
    /^(?:failed|error|forbidden|timeout)$/.test(string(details.status) ?? '')
  )
    return 'failed';
  if (details.exitCode !== undefined) return outcomeOfExit(details.exitCode);
  return message.isError !== false ||
    details.status === 'running' ||
    details.status === 'approval-pending'
    ? 'unknown'
    : 'ok';
}

/** A tool's result, from its `content`, `isError` and `details`. */
export function openClawResult(message: Json): Result {
  const details = object(message.details);
  const error = details.status === 'error' && string(details.error);
  return {
    outcome: outcomeOf(message, details),
    output: resultOf(error || message.content).output,
  };
}

/** Current versions reach most tools through one, `tool_call`. This gives the call that it stands for. */
export function innerCall(call: Json): Json {
  const { id, args } = object(call.arguments);
  const name = call.name === 'tool_call' && string(id)?.split(':').at(-1);
  return name ? { ...call, name, arguments: args } : call;
}

/** The same for a result. */
export const innerResult = (message: Json): Json =>
  message.toolName === 'tool_call' && object(message.details).result
    ? { ...message, details: undefined, ...object(object(message.details).result) }
    : message;
