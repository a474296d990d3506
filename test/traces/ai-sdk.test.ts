import { context } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { simulateReadableStream, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { eventsOf } from '../../lib/formats/otlp/events.ts';
import { fromProtobuf } from '../../lib/formats/otlp/protobuf.ts';
import { readSpan } from '../../lib/formats/otlp/read.ts';
import { spansOf } from '../../lib/formats/otlp/wire.ts';
import { brief } from '../formats/files.ts';
import { until } from '../servers/wait.ts';

context.setGlobalContextManager(new AsyncLocalStorageContextManager());

const words = (delta) => [
  { type: 'text-start', id: '1' },
  { type: 'text-delta', id: '1', delta },
  { type: 'text-end', id: '1' },
];
const call = (command) => ({
  type: 'tool-call',
  toolCallId: 'call_0',
  toolName: 'bash',
  input: JSON.stringify({ command }),
});
const finish = (unified) => ({
  type: 'finish',
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
});

/** What `streamText` reports of a model that streams these replies. */
async function storyOf(replies, telemetry = {}, steps = 5) {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({
    spanProcessors: [new SimpleSpanProcessor(exporter)],
  }).getTracer('ai');
  const execute = async ({ command }) =>
    command === 'rg x' ? Promise.reject(new Error('rg: not found')) : { exitCode: 0, stdout: 'x' };
  await streamText({
    model: new MockLanguageModelV3({
      doStream: async () => ({ stream: simulateReadableStream({ chunks: replies.shift() }) }),
    }),
    prompt: 'Find x.',
    tools: { bash: tool({ inputSchema: z.object({ command: z.string() }), execute }) },
    stopWhen: stepCountIs(steps),
    onError() {},
    experimental_telemetry: { isEnabled: true, tracer, metadata: { sessionId: 's' }, ...telemetry },
  }).consumeStream();
  await until(() => exporter.getFinishedSpans().some(({ name }) => name === 'ai.streamText'));
  const { spans } = spansOf(
    fromProtobuf(ProtobufTraceSerializer.serializeRequest(exporter.getFinishedSpans())),
  );
  return brief(
    eventsOf(
      't',
      spans.map((wire) => readSpan(wire)),
    ),
  );
}

const search = () => [
  [...words('Searching.'), call('rg x'), finish('tool-calls')],
  [call('grep x'), finish('tool-calls')],
  [...words('Found it.'), finish('stop')],
];
const opening = [
  'user.message Find x.',
  'agent.message Searching.',
  'action.started bash rg x',
  'action.finished failed rg: not found',
];

test('streamed steps keep their order and outcomes, though the model gives every call the same id', async () => {
  expect(await storyOf(search())).toEqual([
    ...opening,
    'action.started bash grep x',
    'action.finished ok x',
    'agent.message Found it.',
    'turn.ended completed',
  ]);
});

test('a run that stops at its step limit has lost nothing', async () => {
  expect(await storyOf(search(), {}, 1)).toEqual([...opening, 'turn.ended completed']);
});

test('a stream that breaks after a promise cuts the turn', async () => {
  const broken = [
    ...words('Searching.'),
    { type: 'error', error: new Error('terminated') },
    finish('error'),
  ];
  expect(await storyOf([broken])).toEqual([...opening.slice(0, 2), 'turn.ended cut']);
});

test('with outputs not recorded, the user is not left looking unanswered', async () => {
  const story = await storyOf(search(), { recordOutputs: false });
  expect(story.filter((line) => line.includes('message'))).toEqual([]);
  expect(story.filter((line) => line.startsWith('action.started'))).toHaveLength(2);
});
