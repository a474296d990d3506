import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import protobuf from 'protobufjs/minimal.js';
import { beforeAll, expect, test } from 'vitest';
import { sourcesOf } from '../../lib/state/sources/report.ts';
import { limits } from '../../services/traces/limits.ts';
import { api, embeddedEnv, openRuntime, root, run, serve, until } from '../servers/index.ts';
import { request, span, unkeptTurn } from './spans.ts';

const env = embeddedEnv({
  DEBTWATCH_TRACE_GRACE_MS: '200',
  DEBTWATCH_TENANT_EVENTS_PER_SECOND: '200',
  NODE_OPTIONS: '--max-old-space-size=192',
});
const json = { 'content-type': 'application/json' };
const binary = { 'content-type': 'application/x-protobuf' };
let server, runtime, hook;
const as = async (role, grant = {}) =>
  api(server.url, await runtime.tokens.create({ tenant: 'acme', role, name: role, ...grant }));
const timelineOf = async (session) =>
  (await hook.get(`/v1/sessions/${session}/timeline`)).body.timeline;

beforeAll(async () => {
  server = await serve(['gateway', 'projector'], env);
  runtime = await openRuntime(env);
  hook = await as('hook');
  return () => runtime.close();
});

test.each(['protobuf', 'json'])(
  "the example's AI SDK agent, exporting %s, is found out, and its secret stays off the log",
  async (encoding) => {
    const options = {
      env: { ...process.env, DEBTWATCH_URL: server.url, DEBTWATCH_TOKEN: hook.token },
    };
    const session = (
      await run(process.execPath, [join(root, 'dist/examples/otlp/agent.js'), encoding], options)
    ).stdout.trim();
    const report = await hook.report(session, ({ events }) => events === 10);
    expect(report).toMatchObject({
      agent: 'support',
      signals: [{ kind: 'promise.unkept', quote: "I'm restarting the mailer now." }],
    });
    expect(report.gaps.join()).toMatch(/a trace cannot show/);
    expect(
      (await timelineOf(session)).map(
        ({ event }) => event.text ?? event.input ?? event.output ?? event.type,
      ),
    ).toEqual([
      'session.started',
      'Why is no mail going out?',
      "I'll check the worker's log now.",
      'tail -n 2 /var/log/mailer.log',
      'connecting to amqp://mailer:[redacted]@queue:5672\nconnection reset by peer',
      'The mailer lost its connection to the queue.',
      'turn.ended',
      'Please fix it.',
      "I'm restarting the mailer now.",
      'turn.ended',
    ]);
    let staged = '';
    for await (const { records } of runtime.log.read('traces'))
      staged += records.map(({ value }) => value).join();
    expect(staged).toContain('amqp://mailer:[redacted]');
    expect(staged).not.toContain('s3cr3t');
  },
);

test('the token decides tenant, source and agent, also where two tokens send one trace', async () => {
  const bound = await as('agent', { agent: 'intern' });
  const body = gzipSync(JSON.stringify(request('shared', unkeptTurn('own-word'))));
  expect(
    await bound.post('/v1/traces', body, { ...json, 'content-encoding': 'gzip' }),
  ).toMatchObject({ status: 200, body: {} });
  await hook.post('/v1/traces', request('shared', unkeptTurn('witnessed')), json);
  for (const [session, source, agent] of [
    ['own-word', 'agent', 'intern'],
    ['witnessed', 'hook', 'support'],
  ]) {
    await hook.report(session, ({ events }) => events === 4);
    expect(await timelineOf(session)).toMatchObject(
      Array(4).fill({ by: source, event: { source, agent } }),
    );
  }
  expect((await (await as('hook', { tenant: 'other' })).get('/v1/sessions/witnessed')).status).toBe(
    404,
  );
  expect((await (await as('reader')).post('/v1/traces', {}, json)).status).toBe(403);
  expect((await api(server.url, 'unknown').post('/v1/traces', {}, json)).status).toBe(401);
});

test('a record on the traces topic that Debtwatch did not sign is a dead letter', async () => {
  const value = Buffer.from(
    JSON.stringify({ version: 1, sender: { tenant: 'acme', source: 'human', by: 'x' }, spans: [] }),
  );
  await runtime.log.append('traces', [{ key: 'acme/x', value }]);
  await until(async () => {
    for await (const { records } of runtime.log.read('dead-letters'))
      return records[0].value.equals(value);
  });
});

test('spans with invalid ids are a partial success, and the rest are taken', async () => {
  const spans = [...unkeptTurn('partly'), span('bad', [0, 1], {}, { spanId: 'AAECAwQFBgc=' })];
  const { status, body } = await hook.post('/v1/traces', request('partly', spans), json);
  expect({ status, ...body }).toMatchObject({
    status: 200,
    partialSuccess: { rejectedSpans: '1' },
  });
  await hook.report('partly');
});

