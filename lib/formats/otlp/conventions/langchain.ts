// LangChain and LangGraph. OpenInference and OpenLLMetry both pass on their objects as they are.

import { embedded, isObject, type Json, object, string } from '../../common/json.ts';
import type { WireSpan } from '../wire.ts';
import type { Convention } from './convention.ts';
import { type Message, messageOf, parsed, type RawCall, shown } from './messages.ts';

const isLangChain = ({ scope }: WireSpan) => /langchain/i.test(scope);

/** The node of a graph in which the span ran. */
const nodeOf = ({ attributes }: WireSpan) =>
  attributes['traceloop.association.properties.langgraph_node'] ??
  embedded(attributes.metadata)?.langgraph_node;

/** A message is serialised as `{type, data}` or as `{lc, id, kwargs}`. */
function fieldsOf(message: Json): Json {
  const className = Array.isArray(message.id) ? string(message.id.at(-1)) : undefined;
  const fields = object(message.data ?? (message.lc ? message.kwargs : message));
  const type = className ?? string(message.type) ?? '';
  return { role: type.replace(/Message(?:Chunk)?$/, ''), ...fields };
}

/** A caller may also write a message as a pair of role and text, or as the user's bare text. */
function messageIn(message: unknown): Message {
  if (isObject(message)) return messageOf(fieldsOf(message));
  const [role, content] = Array.isArray(message) ? message : ['user', message];
  return messageOf({ role, content });
}

function stateOf({ attributes }: WireSpan, side: 'input' | 'output'): unknown {
  const wrapped = embedded(attributes[`traceloop.entity.${side}`]);
  if (wrapped) return wrapped[`${side}s`];
  const value = shown(attributes[`${side}.value`]);
  return parsed(value) ?? value;
}

const conversationIn = (state: unknown): Message[] | undefined => {
  const { messages = Array.isArray(state) ? state : undefined } = object(state);
  return messages ? [messages].flat().map(messageIn) : undefined;
};

/** Where a state with no messages keeps what the user wrote. */
const requestKeys = ['input', 'user_input', 'question', 'query', 'message', 'request'];

/** A tool's span holds a callback's arguments around the tool's, and a message around its result. */
export function unwrapped(call: RawCall): RawCall {
  const given = /^\{\s*"input_str"/.test(string(call.args) ?? '') && embedded(call.args);
  const args = given ? (given.inputs ?? given.input_str) : call.args;
  const outer = embedded(call.result) ?? {};
  const result = 'output' in outer && 'kwargs' in outer ? outer.output : call.result;
  const { tool_call_id: id, content, status } = fieldsOf(embedded(result) ?? {});
  if (!string(id) || content === undefined) return { ...call, args, result };
  const failed = call.failed || status === 'error';
  return { ...call, id: string(id), args, result: content, failed };
}

export const langChain: Convention = {
  kind(span) {
    const { 'openinference.span.kind': inferred, 'traceloop.span.kind': looped } = span.attributes;
    // OpenInference calls any chain an agent whose name has that word in it.
    const isChain = /^(?:chain|agent|workflow|task)$/i.test(string(inferred ?? looped) ?? '');
    if (!isChain || !isLangChain(span)) return undefined;
    const node = string(nodeOf(span));
    return !node || span.name.endsWith(node) ? 'chain' : 'plain';
  },
  input(span, kind) {
    const state = kind === 'chain' ? stateOf(span, 'input') : undefined;
    if (state === undefined) return undefined;
    const request = string(state) ?? requestKeys.map((key) => object(state)[key]).find(string);
    return conversationIn(state) ?? (request ? [messageIn(request)] : []);
  },
  outcome(span, kind) {
    // A node returns only its changes to the state.
    if (kind !== 'chain' || nodeOf(span)) return undefined;
    const state = stateOf(span, 'output');
    const conversation = conversationIn(state);
    const last = conversation?.at(-1);
    const isAnswer = last?.role === 'assistant' && last.calls.length === 0;
    const answer = object(state).structured_response ?? (isAnswer ? last.text : undefined);
    return { conversation, answer };
  },
  waits: ({ attributes, events }) =>
    [attributes['error.type'], ...events.map((event) => event.attributes['exception.type'])].some(
      (type) => /(?:Graph|Node)Interrupt$/.test(string(type) ?? ''),
    ),
};
