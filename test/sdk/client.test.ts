import { beforeAll, expect, test } from 'vitest';
import { Debtwatch } from '../../lib/sdk/index.ts';
import { api, createToken, freePort, until } from '../servers/index.ts';
import { has, openKinds, proxyTo, runExample, runProgram, startStack } from './stack.ts';

let stack;
beforeAll(async () => {
  stack = await startStack();
});

function connect(options = {}) {
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const client = new Debtwatch({
    agent: 'coder',
    url: stack.url,
    token: stack.hook.token,
    onError,
    ...options,
  });
  return { client, errors, session: client.session() };
}
const summary = (events) =>
  events.map((event) => event.text ?? (event.count ? `lost ${event.count}` : event.type));

test('the example raises debt.persistence', async () => {
  const { stdout } = await runExample('sdk.mjs', {
    DEBTWATCH_URL: stack.url,
    DEBTWATCH_TOKEN: stack.agent.token,
  });
  const report = await stack.human.report(
    stdout.trim().split(' ').at(-1),
    ({ state }) => state === 'ended',
  );
  expect(openKinds(report)).toEqual(['debt.persistence']);
  expect(report).toMatchObject({ agent: 'release-bot', project: 'examples', refused: [] });
});

test("a user's words stay theirs when the session goes on after it was erased", async () => {
  const { client } = connect();
  const session = client.session({ user: 'ada' });
  session.user('Hello.');
  await stack.human.report(session.id, ({ events }) => events === 2);
  await stack.human.call('DELETE', `/v1/sessions/${session.id}`);
  await until(async () => (await stack.human.get(`/v1/sessions/${session.id}`)).status === 404);
  session.user('My locker is number 12.');
  expect((await session.remember('My locker is number 12.')).verdict).toBe('admitted');
  expect(await client.session({ user: 'bob' }).recall('locker')).toEqual([]);
  expect(await session.recall('locker')).toHaveLength(1);
});

test('text that can never be a memory is rejected, not held', async () => {
  const { session } = connect();
  for (const text of [' ', 'x'.repeat(5000)])
    expect((await session.remember(text)).verdict).toBe('rejected');
});

test('a hypothesis goes through every state by the methods of a session', async () => {
  const { session } = connect();
  const first = session.declare('The index is missing');
  const second = session.declare('Adding it will help', {
    id: 'fix',
    kind: 'inference',
    derivedFrom: [first],
  });
  session.call('sql', { query: 'explain' }, () => 'Index Scan', { dependsOn: [second] });
  session.contradict(first);
  session.withdraw(second);
  session.revise(first, 'The statistics are stale');
  session.verify(first, 'The statistics are stale', session.record('last_analyze: never'));
  session.task({ delegatedTo: 'other' })('failed');
  session.end();
  const report = await stack.human.report(session.id, ({ state }) => state === 'ended');
  expect(report.refused).toEqual([]);
  expect(report.hypotheses).toMatchObject([
    { id: first, status: 'verified', exposure: 1, counterEvidence: [{ excerpt: 'Index Scan' }] },
    { id: 'fix', status: 'withdrawn', exposure: 1 },
  ]);
});

test("a wrapped tool keeps its result, its error, its this and its timing, and each call's outcome is reported", async () => {
  const { session } = connect();
  const failure = Object.assign(new Error('Command failed'), {
    stdout: '',
    stderr: 'disk quota exceeded',
  });
  const loop = { size: 1n, image: new Uint8Array(1e8), tags: new Set(['a']) };
  loop.self = loop;
  const tools = {
    base: 40,
    add: session.tool('add', function (a, b) {
      return this.base + a + b;
    }),
    bash: session.tool('bash', async (_args, _context) => ({ stdout: 'no', exitCode: 3 })),
    rejects: session.tool('rejects', () => Promise.reject(failure)),
    throws: session.tool('throws', () => JSON.parse('{')),
    odd: session.tool('odd', (value) => value),
  };
  expect(tools.add(1, 1)).toBe(42);
  expect(await tools.bash({ command: 'make' }, { signal: 'context' })).toEqual({
    stdout: 'no',
    exitCode: 3,
  });
  await expect(tools.rejects()).rejects.toBe(failure);
  expect(() => session.turn(tools.throws)).toThrow(SyntaxError);
  expect(tools.odd(loop) === loop).toBe(true);
  expect(tools.odd(7n)).toBe(7n);
  session.end();

  const events = await stack.events(session.id, has('session.ended'));
  const of = (type) => events.filter((event) => event.type === type);
  expect(of('action.started').slice(0, 2)).toMatchObject([{ input: '[1,1]' }, { input: 'make' }]);
  expect(of('action.finished')).toMatchObject([
    { outcome: 'ok', output: '42' },
    { outcome: 'failed', output: 'no' },
    { outcome: 'failed', output: expect.stringContaining('disk quota exceeded') },
    { outcome: 'failed' },
    { outcome: 'ok', output: '{"size":"1","image":"[100000000 bytes]","tags":["a"],"self":"[…]"}' },
    { outcome: 'ok', output: '7' },
  ]);
  expect(of('turn.ended')).toMatchObject([{ how: 'cut' }]);
});

