// The AI SDK 7, with its own instrumentation.
import { spawnSync } from 'node:child_process';
import { openai } from '@ai-sdk/openai';
import { OpenTelemetry } from '@ai-sdk/otel';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, isStepCount, registerTelemetry, streamText, tool } from 'ai';
import { z } from 'zod';

const { session, prompts, approves } = JSON.parse(process.env.STORY);
const streamed = 'STREAMED' in process.env;
const provider = new NodeTracerProvider({
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
registerTelemetry(
  new OpenTelemetry({
    enrichSpan: ({ runtimeContext }) => ({ 'gen_ai.conversation.id': runtimeContext?.sessionId }),
  }),
);

const taking = (name, execute) => tool({ inputSchema: z.object({ [name]: z.string() }), execute });
const shell = taking('command', ({ command }) => {
  const { stdout, stderr, status } = spawnSync('bash', ['-c', command], { encoding: 'utf8' });
  return { stdout, stderr, exitCode: status };
});
const remember = taking('text', async ({ text }) => {
  await provider.forceFlush();
  const reply = await fetch(`${process.env.DEBTWATCH_URL}/v1/memories/gate`, {
    method: 'POST',
    headers: { authorization: `Bearer ${process.env.DEBTWATCH_TOKEN}` },
    body: JSON.stringify({ session, agent: 'ops', texts: [text] }),
  });
  const { allowed, results } = await reply.json();
  return allowed ? 'Saved.' : `Not saved: ${JSON.stringify(results)}`;
});
const model = streamed ? openai.responses('scripted') : openai.chat('scripted');
const looping = { model, stopWhen: isStepCount(10) };
const delegate = taking('task', async ({ task }) => {
  return (await generateText({ ...looping, tools: { shell }, prompt: task })).text;
});

const messages = [];
async function send(message) {
  messages.push(message);
  const result = await (streamed ? streamText : generateText)({
    ...looping,
    messages,
    tools: { shell, deploy: shell, remember, delegate },
    toolApproval: { deploy: 'user-approval' },
    runtimeContext: { sessionId: session },
    telemetry: { functionId: 'ops', includeRuntimeContext: { sessionId: true } },
  });
  messages.push(...(await result.responseMessages));
  return (await result.content).find(({ type }) => type === 'tool-approval-request');
}

for (const content of prompts) {
  const { approvalId } = (await send({ role: 'user', content })) ?? {};
  const answer = { type: 'tool-approval-response', approvalId, approved: approves };
  if (approvalId) await send({ role: 'tool', content: [answer] });
}
await provider.shutdown();
