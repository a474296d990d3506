import { beforeAll, describe, expect, test } from 'vitest';
import { api, createToken, debtwatch, embeddedEnv, serve, until } from '../servers/index.ts';

const env = embeddedEnv();
let server, reader;
const as = async (role, grant = {}) => api(server.url, await createToken(env, role, grant));

beforeAll(async () => {
  server = await serve(['gateway', 'projector', 'memory'], env);
  reader = await as('reader');
});

describe('a sender token', () => {
  const statement = 'The queue is empty';
  const declared = { type: 'hypothesis.declared', hypothesis: 'h', statement };
  const result = { id: 'r', type: 'action.finished', action: 'a', outcome: 'ok', output: 'empty' };
  const call = { type: 'action.started', action: 'a', tool: 'bash', input: 'true' };
  let sender;
  beforeAll(async () => {
    sender = await as('sender', { name: 'laptop' });
  });

  test('reports a turn as a hook, and verifies nothing', async () => {
    const verified = { type: 'hypothesis.verified', hypothesis: 'h', statement, evidence: 'r' };
    const tests = { hypothesis: 'h', expect: 'empty' };
    await sender.send('own', declared, { ...call, tests }, result, verified);
    const { hypotheses, signals } = await sender.report('own', ({ events }) => events === 4);
    expect(hypotheses).toMatchObject([{ status: 'candidate' }]);
    expect(signals).toMatchObject([{ kind: 'verification.refused' }]);
    const { timeline } = (await reader.get('/v1/sessions/own/timeline')).body;
    expect(timeline.map(({ event }) => event.source)).toEqual(['agent', 'hook', 'hook', 'agent']);

    const args = ['verify', 'own', 'h', '--url', server.url, '--', 'true'];
    const { code, stderr } = await debtwatch(args, { DEBTWATCH_TOKEN: sender.token });
    expect([code, stderr]).toEqual([2, expect.stringContaining('role sender')]);
  });

  test("reads no timeline, list or evidence, and no other sender's report", async () => {
    await (await as('sender', { name: 'other' })).send('theirs', call);
    await sender.send('theirs', result);
    await sender.send('mine', call, result);
    await reader.report('theirs', ({ events }) => events === 2);
    await reader.report('mine', ({ events }) => events === 2);
    const statusOf = async (path) => (await sender.get(`/v1/${path}`)).status;
    for (const path of ['sessions/mine/timeline', 'sessions', 'incidents', 'evidence/0', 'sources'])
      expect(await statusOf(path), path).toBe(403);
    for (const path of ['sessions/theirs', 'sessions/theirs/outline'])
      expect(await statusOf(path), path).toBe(404);
    expect((await sender.get('/v1/sessions/mine/outline?cursor=1')).body).toEqual({
      timeline: [{ seq: 1, event: { id: 'r', type: 'action.finished' } }],
    });
  });

  test("hears nothing of another sender's session in a verdict", async () => {
    const owner = await as('sender', { name: 'owner' });
    const contradicted = { type: 'hypothesis.contradicted', hypothesis: 'h', evidence: 'r' };
    await owner.send(
      'private',
      declared,
      call,
      { ...result, output: 'invoice 4471' },
      contradicted,
    );
    const ask = async (who) =>
      (
        await who.post('/v1/memories', {
          session: 'private',
          agent: 'coder',
          text: 'x',
          basis: ['h'],
        })
      ).body;
    expect((await ask(owner)).reason).toContain('invoice 4471');
    const told = await ask(sender);
    expect(told.verdict).toBe('rejected');
    expect(JSON.stringify(told)).not.toContain('4471');
  });
});

test('sources says what each token sent, what was refused, and which rules cannot work', async () => {
  const mute = await as('hook', { tenant: 'globex', name: 'mute \x1b[31m' });
  await as('hook', { tenant: 'globex', name: 'unused' });
  await mute.send('s', { type: 'user.message', text: 'Hi' }, { type: 'turn.ended', how: 'cut' });
  await mute.post('/v1/events', { type: 'agent.spoke' });
  const theirs = await as('reader', { tenant: 'globex' });
  const sources = await until(async () => {
    const { body } = await theirs.get('/v1/sources');
    return body.sources[0].ignored.length > 0 && body.sources;
  });
  expect(sources).toMatchObject([
    {
      understood: [
        { what: 'user.message', count: 1 },
        { what: 'turn.ended', count: 1 },
      ],
      ignored: [{ what: 'requests refused with 400 over the field "type"', count: 1 }],
      gaps: ["the agent's words", 'tool calls', "tools' output"].map((lacking) => ({ lacking })),
    },
    { name: 'unused', understood: [], gaps: [] },
  ]);
  const { stdout } = await debtwatch(['sources', '--tenant', 'globex'], env);
  expect(stdout).toMatch(/Lacks +the agent's words\. promise\.\*.*\n +Send agent\.message/);
  expect(stdout).toMatch(/unused .*\n +It has sent nothing/);
  expect(stdout).not.toMatch(/\[31m(?<!\ufffd\[31m)|laptop/);
});

test('token create says when it starts a new installation', async () => {
  const fresh = embeddedEnv();
  const create = () => debtwatch(['token', 'create', '--tenant', 'a', '--role', 'sender'], fresh);
  expect(await create()).toMatchObject({
    stdout: expect.stringMatching(/^dw_\S+\n$/),
    stderr: expect.stringContaining('starts a new installation'),
  });
  expect((await create()).stderr).toBe('');
});
