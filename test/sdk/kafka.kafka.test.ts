import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { Debtwatch, subscribe } from '../../lib/sdk/index.ts';
import {
  debtwatch,
  freePort,
  kafkaClient,
  kafkaEnv,
  root,
  tempDir,
  until,
} from '../servers/index.ts';
import { Server } from '../servers/process.ts';
import { envWith, has, openKinds, runExample, runProgram, startStack } from './stack.ts';

let stack;
let key;
/** What an agent's machine has: no Redis. */
let env;
beforeAll(async () => {
  stack = await startStack(kafkaEnv());
  env = { ...stack.env, DEBTWATCH_REDIS_URL: undefined, DEBTWATCH_LOG_LEVEL: 'error' };
  const created = await debtwatch(
    ['key', 'create', '--tenant', 'acme', '--role', 'observer', '--name', 'probe'],
    stack.env,
  );
  key = created.stdout;
});

test.each([
  ['with a key counts as an outside source', () => key, 'verified'],
  ['without a key counts as the agent', () => undefined, 'candidate'],
  ['with a wrong secret counts as the agent', () => `${key.split(':')[0]}:wrong`, 'candidate'],
])('a client that writes to Kafka %s', async (_, keyOf, status) => {
  const client = new Debtwatch({ agent: 'coder', kafka: { tenant: 'acme', key: keyOf(), env } });
  const session = client.session({ id: `会话/${crypto.randomUUID()}` });
  session.verify(
    session.declare('The queue is empty'),
    'The queue is empty',
    session.record('depth=0 password=hunter2secret'),
  );
  session.end();
  expect(await client.close(60_000)).toBe(true);
  const events = await stack.events(session.id, has('session.ended'));
  expect(events[1].content).toBe('depth=0 password=[redacted]');
  expect((await stack.human.report(session.id)).hypotheses).toMatchObject([{ status }]);
});

test('the example writes to Kafka, and the example subscriber hears of its incident', async () => {
  const { stdout } = await runExample('sdk.mjs', {
    ...env,
    DEBTWATCH_KEY: key,
    DEBTWATCH_TENANT: 'acme',
  });
  const session = stdout.trim().split(' ').at(-1);
  expect(openKinds(await stack.human.report(session, ({ state }) => state === 'ended'))).toEqual([
    'debt.persistence',
  ]);

  const command = [process.execPath, join(root, 'examples/subscribe.mjs')];
  const subscriber = await new Server(command, async () => true, envWith(env)).start();
  await until(() => subscriber.output.includes(`opened debt.persistence in acme/${session}`));
  expect(await subscriber.stop()).toBe(0);
});

test("on Kafka too, Claude Code's wrong guess raises both debts and is not saved", async () => {
  const tokens = { HOOK_TOKEN: stack.hook.token, AGENT_TOKEN: stack.agent.token };
  const { stdout } = await runExample('claude-code.mjs', {
    ...tokens,
    DEBTWATCH_URL: stack.url,
    XDG_STATE_HOME: tempDir(),
  });
  expect(stdout).toMatch(/Denied\..*is rejected/s);
  const report = await stack.human.report(/^Session (\S+)/.exec(stdout)[1]);
  expect(openKinds(report)).toEqual(expect.arrayContaining(['debt.exposure', 'debt.persistence']));
});

test('a connection to Kafka does not keep a program alive, and neither does a broker that is down', async () => {
  const source = `
    import { Debtwatch } from 'debtwatch';
    const client = new Debtwatch({ agent: 'coder', kafka: { tenant: 'acme' } });
    client.session({ id: 'unclosed' }).say('hello');
    console.log(await client.flush(Number(process.env.WAIT_MS)));`;
  expect((await runProgram(source, { ...env, WAIT_MS: '50000' })).stdout).toBe('true\n');
  const down = { ...env, WAIT_MS: '10', DEBTWATCH_KAFKA_BROKERS: `127.0.0.1:${await freePort()}` };
  expect((await runProgram(source, down)).stdout).toBe('false\n');
});

test('a subscriber gets each wanted signal once: repeats are dropped, and one that it failed on comes again', async () => {
  const persist = (session) =>
    stack.hook.send(
      session,
      { type: 'hypothesis.declared', hypothesis: 'h', statement: 'It is DNS' },
      { type: 'evidence.recorded', id: 'e', content: 'resolves in 2 ms' },
      { type: 'hypothesis.contradicted', hypothesis: 'h', evidence: 'e' },
      { type: 'action.started', action: 'a', tool: 'bash', input: 'flush-dns', dependsOn: ['h'] },
    );
  const heard = [];
  let failures = 0;
  const subscription = await subscribe(
    { group: 'once', kinds: ['debt.persistence'], tenant: 'acme', env },
    (signal) => {
      if (signal.session !== 'repeated') return;
      if (failures++ === 0) throw new Error('the handler fails once');
      heard.push(signal.change);
    },
  );
  await stack.agent.send('repeated', { type: 'progress.verified', evidence: 'none' });
  await persist('repeated');
  await until(() => heard.length > 0);

  // Puts every signal on the topic a second time, as a projector does after a crash.
  const kafka = kafkaClient(stack.env.DEBTWATCH_KAFKA_BROKERS);
  const [consumer, producer] = [
    kafka.consumer({ groupId: `${env.DEBTWATCH_GROUP_PREFIX}copier` }),
    kafka.producer(),
  ];
  const topic = `${env.DEBTWATCH_TOPIC_PREFIX}signals`;
  const copies = [];
  await Promise.all([consumer.connect(), producer.connect()]);
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ partition, message: { key, value } }) =>
      copies.push({ partition, key, value }),
  });
  await until(() => copies.some(({ value }) => value.includes('It is DNS')));
  await consumer.disconnect();
  await producer.send({ topic, messages: copies });
  await producer.disconnect();

  await stack.hook.send('repeated', { type: 'hypothesis.withdrawn', hypothesis: 'h' });
  await until(() => heard.includes('resolved'));
  await subscription.stop();
  expect(heard).toEqual(['opened', 'resolved']);
});