test('events go in batches, once and in order, through an outage', async () => {
  const proxy = await proxyTo(stack.url, () => 503);
  const { client, session, errors } = connect({ url: proxy.url });
  const texts = Array.from({ length: 300 }, (_, i) => `message ${i}`);
  for (const text of texts) session.say(text);
  await until(() => errors.length >= 2);
  proxy.fault = () => undefined;
  expect(await client.flush(60_000)).toBe(true);
  expect(summary(await stack.events(session.id, (events) => events.length >= 300))).toEqual(texts);
  expect(proxy.bodies.every((body) => JSON.parse(body).length === 300)).toBe(true);
  expect(client.stats).toEqual({ buffered: 0, dropped: 0 });
});

test('a full buffer drops the newest events and says so where the gap is, so that no promise looks unkept', async () => {
  const { client, session, errors } = connect({ bufferedEvents: 2 });
  session.user('Restart the worker.');
  session.say("I'm restarting the worker now.");
  session.call('bash', { command: 'systemctl restart worker' }, () => '');
  expect(client.stats).toEqual({ buffered: 2, dropped: 2 });
  await client.flush();
  session.endTurn();
  expect(summary(await stack.events(session.id, has('turn.ended'))).slice(2)).toEqual([
    'lost 2',
    'turn.ended',
  ]);
  const report = await stack.human.report(session.id);
  expect(openKinds(report)).toEqual([]);
  expect(report.gaps.join()).toContain('dropped 2');
  expect(errors[0]).toContain('buffer is full');
});

test('the buffer is bounded by size as well as by count', () => {
  const { client, session } = connect({ token: '' });
  const large = 'lorem ipsum '.repeat(20_000);
  for (let i = 0; i < 200; i += 1) session.record(large);
  expect(client.stats.buffered).toBeLessThan(80);
  expect(client.stats.buffered + client.stats.dropped).toBe(200);
  return client.close(0);
});

test('a malformed event, or one that a server refuses, does not sink its batch', async () => {
  const proxy = await proxyTo(stack.url, (body) => body.includes('unwelcome') && 413);
  const { client, session, errors } = connect({ url: proxy.url });
  session.say('one');
  session.declare('   ');
  session.user(undefined);
  session.say('two');
  session.say('unwelcome');
  session.say('three');
  const events = await stack.events(session.id, (found) => found.length >= 6);
  expect(summary(events)).toEqual(['one', 'lost 1', 'lost 1', 'two', 'lost 1', 'three']);
  await client.flush();
  expect(client.stats.dropped).toBe(3);
  expect(errors[0]).toContain('statement: must not be blank');
});

test("events for an agent that the token is not bound to do not hold up the others'", async () => {
  const token = await createToken(stack.env, 'agent', { agent: 'coder' });
  const { client, session } = connect({ token });
  client.session({ agent: 'stranger' }).say('mine');
  session.say('and mine');
  expect(await client.flush()).toBe(true);
  expect(client.stats.dropped).toBe(1);
  expect((await api(stack.url, token).report(session.id)).events).toBe(1);
});

