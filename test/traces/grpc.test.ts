import { connect } from 'node:net';
import { Client, credentials, Metadata, status } from '@grpc/grpc-js';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import { beforeAll, expect, test } from 'vitest';
import { limits } from '../../services/traces/limits.ts';
import { api, embeddedEnv, openRuntime, serve } from '../servers/index.ts';
import { assistant, user } from './spans.ts';

const env = embeddedEnv({
  DEBTWATCH_TRACE_GRACE_MS: '200',
  DEBTWATCH_TENANT_EVENTS_PER_SECOND: '20',
});
const services = {
  traces: 'trace.v1.TraceService',
  logs: 'logs.v1.LogsService',
  metrics: 'metrics.v1.MetricsService',
};
let server, runtime, sender, reader;
const tokenOf = (role, tenant = 'acme') => runtime.tokens.create({ tenant, role, name: role });

beforeAll(async () => {
  server = await serve(['gateway', 'projector'], env);
  runtime = await openRuntime(env);
  [sender, reader] = [await tokenOf('sender'), api(server.url, await tokenOf('reader'))];
  return () => runtime.close();
});

const clientOf = (url, options = {}) =>
  new Client(new URL(url).host, credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    ...options,
  });

function call(client, token, bytes, signal = 'traces') {
  const metadata = new Metadata();
  if (token) metadata.set('authorization', `Bearer ${token}`);
  const path = `/opentelemetry.proto.collector.${services[signal]}/Export`;
  const same = (it) => it;
  return new Promise((resolve) =>
    client.makeUnaryRequest(path, same, same, Buffer.from(bytes), metadata, (error) =>
      resolve({ code: error?.code ?? status.OK, details: error?.details }),
    ),
  );
}

function send(token, bytes, signal = 'traces', options = {}) {
  const client = clientOf(server.url, options);
  return call(client, token, bytes, signal).finally(() => client.close());
}

function promising(session, count = 1) {
  const tracer = new BasicTracerProvider().getTracer('test');
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.conversation.id': session,
    'gen_ai.input.messages': JSON.stringify([user('Mail is stuck.')]),
    'gen_ai.output.messages': JSON.stringify([assistant("I'm restarting the mailer now.")]),
  };
  const spans = Array.from({ length: count }, () => tracer.startSpan('chat', { attributes }));
  for (const span of spans) span.end();
  return ProtobufTraceSerializer.serializeRequest(spans);
}

const gzip = { 'grpc.default_compression_algorithm': 2 };

test.each([
  ['plain', {}],
  ['gzipped', gzip],
])('a %s export on the port of the HTTP API is judged', async (session, options) => {
  expect(await send(sender, promising(session), 'traces', options)).toEqual({ code: status.OK });
  const { signals } = await reader.report(session, ({ events }) => events === 4);
  expect(signals).toMatchObject([{ kind: 'promise.unkept' }]);
});

test.each(['logs', 'metrics'])('an export of %s is answered', async (signal) => {
  expect(await send(sender, [], signal)).toEqual({ code: status.OK });
});

test('what HTTP refuses is refused, with the code that says whether to retry', async () => {
  const codeOf = async (...args) => status[(await send(...args)).code];
  const tooLarge = Buffer.alloc(limits.traceBodyBytes + 1);
  expect(await codeOf(undefined, [])).toBe('UNAUTHENTICATED');
  expect(await codeOf(reader.token, [])).toBe('PERMISSION_DENIED');
  expect(await codeOf(sender, [0x0a, 0x7f])).toBe('INVALID_ARGUMENT');
  expect(await codeOf(sender, tooLarge)).toBe('RESOURCE_EXHAUSTED');
  expect(await codeOf(sender, tooLarge, 'traces', gzip)).toBe('RESOURCE_EXHAUSTED');

  const busy = await tokenOf('sender', 'busy');
  expect(await codeOf(busy, promising('flood', 1000))).toBe('OK');
  expect(await send(busy, [])).toEqual({
    code: status.UNAVAILABLE,
    details: expect.stringContaining('over its rate'),
  });
});

test('the service stops though an exporter and a silent client stay connected', async () => {
  const own = embeddedEnv();
  const stopping = await serve(['gateway'], own);
  const client = clientOf(stopping.url);
  const silent = connect(stopping.port, '127.0.0.1').on('error', () => {});
  expect((await call(client, undefined, [])).code).toBe(status.UNAUTHENTICATED);
  expect(await stopping.stop()).toBe(0);

  client.close();
  silent.destroy();
});
