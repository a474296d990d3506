// A model's input and output, in the spellings that several conventions share.

import { type Json, object, objects, parseJson, string } from '../../common/json.ts';
import { limits } from '../limits.ts';

export interface RawCall {
  id?: string;
  tool?: string;
  args?: unknown;
  /** `args` is only the value of the call's one argument, without its name. */
  bare?: boolean;
  result?: unknown;
  failed?: boolean;
}

export interface Message {
  role: string;
  text: string;
  calls: RawCall[];
  results: RawCall[];
  ending?: string;
  /** Its shape was recorded, and its content withheld. */
  withheld?: boolean;
}

/** What instrumentations put in place of content that they were told to hide. */
export const shown = (value: unknown): unknown =>
  value === '__REDACTED__' || value === '[REDACTED]' || value === null ? undefined : value;

/** An attribute may be structured or JSON text. Text that does not parse, as when an SDK cut it short, gives undefined. */
export function parsed(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (!/^\s*[[{"]/.test(value)) return undefined;
  try {
    return parseJson(value, limits.bodyContainers);
  } catch {
    return undefined;
  }
}

export function callIn(part: Json): RawCall {
  const call = { ...part, ...object(part.function), ...object(part.server_tool_call) };
  return {
    id: string(part.id ?? part.toolCallId),
    tool: string(call.name ?? call.toolName),
    args: shown(call.arguments ?? call.input ?? call.args),
  };
}

function resultIn(part: Json): RawCall {
  const { type, value, reason } = object(part.output);
  const hosted = part.server_tool_call_response;
  const failed = /^(?:error-|execution-denied)/.test(string(type) ?? '') || part.failed === true;
  return {
    ...callIn(part),
    result: shown(part.response ?? part.result ?? hosted ?? value ?? reason) ?? '',
    failed,
  };
}

const roles = new Map([
  ['model', 'assistant'],
  ['ai', 'assistant'],
  ['human', 'user'],
]);

/** The parts of a message in OpenAI's form, where calls stand beside the content and a result is a message. */
function partsOf(message: Json, role: string): Json[] {
  if (message.parts) return objects(message.parts);
  const { content, tool_calls: calls, tool_call_id: id, name, failed } = message;
  const listed = objects(content);
  if (id || (role === 'tool' && !listed.some(({ type }) => /^tool[-_]/.test(string(type) ?? ''))))
    return [{ type: 'tool_call_response', id, name, response: content, failed }];
  return [
    ...(typeof content === 'string' ? [{ type: 'text', content }] : listed),
    ...objects(calls).map((call) => ({ ...call, type: 'tool_call' })),
  ];
}

/** A part that names no type, as Gemini's and Bedrock's do not, is known by its fields. */
function typeOf(part: Json): string | undefined {
  if (typeof part.type === 'string') return part.type.toLowerCase();
  if (typeof (part.content ?? part.text) === 'string') return part.thought ? 'reasoning' : 'text';
  if (part.response !== undefined) return 'tool_call_response';
  return part.name && part.arguments !== undefined ? 'tool_call' : undefined;
}

/** GenAI's `{role, parts}`, or the `{role, content}` of OpenAI and the AI SDK. */
export function messageOf(message: Json): Message {
  const named = string(message.role)?.toLowerCase() ?? '';
  const role = roles.get(named) ?? named;
  const parts = partsOf(message, role);
  const ofType = (...types: unknown[]) => parts.filter((part) => types.includes(typeOf(part)));
  const texts = ofType('text', 'input_text', 'output_text')
    .map((part) => shown(part.content ?? part.text))
    .filter((text) => typeof text === 'string');
  const calls = ofType('tool_call', 'tool-call', 'server_tool_call').map(callIn);
  const results = ofType('tool_call_response', 'tool-result', 'server_tool_call_response');
  const isEmpty = Array.isArray(message.parts) && parts.length === 0;
  return {
    role,
    text: texts.filter(Boolean).join('\n'),
    calls,
    results: results.map(resultIn),
    ending: string(message.finish_reason),
    withheld: !isEmpty && texts.length === 0 && calls.every(({ args }) => args === undefined),
  };
}

/** Undefined if there is no message, so that another convention is asked. */
export const messagesOf = (list: unknown, read = messageOf): Message[] | undefined => {
  const messages = objects(list).map((message) => read(message));
  return messages.length > 0 ? messages : undefined;
};

/** The items of a list that was flattened into keys such as `prefix.0.name`, in order. */
export function unflattened(attributes: Json, prefix: string): Json[] {
  const items = new Map<number, Record<string, unknown>>();
  for (const key in attributes) {
    const [, index, rest] =
      (key.startsWith(prefix) && /^\.(\d{1,9})\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (!index || !rest) continue;
    const item = items.get(+index) ?? Object.create(null);
    items.set(+index, item);
    item[rest] = attributes[key];
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
}
