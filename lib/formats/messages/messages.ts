import { basename, extname } from 'node:path';
import { Calls } from '../codex/calls.ts';
import { resultOf, textOf } from '../common/calls.ts';
import { type Json, object, objects, string } from '../common/json.ts';
import { digest, type Emit, type Format, type Reader, Transcript } from '../common/transcript.ts';

const gaps = [
  'A message array seldom records why a reply ended, so a cut stream can look like a finished turn.',
];
const roles = new Set<unknown>(['system', 'developer', 'user', 'assistant', 'tool', 'function']);
const cutEndings = new Set<unknown>([
  'length',
  'content_filter',
  'max_tokens',
  'model_context_window_exceeded',
]);

const roleOf = (message: Json) => string(message.role)?.trim().toLowerCase();
const isMessage = (record: Json) =>
  roles.has(roleOf(record)) && ('content' in record || 'tool_calls' in record);

function readBlock(transcript: Transcript, block: Json): void {
  const type = string(block.type) ?? '';
  if (type.endsWith('tool_use'))
    transcript.call(string(block.id) ?? '', string(block.name) ?? '', block.input);
  else if (type.endsWith('tool_result')) {
    const { outcome, output } = resultOf(block.content);
    const stated =
      block.is_error === true
        ? 'failed'
        : block.is_error === false && outcome === 'unknown'
          ? 'ok'
          : outcome;
    transcript.result(string(block.tool_use_id) ?? '', { outcome: stated, output });
  }
}

function readAssistant(transcript: Transcript, message: Json): void {
  const calls = objects(message.tool_calls ?? [{ function: message.function_call }]).filter(
    (call) => call.function ?? call.custom,
  );
  const blocks = objects(message.content);
  if (blocks.length === 0) transcript.say(textOf(message.content ?? message.refusal));
  for (const block of blocks) {
    transcript.say(textOf([block]));
    readBlock(transcript, block);
  }
  for (const call of calls) {
    const { name, arguments: args, input } = object(call.function ?? call.custom);
    transcript.call(string(call.id ?? name) ?? '', string(name) ?? '', args ?? input);
  }
  const ending = message.finish_reason ?? message.stop_reason;
  if (calls.length > 0 || blocks.some(({ type }) => type === 'tool_use') || ending === 'pause_turn')
    return;
  transcript.endUnlessResumed(cutEndings.has(ending) ? 'cut' : 'completed');
}

function readMessage(transcript: Transcript, calls: Calls, message: Json): void {
  switch (roleOf(message)) {
    case 'assistant':
      readAssistant(transcript, message);
      break;
    case 'tool':
    case 'function':
      transcript.result(
        string(message.tool_call_id ?? message.name) ?? '',
        resultOf(message.content),
      );
      break;
    case 'user': {
      for (const block of objects(message.content)) readBlock(transcript, block);
      transcript.prompt(textOf(message.content));
      break;
    }
    default:
      if (message.role || !message.type)
        throw new Error(`role: must be one of ${[...roles].join(', ')}`);
      calls.read(message);
  }
}

/** An array has no id, and two trials of a task can open with the same words, so the session is named after the file too. */
function openArray(emit: Emit, origin: string): Reader {
  let transcript: Transcript | undefined;
  let calls: Calls | undefined;
  let count = 0;
  return {
    read(message) {
      const role = roleOf(message);
      if (role === 'system' || role === 'developer') return;
      const session =
        transcript?.session ??
        `${basename(origin, extname(origin))}-${digest(origin, textOf(message.content))}`;
      transcript ??= new Transcript(emit, { session, agent: 'chat', gaps });
      transcript.record(`m${++count}`, message.timestamp);
      calls ??= new Calls(transcript);
      readMessage(transcript, calls, message);
    },
    end(quiet) {
      calls?.leaveProcesses();
      transcript?.end(quiet);
    },
  };
}

/** OpenAI's and Anthropic's messages, one to a record. */
export const messages: Format = { recognises: isMessage, open: openArray };

/** A whole conversation to a record, as in a saved request or a training file. */
export const conversations: Format = {
  recognises: (record) => objects(record.messages).some(isMessage),
  open(emit, origin, report) {
    let count = 0;
    return {
      read(record) {
        if (!Array.isArray(record.messages)) throw new Error('messages: must be a list');
        const reader = openArray(emit, ++count === 1 ? origin : `${origin}#${count}`);
        for (const [n, message] of record.messages.entries()) {
          try {
            reader.read(object(message));
          } catch (error) {
            report(`message ${n + 1}: ${(error as Error).message}`);
          }
        }
        reader.end(false);
      },
      end() {},
    };
  },
};
