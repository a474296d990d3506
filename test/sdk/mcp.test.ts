import { beforeAll, expect, test } from 'vitest';
import { freePort, tempDir, until } from '../servers/index.ts';
import { claudeCode, mcpClient } from './claude.ts';
import { has, openKinds, runExample, startStack } from './stack.ts';

let stack;
beforeAll(async () => {
  stack = await startStack();
});

async function connect(env = {}) {
  const session = crypto.randomUUID();
  const given = {
    DEBTWATCH_URL: stack.url,
    DEBTWATCH_TOKEN: stack.agent.token,
    CLAUDE_CODE_SESSION_ID: session,
    ...env,
  };
  return { session, ...(await mcpClient(given)) };
}

test('through hook payloads and MCP calls alone, a wrong guess that is leaned on raises both debts and is not saved', async () => {
  const env = {
    DEBTWATCH_URL: stack.url,
    HOOK_TOKEN: stack.hook.token,
    AGENT_TOKEN: stack.agent.token,
    XDG_STATE_HOME: tempDir(),
  };
  const { stdout } = await runExample('claude-code.mjs', env);
  expect(stdout).toMatch(/Denied\..*"The mail queue disk is full" is rejected/s);
  expect(stdout).toMatch(/disk is contradicted.*34%/);

  const session = /^Session (\S+)/.exec(stdout)[1];
  const events = await stack.events(session, has('turn.ended'));
  expect(events.filter(({ tool }) => tool).map(({ tool }) => tool)).toEqual([
    ...Array(6).fill('Bash'),
    'Write',
  ]);
  expect(events.filter(({ outcome }) => outcome).at(-1).outcome).toBe('failed');
  const report = await stack.human.report(session);
  expect(openKinds(report)).toEqual(expect.arrayContaining(['debt.exposure', 'debt.persistence']));
  expect(report.hypotheses[0]).toMatchObject({
    id: 'disk',
    status: 'contradicted',
    exposure: 6,
    persistence: 3,
  });
  expect(report.memories).toMatchObject([{ verdict: 'rejected' }]);
});

test('it has no tool that verifies, and turns down a token that could', async () => {
  const { client, call, session } = await connect({ DEBTWATCH_TOKEN: stack.hook.token });
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names.join(' ')).toBe(
    'declare adopt test contradict revise withdraw evidence debts remember recall',
  );
  expect(await call('declare', { hypothesis: 'h', statement: 'Anything' })).toContain(
    'needs a token with the role agent',
  );
  expect((await stack.human.get(`/v1/sessions/${session}`)).status).toBe(404);
});

test('an agent cites evidence from the list, and hears what became of each event', async () => {
  const { call, session } = await connect();
  expect(await call('debts')).toContain('You owe nothing');
  expect(await call('declare', { hypothesis: 'tls', statement: 'The certificate expired' })).toBe(
    'Recorded. tls is now candidate.',
  );
  await stack.hook.send(
    session,
    { type: 'action.started', action: 'a', tool: 'Bash', input: 'openssl x509 -enddate' },
    { type: 'action.finished', action: 'a', outcome: 'ok', output: 'notAfter=2031' },
  );
  const [, evidence] = await until(async () =>
    /^- (\S+): Bash "openssl.*notAfter=2031/.exec(await call('evidence')),
  );
  expect(await call('contradict', { hypothesis: 'tls', evidence })).toContain(
    'tls is now contradicted',
  );
  expect(await call('adopt', { hypothesis: 'tls' })).toContain('raises an incident');
  expect(await call('revise', { hypothesis: 'tls', statement: 'The clock is wrong' })).toContain(
    'tls is now candidate',
  );
  expect(await call('debts')).toContain('tls is candidate: "The clock is wrong"');
  expect(await call('withdraw', { hypothesis: 'tls' })).toContain('tls is now withdrawn');
});