test('secrets never leave the process', async () => {
  const proxy = await proxyTo(stack.url);
  const { client, session } = connect({ url: proxy.url });
  session.call(
    'bash',
    { command: 'psql postgres://app:hunter2secret@db/app' },
    () => 'API_KEY=abcdef0123456789',
  );
  await client.flush();
  expect(proxy.bodies.join()).toContain('postgres://app:[redacted]@db');
  expect(proxy.bodies.join()).not.toMatch(/hunter2|abcdef0123456789/);
});

test.each([
  [
    'a gateway that is down',
    async () => ({ url: `http://127.0.0.1:${await freePort()}` }),
    'cannot reach the gateway',
  ],
  ['a wrong token', () => ({ token: 'dw_wrong' }), 'unknown or revoked'],
  ['no token', () => ({ token: '' }), 'set DEBTWATCH_TOKEN'],
  ['a URL that is none', () => ({ url: 'localhost:7440' }), 'must be a URL'],
  [
    'Kafka without settings',
    () => ({
      kafka: {
        tenant: 'acme',
        env: { DEBTWATCH_KAFKA_BROKERS: '', DEBTWATCH_SCHEMA_REGISTRY_URL: '' },
      },
    }),
    'needs DEBTWATCH_KAFKA_BROKERS',
  ],
])(
  'with %s nothing throws, nothing is admitted, and onError names the cause',
  async (_, optionsOf, cause) => {
    const errors = [];
    const onError = (error) => {
      errors.push(error.message);
      throw new Error('a faulty handler');
    };
    const { client, session } = connect({ ...(await optionsOf()), advise: true, onError });
    expect(session.call('add', {}, () => 3)).toBe(3);
    expect(await session.remember('Anything')).toMatchObject({ verdict: 'held' });
    expect(await session.gate(['Anything'])).toContain('nothing was saved');
    expect(await session.advice()).toBeUndefined();
    expect(await client.close(50)).toBe(false);
    expect(client.stats).toEqual({ buffered: 0, dropped: 2 });
    expect(errors[0]).toContain(cause);
  },
);

const forgetful = (id) => `
  import { Debtwatch } from 'debtwatch';
  new Debtwatch({ agent: 'coder' }).session({ id: '${id}' }).say('last words');`;

test('a program that never closes the client still sends its events', async () => {
  await runProgram(forgetful('forgetful'), {
    DEBTWATCH_URL: stack.url,
    DEBTWATCH_TOKEN: stack.agent.token,
  });
  expect(summary(await stack.events('forgetful', has('agent.message')))).toEqual(['last words']);
});

test.each([['hang'], [503]])(
  'a gateway that answers %s does not keep a program alive',
  async (fault) => {
    const proxy = await proxyTo(stack.url, () => fault);
    await runProgram(forgetful('unheard'), {
      DEBTWATCH_URL: proxy.url,
      DEBTWATCH_TOKEN: stack.agent.token,
    });
    expect(proxy.bodies).toHaveLength(1);
  },
);

test("using the SDK over HTTP does not load Kafka's client", async () => {
  const source = `${forgetful('light')}
    import { createRequire } from 'node:module';
    const loaded = () => Object.keys(createRequire(process.cwd() + '/').cache).some((path) => path.includes('kafkajs'));
    process.once('beforeExit', async () => console.log(loaded(), await import('kafkajs').then(loaded)));`;
  const { stdout } = await runProgram(source, {
    DEBTWATCH_URL: stack.url,
    DEBTWATCH_TOKEN: stack.agent.token,
  });
  expect(stdout).toBe('false true\n');
});

test('advice is opt-in, tells of a cut turn once and not as the user, and the report says that it was given', async () => {
  const [advised, plain] = [connect({ advise: true }).session, connect().session];
  for (const session of [advised, plain]) {
    session.user('Deploy the fix.');
    session.say("I'm deploying the fix now.");
    session.endTurn('cut');
    await stack.events(session.id, has('turn.ended'));
  }
  expect(await plain.advice()).toBeUndefined();
  const advice = await until(() => advised.advice());
  expect(advice).toMatch(/not from the user.*promise\.unkept.*deploying the fix now/s);
  expect(await advised.advice()).toBeUndefined();
  expect((await stack.human.report(advised.id, (report) => report.advised > 0)).advised).toBe(1);
});
