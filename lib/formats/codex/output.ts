// What Codex writes around a tool's output. It has no error flag.
import { outcomeOfExit, plainResult, type Result, resultOf, textOf } from '../common/calls.ts';
import { embedded } from '../common/json.ts';

export interface CodexResult extends Result {
  /** The id under which the command is still running. */
  process?: string;
  /** The outcome is the command's own exit code. */
  exited?: boolean;
}

const refusal =
  /^(?:(?:\w+|apply_patch verification|collab \w+) failed(?::| for `)|failed to parse function|execution error:|aborted|(?:exec command|patch) rejected)/;

function commandResult(output: string, code: unknown, process?: string): CodexResult {
  const outcome = outcomeOfExit(code);
  return { ...plainResult(output, outcome), process, exited: outcome !== 'unknown' };
}

/** A shell's exit code is in a header above the output. Its `Command:` can be a script of many lines. */
export function codexResult(given: unknown): CodexResult {
  const text = textOf(given);
  const start = /^(?:Command|Chunk ID|Exit code|Wall time):/.test(text)
    ? text.search(/^(?:Chunk ID|Exit code|Wall time):/m)
    : -1;
  if (start < 0) {
    const result = resultOf(given);
    return refusal.test(result.output) ? { ...result, outcome: 'failed' } : result;
  }
  const rest = text.slice(start);
  const body = /^Output:\n?/m.exec(rest);
  const header = rest.slice(0, body?.index);
  return commandResult(
    body ? rest.slice(body.index + body[0].length) : rest,
    /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1],
    /^Process running with session ID (\d+)/m.exec(header)?.[1],
  );
}

/** Something that a Code Mode script printed: a command's whole result as JSON, or any other text. */
export function printedResult(text: string): CodexResult {
  const fields =
    /^\{\s*"(?:chunk_id|wall_time_seconds|exit_code|output)"/.test(text) && embedded(text);
  if (!fields || typeof fields.output !== 'string') return plainResult(text);
  const process = typeof fields.session_id === 'number' ? `${fields.session_id}` : undefined;
  return commandResult(fields.output, fields.exit_code, process);
}
