// What the memory gate and a deletion do with spans whose trace is not published yet.
import { beforeAll, describe, expect, test } from 'vitest';
import { StagedTraces } from '../../lib/state/traces/staged.ts';
import { api, embeddedEnv, openRuntime, serve, until } from '../servers/index.ts';
import { agent, assistant, chat, request, unkeptTurn, user } from './spans.ts';

const env = embeddedEnv({ DEBTWATCH_TRACE_GRACE_MS: '200' });
let runtime, staged, sender, person;

beforeAll(async () => {
  const { url } = await serve(['gateway', 'projector', 'memory'], env);
  runtime = await openRuntime(env);
  staged = new StagedTraces(runtime);
  const as = async (role) =>
    api(url, await runtime.tokens.create({ tenant: 'acme', role, name: role }));
  [sender, person] = [await as('sender'), await as('human')];
  return () => runtime.close();
});

const send = (trace, ...spans) =>
  sender.post('/v1/traces', request(trace, spans), { 'content-type': 'application/json' });

function inSession(session, span) {
  span.attributes.push({ key: 'session.id', value: { stringValue: session } });
  return span;
}

/** A model's answer in a turn that goes on, so that the trace has no root yet. */
const saving = (session, prompt, name = 'save', start = 0) =>
  inSession(
    session,
    chat(`root/${name}`, [start, start + 1], [user(prompt)], assistant('', { c1: 'remember' })),
  );

const tracesOf = async (session) => staged.of('acme', session, await staged.partitionsOf('acme'));
const arrived = (session) => until(async () => (await tracesOf(session))[0]);

describe('the gate, asked in the middle of a traced turn,', () => {
  const ask = async (session, text) =>
    (await sender.post('/v1/memories/gate', { session, agent: 'support', texts: [text] })).body;

  test("admits the user's own sentence, and offers it in place of a paraphrase", async () => {
    await send('seat', saving('seat', 'I prefer window seats. Remember that.'));
    await arrived('seat');
    expect(await ask('seat', 'The user always prefers window seats.')).toMatchObject({
      allowed: false,
      results: [{ offer: 'I prefer window seats.' }],
    });
    expect(await ask('seat', 'I prefer window seats.')).toMatchObject({ allowed: true });
  });

  test('waits for spans that are still in the exporter', async () => {
    const asking = ask('meal', 'I eat no fish.');
    await person.report('meal', ({ memories }) => memories[0]?.verdict === 'held');
    await send('meal', saving('meal', 'I eat no fish.'));
    expect(await asking).toMatchObject({ allowed: true });
  });

  test("does not take a router's prompt for the user's words", async () => {
    const routing = chat('root/route', [0, 1], [user('I handle refunds.')], assistant('billing'));
    await send('routed', inSession('routed', routing), saving('routed', 'I live in Oslo.', 'a', 1));
    await arrived('routed');
    expect(await ask('routed', 'I handle refunds.')).toMatchObject({ allowed: false });
    expect(await ask('routed', 'I live in Oslo.')).toMatchObject({ allowed: true });
  });
});

describe('deleting a session', () => {
  const remove = async (session) => (await person.call('DELETE', `/v1/sessions/${session}`)).status;
  const emptied = (trace) => until(async () => !/Mail|diary/.test(`${await trace.spans()}`));
  const isGone = async (session) => (await person.get(`/v1/sessions/${session}`)).status === 404;

  test('empties the spans that are kept for stragglers', async () => {
    await send('told', ...unkeptTurn('told'));
    await person.report('told');
    const trace = await arrived('told');
    expect(`${await trace.spans()}`).toContain('Mail is stuck.');
    expect(await remove('told')).toBe(202);
    await emptied(trace);
    await until(() => isGone('told'));
  });

  test('reaches a first turn that is under way, whose root does not bring it back', async () => {
    await send('early', saving('early', 'Read my diary.'));
    const trace = await arrived('early');
    expect(await remove('early')).toBe(202);
    await emptied(trace);
    await send('early', agent('root', [0, 2], 'early'));
    // One token's traces are published in order.
    await send('later', ...unkeptTurn('later', 5));
    await person.report('later');
    let published = '';
    for await (const { records } of runtime.log.read('events'))
      published += records.map(({ value }) => value).join();
    expect(published).not.toContain('diary');
    expect(await isGone('early')).toBe(true);
  });
});
