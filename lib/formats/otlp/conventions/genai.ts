import { string } from '../../common/json.ts';
import { numberOf } from '../wire.ts';
import { type Convention, kindsBy } from './convention.ts';
import { messagesOf, parsed, shown } from './messages.ts';

const kindOf = kindsBy({
  invoke_agent: 'agent',
  invoke_workflow: 'agent',
  chat: 'model',
  text_completion: 'model',
  generate_content: 'model',
  execute_tool: 'tool',
});

/** OpenTelemetry's GenAI conventions, with content in the span's attributes. */
export const genAi: Convention = {
  session: ['gen_ai.conversation.id', 'session.id'],
  agent: ['gen_ai.agent.name', 'gen_ai.workflow.name'],
  user: ['user.id', 'enduser.id'],
  remedies: {
    content:
      'Record message content: most instrumentations take OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true. If it goes out as logs, export those too.',
    session: 'Set the span attribute gen_ai.conversation.id or session.id.',
  },
  kind: ({ attributes }) => kindOf(attributes['gen_ai.operation.name']),
  input: ({ attributes }) => messagesOf(parsed(attributes['gen_ai.input.messages'])),
  output({ attributes }) {
    const messages = messagesOf(parsed(attributes['gen_ai.output.messages']));
    const hasChoices = numberOf(attributes['gen_ai.request.choice.count']) > 1;
    return hasChoices ? messages?.slice(0, 1) : messages;
  },
  ending: ({ attributes }) => [attributes['gen_ai.response.finish_reasons']].flat()[0],
  call: ({ attributes }) => ({
    id: string(attributes['gen_ai.tool.call.id']),
    tool: string(attributes['gen_ai.tool.name']),
    args: shown(attributes['gen_ai.tool.call.arguments']),
    result: shown(attributes['gen_ai.tool.call.result']),
  }),
};