test('metrics and foreign logs are answered, and sources say what was ignored and how to mend it', async () => {
  const quiet = await as('sender', { name: 'quiet' });
  const logs = { resourceLogs: [{ scopeLogs: [{ logRecords: [{ eventName: 'app.login' }] }] }] };
  const hidden = [span('llm', [0, 1], { 'openinference.span.kind': 'LLM' })];
  for (const [signal, body] of [
    ['metrics', { resourceMetrics: [] }],
    ['logs', logs],
    ['traces', request('hidden', hidden)],
  ])
    expect(await quiet.post(`/v1/${signal}`, body, json)).toMatchObject({ status: 200, body: {} });
  const web = await as('sender', { name: 'web' });
  await web.post('/v1/traces', request('web', [span('GET /', [0, 1])]), json);
  const foreign = await quiet.post('/v1/traces', request('web', [span('GET /', [0, 1])]), json);
  expect(foreign.body.partialSuccess).toMatchObject({ rejectedSpans: '0' });
  const { understood, ignored, gaps } = await until(async () => {
    const found = (await sourcesOf(runtime, 'acme')).find(({ name }) => name === 'quiet');
    return found.ignored.length === 3 && found;
  });
  expect(understood).toEqual([{ what: 'model spans', count: 1 }]);
  expect(ignored.map(({ what }) => what).sort()).toEqual([
    'app.login logs',
    'exports of metrics',
    'spans of no known convention',
  ]);
  expect(gaps.map(({ remedy }) => remedy).join()).toMatch(/using_session.*OPENINFERENCE_HIDE/);
  expect((await sourcesOf(runtime, 'acme')).find(({ name }) => name === 'web').gaps).toMatchObject([
    { rules: 'No rule can work', remedy: expect.stringContaining('docs/frameworks.md') },
  ]);
});

test('a tenant over its rate is told to try again', async () => {
  const busy = await as('hook', { tenant: 'busy' });
  const spans = Array.from({ length: 6000 }, (_, n) => span(`s${n}`, [0, 1]));
  expect((await busy.post('/v1/traces', request('busy', spans), json)).status).toBe(200);
  const { status, headers } = await busy.post('/v1/traces', {}, json);
  expect([status, headers.get('retry-after')]).toEqual([429, '1']);
});

const wrapped = (bytes, field) =>
  Buffer.from(
    protobuf.Writer.create()
      .uint32((field << 3) | 2)
      .bytes(bytes)
      .finish(),
  );
const nested = (levels) =>
  [...Array(levels).fill([1, 5]).flat(), 2, 9, 2, 2, 1].reduce(wrapped, Buffer.alloc(0));
const gzipped = { 'content-encoding': 'gzip' };
const deepValue = `${'{"arrayValue":{"values":['.repeat(5000)}${']}}'.repeat(5000)}`;

test.each([
  ['too large', Buffer.alloc(limits.traceBodyBytes + 1), json, 413, /32 MiB/],
  ['a gzip bomb', gzipSync(Buffer.alloc(200 * 2 ** 20)), { ...binary, ...gzipped }, 413, /32 MiB/],
  ['JSON nested without end', '['.repeat(4_000_000), json, 400, /nested more than/],
  [
    'a deep attribute',
    `{"resourceSpans":[{"resource":{"attributes":[{"value":${deepValue}}]}}]}`,
    json,
    400,
    /nested more than/,
  ],
  ['deep protobuf', nested(5000), binary, 400, /nested more than/],
  [
    'millions of empty messages',
    Buffer.alloc(8_000_000, Buffer.of(0x0a, 0)),
    binary,
    400,
    /more than 1000000 messages/,
  ],
  [
    'too many spans',
    wrapped(wrapped(Buffer.alloc(200_000, Buffer.of(0x12, 0)), 2), 1),
    binary,
    400,
    /more than 50000 spans/,
  ],
  ['cut short', nested(3).subarray(0, -3), binary, 400, /not an OTLP trace request/],
  ['logs', '{"resourceLogs":[]}', json, 400, /resourceSpans/],
  ['of another type', '{}', { 'content-type': 'text/plain' }, 415, /content type/],
])(
  "a body that is %s is refused, in the request's encoding",
  async (_, body, headers, status, reason) => {
    const reply = await fetch(`${server.url}/v1/traces`, {
      method: 'POST',
      body,
      headers: { ...headers, authorization: `Bearer ${hook.token}` },
    });
    const bytes = Buffer.from(await reply.arrayBuffer());
    const isBinary = headers['content-type'] === binary['content-type'];
    expect(reply.status).toBe(status);
    expect(reply.headers.get('content-type')).toMatch(isBinary ? 'protobuf' : 'json');
    expect(
      isBinary ? protobuf.Reader.create(bytes).skip(1).string() : JSON.parse(`${bytes}`).message,
    ).toMatch(reason);
  },
);
