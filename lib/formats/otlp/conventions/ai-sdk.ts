import { object, objects, string } from '../../common/json.ts';
import { type Convention, kindsBy } from './convention.ts';
import { callIn, messagesOf, parsed } from './messages.ts';

const kindOf = kindsBy({
  'ai.generateText': 'agent',
  'ai.streamText': 'agent',
  'ai.generateText.doGenerate': 'model',
  'ai.streamText.doStream': 'model',
  'ai.toolCall': 'tool',
});

/** The caller's own values: metadata in version 6, and the runtime context in version 7. */
const callers = (...names: string[]) =>
  names.flatMap((name) => [`ai.telemetry.metadata.${name}`, `ai.settings.context.${name}`]);

/** The Vercel AI SDK's own attributes. Version 7 follows the GenAI conventions for the rest. */
export const aiSdk: Convention = {
  session: callers(
    ...['sessionId', 'session_id', 'conversationId', 'conversation_id'],
    ...['threadId', 'thread_id', 'chatId'],
  ),
  agent: ['ai.telemetry.functionId'],
  user: callers('userId', 'user_id'),
  scopes: /^(?:gen_)?ai$/,
  remedies: {
    content: 'Leave recordInputs and recordOutputs on in the telemetry settings.',
    session: "Give a sessionId in the telemetry's metadata or the included runtimeContext.",
  },
  kind: ({ attributes }) => kindOf(attributes['ai.operationId']),
  input({ attributes }) {
    const { prompt, messages = prompt } = object(parsed(attributes['ai.prompt']));
    const listed = parsed(attributes['ai.prompt.messages']) ?? messages;
    return messagesOf(typeof listed === 'string' ? [{ role: 'user', content: listed }] : listed);
  },
  output({ attributes: { 'ai.response.text': text, 'ai.response.toolCalls': listed } }) {
    if (text === undefined && listed === undefined) return undefined;
    const calls = objects(parsed(listed)).map(callIn);
    return [{ role: 'assistant', text: string(text) ?? '', calls, results: [] }];
  },
  ending: ({ attributes }) => attributes['ai.response.finishReason'],
  call: ({ attributes }) => ({
    id: string(attributes['ai.toolCall.id']),
    tool: string(attributes['ai.toolCall.name']),
    args: attributes['ai.toolCall.args'],
    result: attributes['ai.toolCall.result'],
  }),
};
