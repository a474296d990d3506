// The GenAI conventions with content in events: a span's own, or log records that name the span.

import { isObject, type Json, object, objects, string } from '../../common/json.ts';
import type { WireEvent, WireSpan } from '../wire.ts';
import type { Convention } from './convention.ts';
import { type Message, messageOf, messagesOf, parsed, shown } from './messages.ts';

const details = 'gen_ai.client.inference.operation.details';
const choice = 'gen_ai.choice';
const roleOf = (name: string) => /^gen_ai\.(\w+)\.message$/.exec(name)?.[1];

export const isMessageEvent = ({ name }: WireEvent): boolean =>
  name === details || name === choice || roleOf(name) !== undefined;

export const isOutputEvent = ({ name, attributes }: WireEvent): boolean =>
  name === choice || 'gen_ai.output.messages' in attributes;

/** A content block of Amazon Bedrock, which Strands passes on, as a part. */
function partOf(block: Json): Json {
  const { text, toolUse: use, toolResult: result } = block;
  if (isObject(use)) return { ...use, type: 'tool_call', id: use.toolUseId };
  if (!isObject(result)) return text === undefined ? block : { type: 'text', ...block };
  const { toolUseId: id, content: response, status } = result;
  return { type: 'tool_call_response', id, response, failed: status === 'error' };
}

/** Undefined for text that only looks like a list of blocks, as a user's may. */
function partsIn(content: unknown): Json[] | undefined {
  const parts = objects(parsed(content)).map(partOf);
  return parts.some(({ type, interruptResponse }) => type || interruptResponse) ? parts : undefined;
}

function messageIn(fields: Json, role: string): Message {
  const id = role === 'tool' ? (fields.id ?? fields.tool_call_id) : undefined;
  const parts = id || fields.tool_calls ? undefined : partsIn(fields.content);
  const calls = parsed(fields.tool_calls);
  return messageOf({ role, ...fields, parts, tool_calls: calls, tool_call_id: id });
}

function choiceIn({ message, ...fields }: Json): Message {
  const inner = isObject(message) ? message : { content: message };
  return messageIn({ ...fields, ...inner, role: 'assistant' }, 'assistant');
}

/** Input and output may each come in an event of their own. */
const detail = ({ events }: WireSpan, key: string) =>
  messagesOf(
    events.flatMap(({ name, attributes }) => (name === details ? parsed(attributes[key]) : [])),
  );

const named = ({ events }: WireSpan, wanted: string) =>
  events.find(({ name }) => name === wanted)?.attributes;

export const genAiEvents: Convention = {
  input(span) {
    const messages = span.events.flatMap(({ name, attributes }) => {
      const role = roleOf(name);
      return role ? messageIn(attributes, role) : [];
    });
    return detail(span, 'gen_ai.input.messages') ?? (messages.length > 0 ? messages : undefined);
  },
  output(span) {
    const first = named(span, choice);
    return detail(span, 'gen_ai.output.messages') ?? (first && [choiceIn(first)]);
  },
  call(span) {
    const { id, content } = object(named(span, 'gen_ai.tool.message'));
    const [request] = detail(span, 'gen_ai.input.messages')?.[0]?.calls ?? [];
    const [response] = detail(span, 'gen_ai.output.messages')?.[0]?.results ?? [];
    return {
      id: string(id),
      args: request?.args ?? shown(content),
      result: response?.result ?? shown(named(span, choice)?.message),
    };
  },
};
