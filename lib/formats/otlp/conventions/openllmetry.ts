import { embedded, type Json, string } from '../../common/json.ts';
import { type Convention, kindsBy } from './convention.ts';
import { type Message, messageOf, messagesOf, parsed, unflattened } from './messages.ts';

const kindOf = kindsBy({
  agent: 'agent',
  tool: 'tool',
  chat: 'model',
  completion: 'model',
  workflow: 'plain',
  task: 'plain',
});

const properties = (...names: string[]) =>
  names.map((name) => `traceloop.association.properties.${name}`);

/** Older releases flatten OpenAI's messages, with a list of parts as JSON text. */
function messageIn(flat: Json): Message {
  const parts = /^\[\{"type"/.test(string(flat.content) ?? '') && parsed(flat.content);
  const calls = unflattened(flat, 'tool_calls');
  return messageOf({ ...flat, content: parts || flat.content, tool_calls: calls });
}

/** What OpenLLMetry adds to the GenAI conventions, and what it sent before it followed them. */
export const openLlmetry: Convention = {
  session: properties('session_id', 'conversation_id', 'thread_id', 'chat_id'),
  user: properties('user_id'),
  scopes:
    /^opentelemetry\.instrumentation\.(?:langchain|openai(?:_agents|\.v1)?|anthropic)$|traceloop/,
  remedies: {
    content: 'Set TRACELOOP_TRACE_CONTENT=true.',
    session: 'Call Traceloop.set_association_properties({"session_id": id}).',
  },
  kind: ({ attributes }) =>
    kindOf(attributes['llm.request.type'] ?? attributes['traceloop.span.kind']),
  input: ({ attributes }) => messagesOf(unflattened(attributes, 'gen_ai.prompt'), messageIn),
  output: ({ attributes }) => messagesOf(unflattened(attributes, 'gen_ai.completion'), messageIn),
  call({ attributes }) {
    const input = attributes['traceloop.entity.input'];
    // A decorated function's input is its positional and its named arguments.
    const { args, kwargs } = embedded(input) ?? {};
    const bare = Array.isArray(args) && args.length > 0;
    return {
      tool: string(attributes['traceloop.entity.name']),
      args: bare ? args[0] : Array.isArray(args) ? kwargs : input,
      bare,
      result: attributes['traceloop.entity.output'],
    };
  },
};
