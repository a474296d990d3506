import { beforeAll, expect, test } from 'vitest';
import { debtwatch } from '../servers/index.ts';
import { startStack } from './stack.ts';

let stack;
beforeAll(async () => {
  stack = await startStack();
});

const node = (source) => ['--', process.execPath, '-e', source];

async function verify(args, { token = stack.observer.token, hypothesis = 'h' } = {}) {
  const session = crypto.randomUUID();
  await stack.agent.send(session, {
    type: 'hypothesis.declared',
    hypothesis: 'h',
    statement: 'The migration has run',
  });
  await stack.human.report(session);
  const env = {
    DEBTWATCH_URL: stack.url,
    DEBTWATCH_TOKEN: token,
    SESSION: session,
    AGENT_TOKEN: stack.agent.token,
  };
  const result = await debtwatch(['verify', session, hypothesis, ...args], env);
  const report = await stack.human.report(session);
  return { ...result, report, hypothesis: report.hypotheses[0] };
}

test("a command that succeeds verifies, its output is the evidence, and it never sees the observer's token", async () => {
  const { code, stdout, hypothesis } = await verify(
    node('console.log("schema", 6 * 7, process.env.DEBTWATCH_TOKEN)'),
  );
  expect([code, stdout]).toEqual([0, 'schema 42 undefined\n']);
  expect(hypothesis).toMatchObject({ status: 'verified', verification: { by: 'observer' } });
  const { body } = await stack.human.get(`/v1/evidence/${hypothesis.verification.evidence.hash}`);
  expect(body.content).toContain('\nschema 42 undefined\n[exit code 0]');
});

test.each([
  ['fails', node('console.error("pending: " + 3); process.exit(4)'), 'pending: 3\n[exit code 4]'],
  [
    'lacks the expected text',
    ['--expect', 'up to date', ...node('console.log("behind")')],
    'without "up to date"',
  ],
])('a command that %s contradicts', async (_, args, excerpt) => {
  const { code, hypothesis } = await verify(args);
  expect(code).toBe(1);
  expect(hypothesis).toMatchObject({
    status: 'contradicted',
    counterEvidence: [{ excerpt: expect.stringContaining(excerpt) }],
  });
});

test('the expected text is found in the middle of more output than is kept', async () => {
  const source =
    'const filler = "-\\n".repeat(1e6); console.log(filler + "up to" + " date" + filler)';
  expect((await verify(['--expect', 'up to date', ...node(source)])).hypothesis.status).toBe(
    'verified',
  );
});

test.each([
  ['a command that does not exist', ['--', './no-such-probe'], () => ({}), 'could not start'],
  [
    'a command that a shell cannot find',
    ['--', 'sh', '-c', './no-such-probe'],
    () => ({}),
    'exited with 127',
  ],
  [
    'a command that hangs',
    ['--timeout', '1', ...node('setInterval(() => {}, 1000)')],
    () => ({}),
    'longer than 1 s',
  ],
  ['no command', [], () => ({}), 'missing required argument'],
  [
    'an unknown hypothesis',
    node(''),
    () => ({ hypothesis: 'other' }),
    'has not declared a hypothesis other',
  ],
  ["an agent's token", node(''), () => ({ token: stack.agent.token }), "takes an observer's token"],
])('%s is evidence of nothing', async (_, args, optionsOf, message) => {
  const { code, stderr, report } = await verify(args, optionsOf());
  expect([code, report.events]).toEqual([2, 1]);
  expect(stderr).toContain(message);
});

test('a statement that is revised during the check is left as it is', async () => {
  const revises = `
    const { SESSION: session, DEBTWATCH_URL: url, AGENT_TOKEN } = process.env;
    const headers = { authorization: 'Bearer ' + AGENT_TOKEN };
    const body = JSON.stringify({ id: 'r', session, agent: 'coder', type: 'hypothesis.revised', hypothesis: 'h', statement: 'Other' });
    fetch(url + '/v1/events', { method: 'POST', headers, body }).then(async () => {
      while ((await (await fetch(url + '/v1/sessions/' + session, { headers })).json()).events < 2);
      process.exit(1);
    });`;
  const { code, hypothesis } = await verify(node(revises));
  expect([code, hypothesis.status]).toEqual([2, 'candidate']);
});
