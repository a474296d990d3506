// An AI SDK agent that reports to Debtwatch through OpenTelemetry alone. A mock model stands in for a hosted one.
//
//   DEBTWATCH_TOKEN=... node dist/examples/otlp/agent.js [protobuf|json]
//
// It prints the session's id. The agent reads a log, announces a restart and never makes it.
import { randomUUID } from 'node:crypto';
import { context } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { generateText, type ModelMessage, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';

const Exporter = process.argv[2] === 'json' ? JsonExporter : ProtobufExporter;
const exporter = new Exporter({
  url: `${process.env.DEBTWATCH_URL ?? 'http://127.0.0.1:7440'}/v1/traces`,
  headers: { authorization: `Bearer ${process.env.DEBTWATCH_TOKEN}` },
});
const provider = new BasicTracerProvider({
  resource: resourceFromAttributes({ 'service.name': 'helpdesk' }),
  spanProcessors: [new BatchSpanProcessor(exporter)],
});
// Without a context manager, every span would be a trace of its own.
context.setGlobalContextManager(new AsyncLocalStorageContextManager());

function reply(
  text: string,
  command?: string,
): Awaited<ReturnType<MockLanguageModelV3['doGenerate']>> {
  const call = {
    type: 'tool-call',
    toolCallId: randomUUID(),
    toolName: 'bash',
    input: JSON.stringify({ command }),
  } as const;
  return {
    content: [{ type: 'text', text }, ...(command ? [call] : [])],
    finishReason: { unified: command ? 'tool-calls' : 'stop', raw: undefined },
    usage: {
      inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 1, text: 1, reasoning: 0 },
    },
    warnings: [],
  };
}

const script = [
  reply("I'll check the worker's log now.", 'tail -n 2 /var/log/mailer.log'),
  reply('The mailer lost its connection to the queue.'),
  reply("I'm restarting the mailer now."),
];
const model = new MockLanguageModelV3({ doGenerate: async () => script.shift() ?? reply('') });
const bash = tool({
  inputSchema: z.object({ command: z.string() }),
  execute: async () => 'connecting to amqp://mailer:s3cr3t-pw@queue:5672\nconnection reset by peer',
});

const sessionId = `ticket-${randomUUID()}`;
const messages: ModelMessage[] = [];
for (const content of ['Why is no mail going out?', 'Please fix it.']) {
  messages.push({ role: 'user', content });
  const { response } = await generateText({
    model,
    messages,
    tools: { bash },
    stopWhen: stepCountIs(5),
    experimental_telemetry: {
      isEnabled: true,
      tracer: provider.getTracer('ai'),
      functionId: 'support',
      metadata: { sessionId },
    },
  });
  messages.push(...response.messages);
}
// This rejects if Debtwatch refused the spans.
await provider.shutdown();
console.log(sessionId);
