import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../servers/process.ts';
import { npmPackages, pythonWith } from '../common/install.ts';
import type { Setup, Stage } from '../common/setup.ts';

const agents = join(root, 'test/frameworks/telemetry/agents');

const python = () =>
  pythonWith('telemetry-python', [
    'langchain==1.7.1',
    'langchain-openai==1.8.11',
    'langgraph==1.3.6',
    'openai==3.76.1',
    'openai-agents==0.28.0',
    'openinference-instrumentation-langchain==0.1.90',
    'openinference-instrumentation-openai-agents==2.6.0',
    'opentelemetry-exporter-otlp==1.45.2',
    'opentelemetry-instrumentation-openai-v2==2.4b0',
    'opentelemetry-sdk==1.45.2',
    'opentelemetry-util-genai==0.4b0',
    'pydantic-ai-slim[openai]==2.82.0',
    'strands-agents[openai]==1.70.0',
    'traceloop-sdk==0.62.4',
  ]);

const aiSdk = () =>
  npmPackages('telemetry-ai-sdk', [
    '@ai-sdk/openai@4.0.133',
    '@ai-sdk/otel@1.0.185',
    '@opentelemetry/exporter-trace-otlp-http@0.223.3',
    '@opentelemetry/sdk-trace-node@2.12.2',
    'ai@7.1.5',
    'zod@4.6.7',
  ]);

/** Every exporter points at the stage's gateway, and every vendor's own reporting is off. */
const environmentOf = ({ story, session, gateway }: Stage) => ({
  STORY: JSON.stringify({
    session,
    prompts: story.turns.map(({ prompt }) => prompt),
    approves: story.approves ?? false,
  }),
  DEBTWATCH_TOKEN: gateway.token,
  OTEL_EXPORTER_OTLP_ENDPOINT: gateway.url,
  OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${gateway.token}`,
  TRACELOOP_BASE_URL: gateway.url,
  TRACELOOP_HEADERS: `authorization=Bearer%20${gateway.token}`,
  TRACELOOP_TELEMETRY: 'false',
  TRACELOOP_METRICS_ENABLED: 'false',
  LANGSMITH_TRACING: 'false',
  AWS_EC2_METADATA_DISABLED: 'true',
});

const common = { fixtures: 'telemetry', alsoPlays: ['refusal', 'subagent'] };

const inPython = (name: string, [script, ...args]: string[], env = {}): Setup => ({
  ...common,
  name,
  install: python,
  async play(stage) {
    const command = [await python(), '-P', join(agents, script), ...args];
    const caches = { PYTHONPATH: agents, PYTHONPYCACHEPREFIX: join(root, '.cache/frameworks/pyc') };
    await stage.run(command, { ...environmentOf(stage), ...caches, ...env });
    return stage.session;
  },
});

const onAiSdk = (name: string, env = {}): Setup => ({
  ...common,
  name,
  install: aiSdk,
  async play(stage) {
    // Beside the packages, so that it imports these and not the project's own.
    const script = join(await aiSdk(), 'agent.mjs');
    copyFileSync(join(agents, 'on-ai-sdk.mjs'), script);
    await stage.run([process.execPath, script], { ...environmentOf(stage), ...env });
    return stage.session;
  },
});

/** Streams its replies, and from the other of OpenAI's two APIs. */
const streamed = { STREAMED: '1' };

export const setups: Setup[] = [
  ...['openinference', 'openllmetry'].flatMap((tracing) => [
    inPython(`langgraph-${tracing}`, ['on_langgraph.py', tracing, 'prebuilt']),
    inPython(`langgraph-router-${tracing}`, ['on_langgraph.py', tracing, 'router']),
    inPython(`langgraph-streamed-${tracing}`, ['on_langgraph.py', tracing, 'prebuilt'], streamed),
    inPython(`openai-agents-${tracing}`, ['on_openai_agents.py', tracing]),
    inPython(`openai-agents-streamed-${tracing}`, ['on_openai_agents.py', tracing], streamed),
  ]),
  inPython('pydantic-ai', ['on_pydantic_ai.py']),
  inPython('strands', ['on_strands.py']),
  inPython('strands-latest', ['on_strands.py'], {
    OTEL_SEMCONV_STABILITY_OPT_IN: 'gen_ai_latest_experimental',
  }),
  {
    ...inPython('openai-client-logs', ['on_openai_client.py'], {
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
    }),
    alsoPlays: [],
  },
  onAiSdk('ai-sdk-7'),
  onAiSdk('ai-sdk-7-streamed', streamed),
];
