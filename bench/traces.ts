import { ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { BasicTracerProvider, type ReadableSpan, type Span } from '@opentelemetry/sdk-trace-base';
import { shardName } from '../lib/platform/commit/owner.ts';
import { until } from '../test/servers/wait.ts';
import { listen } from './child.ts';
import { compared, type Figure, medians, number, stated } from './figure.ts';
import { post } from './gateway.ts';
import { type Installation, tenant, withInstallation } from './installation.ts';
import { seeded, Writer } from './text.ts';

const [senders, warmRequests, timedRequests] = [4, 20, 60];
/** A request is about an exporter's default batch of 512 spans. */
const [turnCalls, requestTurns] = [4, 50];
const turnSpans = 2 * turnCalls + 2;
const graceMs = 100;

const tracer = new BasicTracerProvider().getTracer('bench');
const words = (content: string) => ({ type: 'text', content });

/** One turn on the GenAI conventions, where each call of the model repeats the history. */
function turnOf(writer: Writer, session: string): ReadableSpan[] {
  const spans: Span[] = [];
  let startTime = Date.now() - 60_000;
  const attributes = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.conversation.id': session };
  const root = tracer.startSpan('invoke_agent', { startTime, attributes }) as Span;
  function add(operation: string, more: Record<string, string>): void {
    const options = { startTime, attributes: { 'gen_ai.operation.name': operation, ...more } };
    const span = tracer.startSpan(operation, options, trace.setSpan(ROOT_CONTEXT, root)) as Span;
    startTime += 1000;
    span.end(startTime);
    spans.push(span);
  }
  const history: object[] = [{ role: 'user', parts: [words(writer.say('request', 'en'))] }];
  function answer(...parts: object[]): void {
    const input = JSON.stringify(history);
    history.push({ role: 'assistant', parts });
    const output = JSON.stringify(history.slice(-1));
    add('chat', { 'gen_ai.input.messages': input, 'gen_ai.output.messages': output });
  }
  for (let n = 0; n < turnCalls; n += 1) {
    const [step, id] = [writer.step('en'), `call_${n}`];
    answer(words(step.words), { type: 'tool_call', id, name: step.tool, arguments: step.input });
    add('execute_tool', {
      'gen_ai.tool.name': step.tool,
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': step.input,
      'gen_ai.tool.call.result': step.output,
    });
    const result = { type: 'tool_call_response', id, response: step.output };
    history.push({ role: 'tool', parts: [result] });
  }
  answer(words(writer.say('claim', 'en')));
  root.end(startTime);
  return [...spans, root];
}

/** Whether every trace that was accepted has been published. Its wake then lies minutes ahead. */
async function isPublished({ runtime }: Installation): Promise<boolean> {
  const shard = runtime.store.shard(shardName('traces', 0));
  const [bounds] = await runtime.log.bounds('traces');
  const [offset] = await shard.fields('position', ['offset']);
  const [next] = await shard.ranking('wakes', { limit: 1 });
  const waits = next !== undefined && next.score <= Date.now() + graceMs;
  return Number(offset) >= (bounds?.end ?? 0) && !waits;
}

export const traces: Figure = () =>
  withInstallation(async (installation) => {
    const { runtime } = installation;
    const writer = new Writer(seeded(1));
    const bodies = Array.from({ length: warmRequests + timedRequests }, (_, request) => {
      const turns = Array.from({ length: requestTurns }, (_, n) =>
        turnOf(writer, `${request}-${n}`),
      );
      return Buffer.from(ProtobufTraceSerializer.serializeRequest(turns.flat()) as Uint8Array);
    });
    const count = timedRequests * requestTurns * turnSpans;
    const logged = async () => (await runtime.log.bounds('events'))[0]?.end ?? 0;
    let loads = 0;

    async function load(program: 'debtwatch' | 'bare', role: string) {
      // To another sender's name the same spans are new.
      const token = await runtime.tokens.create({ tenant, role: 'sender', name: `s${++loads}` });
      const env = { ...installation.env, DEBTWATCH_TRACE_GRACE_MS: `${graceMs}` };
      const server = await listen(program, role, env);
      await server.ready();
      async function send(queue: Iterable<Buffer>) {
        const startMs = performance.now();
        const url = `${server.url}/v1/traces`;
        await Promise.all(
          Array.from({ length: senders }, async () => {
            for (const body of queue) await post(url, token, body, 'application/x-protobuf');
          }),
        );
        const acceptedMs = (performance.now() - startMs) / count;
        if (program === 'debtwatch')
          await until(() => isPublished(installation), 'the trace stage', 300_000);
        return { acceptedMs, ms: (performance.now() - startMs) / count };
      }
      await send(bodies.slice(0, warmRequests).values());
      const [before, { cpuMs }] = [await logged(), await server.usage()];
      const times = await send(bodies.slice(warmRequests).values());
      const run = { ...times, cpuMs: ((await server.usage()).cpuMs - cpuMs) / count };
      await server.stop();
      if (program === 'debtwatch' && (await logged()) - before < count)
        throw new Error('the gateway accepted spans whose events are not on the log');
      return run;
    }

    const [bare, ours] = await medians(
      () => load('bare', 'spans'),
      () => load('debtwatch', 'gateway'),
    );
    const rate = (figure: string, ms: number) =>
      compared(figure, 'spans/s', 1000 / ms, 1000 / bare.ms);
    const bytes = bodies.slice(warmRequests).reduce((sum, { length }) => sum + length, 0) / count;
    return {
      rows: [
        rate('OTLP accepted, against a handler that only decodes', ours.acceptedMs),
        rate('The same, until their events are on the log', ours.ms),
        {
          ...stated(
            `Its processor time a span of ${number(bytes / 1000, 2)} kB`,
            `${number(1000 * ours.cpuMs)} µs`,
          ),
          baseline: `${number(1000 * bare.cpuMs)} µs`,
        },
      ],
    };
  }, 1);
