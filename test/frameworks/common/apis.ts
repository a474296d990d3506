// The wire formats of the model APIs: what a request holds, and how a reply is spelled.
import { randomUUID } from 'node:crypto';

export interface Answer {
  text?: string;
  call?: { name: string; namespace?: string; args: object };
}

interface Api {
  path: RegExp;
  /** The request's messages in the user's role, and its tool results, each as JSON text. */
  read(body): { prompts: string[]; results: string[] };
  whole(answer: Answer, model: string): object;
  /** Server-sent events: those up to the end of the text, and the rest. */
  stream(answer: Answer, model: string): [object[], (object | string)[]];
}

const id = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 20)}`;
const texts = (items, wanted) => items.filter(wanted).map((item) => JSON.stringify(item));
const isUser = ({ role }) => role === 'user';

const anthropic: Api = {
  path: /\/messages$/,
  read({ messages }) {
    const blocks = messages.filter(isUser).flatMap(({ content }) => content);
    const isResult = ({ type }) => type === 'tool_result';
    return { prompts: texts(blocks, (it) => !isResult(it)), results: texts(blocks, isResult) };
  },
  whole: ({ text, call }, model) => ({
    id: id('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...(call ? [{ type: 'tool_use', id: id('toolu'), name: call.name, input: call.args }] : []),
    ],
    stop_reason: call ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 10, output_tokens: 10 },
  }),
  stream(answer, model) {
    const { content, stop_reason, ...message } = this.whole(answer, model);
    const blocks = content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === 'text'
          ? [{ text: '' }, { type: 'text_delta', text: block.text }]
          : [
              { input: {} },
              { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
            ];
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    });
    return [
      [{ type: 'message_start', message: { ...message, content: [] } }, ...blocks],
      [
        { type: 'message_delta', delta: { stop_reason }, usage: message.usage },
        { type: 'message_stop' },
      ],
    ];
  },
};

const chat: Api = {
  path: /\/chat\/completions$/,
  read: ({ messages }) => ({
    prompts: texts(messages, isUser),
    results: texts(messages, ({ role }) => role === 'tool'),
  }),
  whole({ text, call }, model) {
    const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
    const tool_calls = called && [{ index: 0, id: id('call'), type: 'function', function: called }];
    const message = { role: 'assistant', content: text ?? null, tool_calls };
    return {
      id: id('chatcmpl'),
      object: 'chat.completion',
      created: Math.floor(Date.now() / 1000),
      model,
      choices: [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 10, completion_tokens: 10, total_tokens: 20 },
    };
  },
  stream(answer, model) {
    const { choices, usage, ...rest } = this.whole(answer, model);
    const [{ message, finish_reason }] = choices;
    const chunk = (choice) => ({
      ...rest,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, ...choice }],
    });
    return [
      [chunk({ delta: message })],
      [{ ...chunk({ delta: {}, finish_reason }), usage }, '[DONE]'],
    ];
  },
};

const responses: Api = {
  path: /\/responses$/,
  read: ({ input }) => ({
    prompts: typeof input === 'string' ? [input] : texts(input, isUser),
    results: texts([input].flat(), ({ type }) => /_call_output$/.test(type)),
  }),
  whole({ text, call }, model) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const items = [
      text && { type: 'message', id: id('msg'), role: 'assistant', content },
      call && {
        type: 'function_call',
        id: id('fc'),
        call_id: id('call'),
        ...call,
        args: undefined,
        arguments: JSON.stringify(call.args),
      },
    ];
    return {
      id: id('resp'),
      object: 'response',
      created_at: Math.floor(Date.now() / 1000),
      status: 'completed',
      model,
      output: items.filter(Boolean).map((item) => ({ ...item, status: 'completed' })),
      parallel_tool_calls: false,
      tool_choice: 'auto',
      tools: [],
      usage: {
        input_tokens: 10,
        input_tokens_details: { cached_tokens: 0 },
        output_tokens: 10,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: 20,
      },
    };
  },
  stream(answer, model) {
    const response = this.whole(answer, model);
    const items = response.output.flatMap((item, output_index) => {
      const at = { item_id: item.id, output_index, content_index: 0 };
      const [empty, delta] = item.content
        ? [{ content: [] }, { type: 'response.output_text.delta', delta: answer.text }]
        : [
            { arguments: '' },
            { type: 'response.function_call_arguments.delta', delta: item.arguments },
          ];
      return [
        { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
        { ...at, ...delta },
        { type: 'response.output_item.done', output_index, item },
      ];
    });
    const begun = { ...response, status: 'in_progress', output: [] };
    return [
      [{ type: 'response.created', response: begun }, ...items],
      [{ type: 'response.completed', response }],
    ];
  },
};

const gemini: Api = {
  path: /:(?:streamG|g)enerateContent$/,
  read({ contents }) {
    const parts = contents.filter(isUser).flatMap(({ parts }) => parts);
    return {
      prompts: texts(parts, ({ text }) => text),
      results: texts(parts, ({ functionResponse }) => functionResponse),
    };
  },
  whole({ text, call }) {
    const parts = [text && { text }, call && { functionCall: call }].filter(Boolean);
    return {
      candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 10, totalTokenCount: 20 },
    };
  },
  stream(answer, model) {
    const { candidates, usageMetadata } = this.whole(answer, model);
    const [{ content, finishReason }] = candidates;
    const nothing = { role: 'model', parts: [{ text: '' }] };
    return [
      [{ candidates: [{ content }] }],
      [{ candidates: [{ content: nothing, finishReason }], usageMetadata }],
    ];
  },
};

export const apis = [anthropic, chat, responses, gemini];
