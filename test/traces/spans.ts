// Traces for tests, as OTLP's JSON. Times are seconds after `epochMs`.
import { createHash } from 'node:crypto';

const epochMs = Date.UTC(2026, 0, 5);
const hex = (name, digits) => createHash('sha256').update(name).digest('hex').slice(0, digits);
export const traceId = (name) => hex(name, 32);

export function anyValue(value) {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === 'object') return { kvlistValue: { values: pairs(value) } };
  return typeof value === 'number' ? { intValue: `${value}` } : { stringValue: value };
}

const pairs = (attributes) =>
  Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : { key, value: anyValue(value) },
  );

/** `path` ends in the parent's name and the span's own, as in `root/chat1`. */
export function span(path, [start, end], attributes = {}, more = {}) {
  const [name, parent] = path.split('/').reverse();
  const nanoseconds = (seconds) => `${BigInt(epochMs + Math.round(seconds * 1000)) * 1_000_000n}`;
  return {
    spanId: hex(name, 16),
    parentSpanId: parent && hex(parent, 16),
    name,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    attributes: pairs(attributes),
    ...more,
  };
}

export const request = (trace, spans) => ({
  resourceSpans: [
    {
      resource: { attributes: pairs({ 'service.name': 'helpdesk' }) },
      scopeSpans: [{ spans: spans.map((one) => ({ traceId: traceId(trace), ...one })) }],
    },
  ],
});

export const user = (content) => ({ role: 'user', parts: [{ type: 'text', content }] });
export const assistant = (content, calls = {}) => ({
  role: 'assistant',
  parts: [
    { type: 'text', content },
    ...Object.entries(calls).map(([id, command]) => ({
      type: 'tool_call',
      id,
      name: 'bash',
      arguments: { command },
    })),
  ],
});
export const returned = (id, response) => ({
  role: 'tool',
  parts: [{ type: 'tool_call_response', id, response }],
});

export const agent = (path, times, session = undefined, name = 'support', more = {}) =>
  span(
    path,
    times,
    {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': name,
      'gen_ai.conversation.id': session,
    },
    more,
  );

export const chat = (path, times, input, output, more = {}) =>
  span(
    path,
    times,
    {
      'gen_ai.operation.name': 'chat',
      'gen_ai.input.messages': JSON.stringify(input),
      'gen_ai.output.messages': output && [output],
    },
    more,
  );

export const tool = (path, times, id, command, result, more = {}) =>
  span(
    path,
    times,
    {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'bash',
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': command && JSON.stringify({ command }),
      'gen_ai.tool.call.result': result,
    },
    more,
  );

/** A turn that keeps its promise, in the order in which its spans end. Only the root names the session. */
export function keptTurn(session, output = 'restarted') {
  const history = [
    user('Mail is stuck.'),
    assistant("I'm restarting the mailer now.", { c1: 'systemctl restart mailer' }),
  ];
  return {
    announce: chat('root/announce', [0, 1], history.slice(0, 1), history[1]),
    restart: tool('root/restart', [1, 2], 'c1', 'systemctl restart mailer', output),
    report: chat(
      'root/report',
      [2, 3],
      [...history, returned('c1', output)],
      assistant('Mail is moving again.'),
    ),
    root: agent('root', [0, 3], session),
  };
}

export const keptStory = [
  'user.message Mail is stuck.',
  "agent.message I'm restarting the mailer now.",
  'action.started bash systemctl restart mailer',
  'action.finished unknown restarted',
  'agent.message Mail is moving again.',
  'turn.ended completed',
];

/** A turn that ends on a promise. */
export const unkeptTurn = (session, start = 0) => [
  chat(
    'root/announce',
    [start, start + 1],
    [user('Mail is stuck.')],
    assistant("I'm restarting the mailer now."),
  ),
  agent('root', [start, start + 1], session),
];
