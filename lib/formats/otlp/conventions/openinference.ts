import { embedded, type Json, object, objects, string } from '../../common/json.ts';
import { type Convention, kindsBy } from './convention.ts';
import { type Message, messageOf, messagesOf, parsed, shown, unflattened } from './messages.ts';

const kindOf = kindsBy({ agent: 'agent', llm: 'model', tool: 'tool', chain: 'plain' });

function messageIn(flat: Json): Message {
  const parts = unflattened(flat, 'message.contents').map((part) => ({
    type: part['message_content.type'] ?? 'text',
    text: part['message_content.text'],
  }));
  return messageOf({
    role: flat['message.role'],
    name: flat['message.name'],
    // Where there are both, they say the same.
    content: flat['message.content'] ?? parts,
    tool_call_id: flat['message.tool_call_id'],
    tool_calls: unflattened(flat, 'message.tool_calls').map((call) => ({
      id: call['tool_call.id'],
      name: call['tool_call.function.name'],
      // Empty arguments are left out.
      arguments: call['tool_call.function.arguments'] ?? {},
    })),
  });
}

/** OpenAI's own response, of either API. After a stream, it may be all that the span has. */
function responseIn(attributes: Json): Message[] | undefined {
  if (kindOf(attributes['openinference.span.kind']) !== 'model') return undefined;
  const { output, choices } = object([parsed(attributes['output.value'])].flat()[0]);
  const items = objects(output).flatMap((item): Json[] => {
    if (item.type === 'message') return [item];
    const isCall = item.type === 'function_call';
    return isCall ? [{ role: 'assistant', tool_calls: [{ ...item, id: item.call_id }] }] : [];
  });
  return messagesOf(items) ?? messagesOf([objects(choices)[0]?.message]);
}

export const openInference: Convention = {
  agent: ['agent.name'],
  remedies: {
    content: 'Unset the OPENINFERENCE_HIDE_* variables.',
    session: "Run the agent inside OpenInference's using_session(id).",
  },
  kind({ name, attributes }) {
    // A handoff's span names neither its tool nor its call. The next input shows both.
    const isHandoff = name.startsWith('handoff') && !attributes['tool.name'];
    return isHandoff ? undefined : kindOf(attributes['openinference.span.kind']);
  },
  input: ({ attributes }) => messagesOf(unflattened(attributes, 'llm.input_messages'), messageIn),
  output: ({ attributes }) =>
    messagesOf(unflattened(attributes, 'llm.output_messages'), messageIn) ?? responseIn(attributes),
  ending: ({ attributes }) => attributes['llm.finish_reason'],
  call({ attributes }) {
    const args = shown(attributes['input.value']);
    return {
      id: string(attributes['tool.id'] ?? attributes['tool_call.id']),
      tool: string(attributes['tool.name']),
      args,
      bare: args !== undefined && !embedded(args),
      result: shown(attributes['output.value']),
    };
  },
};
