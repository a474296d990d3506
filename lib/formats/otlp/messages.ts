// A model's input and output, as the GenAI conventions, OpenInference and the AI SDK each spell them.

import { type Json, object, objects, parseJson, string } from '../common/json.ts';
import { limits } from './limits.ts';

export interface RawCall {
  id?: string;
  tool?: string;
  args?: unknown;
  result?: unknown;
  failed?: boolean;
}

export interface Message {
  role: string;
  text: string;
  calls: RawCall[];
  results: RawCall[];
  ending?: string;
}

/** An attribute may be structured or JSON text. Text that does not parse, as when an SDK cut it short, gives undefined. */
export function parsed(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  try {
    return parseJson(value, limits.bodyContainers);
  } catch {
    return undefined;
  }
}

const callIn = (part: Json): RawCall => ({
  id: string(part.id ?? part.toolCallId),
  tool: string(part.name ?? part.toolName),
  args: part.arguments ?? part.input ?? part.args,
});

function resultIn(part: Json): RawCall {
  const { type, value } = object(part.output);
  const result = part.response ?? part.result ?? value ?? '';
  return {
    ...callIn(part),
    result,
    failed: /^(?:error-|execution-denied)/.test(string(type) ?? ''),
  };
}

/** GenAI's `{role, parts}` or the AI SDK's `{role, content}`. */
function messageOf(message: Json): Message {
  const content = message.parts ?? message.content;
  const parts = typeof content === 'string' ? [{ type: 'text', content }] : objects(content);
  const ofType = (...types: unknown[]) => parts.filter(({ type }) => types.includes(type));
  const role = string(message.role)?.toLowerCase() ?? '';
  return {
    role: role === 'model' || role === 'ai' ? 'assistant' : role === 'human' ? 'user' : role,
    text: ofType('text')
      .flatMap((part: Json) => string(part.content ?? part.text) ?? [])
      .join('\n'),
    calls: ofType('tool_call', 'tool-call', 'server_tool_call').map(callIn),
    results: ofType('tool_call_response', 'tool-result').map(resultIn),
    ending: string(message.finish_reason),
  };
}

/** The items of a list that OpenInference flattened into keys such as `prefix.0.name`, in order. */
function unflattened(attributes: Json, prefix: string): Json[] {
  const items = new Map<number, Record<string, unknown>>();
  for (const key of Object.keys(attributes)) {
    const [, index, rest] =
      (key.startsWith(prefix) && /^\.(\d{1,9})\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (!index || !rest) continue;
    const item = items.get(+index) ?? Object.create(null);
    items.set(+index, item);
    item[rest] = attributes[key];
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
}

function openInferenceMessage(flat: Json): Message {
  const [role, content] = [flat['message.role'], flat['message.content']];
  const words = unflattened(flat, 'message.contents').map((part) => ({
    type: part['message_content.type'] ?? 'text',
    text: part['message_content.text'],
  }));
  const calls = unflattened(flat, 'message.tool_calls').map((call) => ({
    type: 'tool_call',
    id: call['tool_call.id'],
    name: call['tool_call.function.name'],
    arguments: call['tool_call.function.arguments'],
  }));
  const id = flat['message.tool_call_id'];
  if (id || role === 'tool') {
    return messageOf({
      role,
      parts: [
        { type: 'tool_call_response', id, name: flat['message.name'], response: content ?? words },
      ],
    });
  }
  return messageOf({ role, parts: [{ type: 'text', content }, ...words, ...calls] });
}

export function inputMessages(attributes: Json): Message[] {
  const { prompt, messages = prompt } = object(parsed(attributes['ai.prompt']));
  const listed =
    parsed(attributes['gen_ai.input.messages'] ?? attributes['ai.prompt.messages']) ?? messages;
  if (listed === undefined)
    return unflattened(attributes, 'llm.input_messages').map(openInferenceMessage);
  return objects(typeof listed === 'string' ? [{ role: 'user', content: listed }] : listed).map(
    messageOf,
  );
}

/** Empty if the output was not recorded. */
export function outputMessages(attributes: Json): Message[] {
  const { 'ai.response.text': text, 'ai.response.toolCalls': calls } = attributes;
  if (text !== undefined || calls !== undefined) {
    return [
      {
        role: 'assistant',
        text: string(text) ?? '',
        calls: objects(parsed(calls)).map(callIn),
        results: [],
      },
    ];
  }
  const listed = objects(parsed(attributes['gen_ai.output.messages'])).map(messageOf);
  return listed.length > 0
    ? listed
    : unflattened(attributes, 'llm.output_messages').map(openInferenceMessage);
}