test('a refusal comes back as an error with its reason', async () => {
  const { call } = await connect();
  await call('declare', { hypothesis: 'h', statement: 'Once' });
  expect(await call('declare', { hypothesis: 'h', statement: 'Twice' })).toBe(
    'Error: Refused: the hypothesis is already declared.',
  );
  expect(await call('contradict', { hypothesis: 'h', evidence: 'made-up' })).toContain(
    'Error: Refused: evidence must be',
  );
  expect(await call('adopt', { hypothesis: 'typo' })).toContain(
    'Error: This session has no hypothesis "typo"',
  );
  expect(await call('declare', { hypothesis: 'blank', statement: ' ' })).toMatch(
    /^Error: .*must not be blank/s,
  );
});

test('without a hook, an agent tests and contradicts on its own observations', async () => {
  const { call } = await mcpClient(
    { DEBTWATCH_URL: stack.url, DEBTWATCH_TOKEN: stack.agent.token },
    ['--session', 'alone'],
  );
  for (const hypothesis of ['a', 'b'])
    await call('declare', { hypothesis, statement: `Service ${hypothesis} is up` });
  expect(await call('test', { hypothesis: 'a', expect: '200', output: 'HTTP 200' })).toBe(
    'Recorded.',
  );
  expect(await call('test', { hypothesis: 'a', expect: '200', output: 'HTTP 502' })).toContain(
    'a is now contradicted',
  );
  expect(await call('contradict', { hypothesis: 'b', observed: 'connection refused' })).toContain(
    'b is now contradicted',
  );
  expect((await stack.human.report('alone')).hypotheses[1].counterEvidence).toMatchObject([
    { source: 'agent' },
  ]);
});

test('the hook keeps the server in the right session after /clear and in a subagent', async () => {
  const { call, session: stale } = await connect();
  const claude = claudeCode(stack.url, stack.hook.token);
  await claude.hook('SessionStart', { source: 'clear' });
  for (const [fields, session] of [
    [{}, claude.session],
    [{ agent_id: 'a1' }, `${claude.session}:a1`],
  ]) {
    const tool_input = { hypothesis: 'h', statement: `Said in ${session}` };
    const { hookSpecificOutput } = await claude.hook('PreToolUse', {
      tool_name: 'mcp__debtwatch__declare',
      tool_input,
      ...fields,
    });
    expect(hookSpecificOutput.permissionDecision).toBeUndefined();
    await call('declare', hookSpecificOutput.updatedInput);
    expect((await stack.human.report(session)).hypotheses).toMatchObject([
      { statement: tool_input.statement },
    ]);
  }
  expect((await stack.human.get(`/v1/sessions/${stale}`)).status).toBe(404);
});

test('a memory is held until it is verified, and is then recalled elsewhere as a candidate', async () => {
  const [writer, reader] = [await connect(), await connect()];
  const statement = 'Invoices are exported nightly by the ledger job';
  await writer.call('declare', { hypothesis: 'h', statement });
  expect(await writer.call('remember', { text: statement })).toMatch(/is held.*debtwatch verify/s);
  expect(await reader.call('recall', { query: 'invoices' })).toBe('No admitted memory matches.');

  await stack.observer.send(
    writer.session,
    { type: 'evidence.recorded', id: 'cron', content: '0 2 * * * ledger export' },
    { type: 'hypothesis.verified', hypothesis: 'h', evidence: 'cron', statement },
  );
  expect(await writer.call('remember', { text: statement })).toContain('is admitted');
  const [id] = await until(async () =>
    /recall:\S+(?=:)/.exec(await reader.call('recall', { query: 'invoices' })),
  );
  expect(await reader.call('recall', { query: 'invoices' })).toContain(id);
  expect((await stack.human.report(reader.session)).hypotheses).toMatchObject([
    { id, statement, status: 'candidate' },
  ]);
});

test('with the gateway down the server still starts, and says so at each call', async () => {
  const { call } = await connect({ DEBTWATCH_URL: `http://127.0.0.1:${await freePort()}` });
  expect(await call('remember', { text: 'Anything' })).toContain('Error: cannot reach the gateway');
});
