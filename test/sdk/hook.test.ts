import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventOf } from '../../lib/sdk/delivery.ts';
import { Gateway } from '../../lib/sdk/gateway.ts';
import { Folder } from '../../lib/sdk/hooks/folder.ts';
import { Spool } from '../../lib/sdk/hooks/spool.ts';
import { debtwatch, freePort, run, tempDir, until } from '../servers/index.ts';
import { claudeCode, required } from './claude.ts';
import { brief, envWith, has, openKinds, proxyTo, startStack } from './stack.ts';

let stack;
beforeAll(async () => {
  stack = await startStack();
});

const start = (args = []) => claudeCode(stack.url, stack.sender.token, args);

test('a turn becomes its events, with each message whole and said once', async () => {
  const claude = start();
  await claude.hook('SessionStart');
  await claude.hook('UserPromptSubmit', {
    prompt: '<ide_opened_file>a.ts</ide_opened_file>Run the linter.',
    source: 'user',
  });
  await claude.hook('MessageDisplay', { delta: 'Sure.\n', final: false });
  await claude.hook('MessageDisplay', { delta: "I'll run the linter now.", index: 1 });
  await claude.hook('PreToolUse', { tool_input: { command: 'npm run lint' } });
  await claude.hook('PermissionRequest');
  await claude.hook('PostToolUse', {
    tool_response: { stdout: 'clean', stderr: 'a note', interrupted: false },
  });
  await claude.hook('MessageDisplay', { message_id: 'm2', delta: 'It is clean.\n' });
  await claude.hook('Stop', { last_assistant_message: 'It is clean.' });
  await claude.hook('UserPromptSubmit', { prompt: 'A timer fired.', source: 'schedule_wakeup' });
  await claude.hook('Stop', { last_assistant_message: 'It is clean.' });
  await claude.hook('MessageDisplay', { message_id: 'late', delta: 'It is clean.' });
  await claude.hook('SessionEnd');

  const events = await stack.events(claude.session, has('session.ended'));
  expect(brief(events)).toEqual([
    'session.started',
    'user.message Run the linter.',
    "agent.message Sure.\nI'll run the linter now.",
    'action.started',
    'turn.waiting',
    'action.finished ok',
    'agent.message It is clean.',
    'turn.ended completed',
    'agent.message It is clean.',
    'turn.ended completed',
    'session.ended',
  ]);
  expect(events[3]).toMatchObject({ input: 'npm run lint', source: 'hook', agent: 'claude-code' });
  expect(events[5]).toMatchObject({ action: events[3].action, output: 'clean\na note' });
  expect((await stack.human.report(claude.session)).signals).toEqual([]);
  expect(claude.exchanged.map(({ reply }) => reply)).toEqual(claude.exchanged.map(() => ({})));
});

test('a message whose last piece comes after the call that it announces is still kept by that call', async () => {
  const claude = start();
  await claude.hook('MessageDisplay', { delta: "I'm restarting the worker now.\n", final: false });
  await claude.bash('systemctl restart worker');
  await claude.hook('MessageDisplay', { index: 1 });
  await claude.hook('Stop');
  await stack.events(
    claude.session,
    (events) => has('turn.ended')(events) && has('agent.message')(events),
  );
  expect(openKinds(await stack.human.report(claude.session))).toEqual([]);
});

test("a tool's outcome and output are what the agent saw", async () => {
  const claude = start();
  const respond = (tool_use_id, tool_response) =>
    claude.hook('PostToolUse', { tool_use_id, tool_response });
  await respond('read', { type: 'text', file: { filePath: '/a', content: 'line one' } });
  await respond('edit', { filePath: '/a', originalFile: 'the whole file', structuredPatch: [] });
  await respond('mcp', [{ type: 'text', text: '3 rows' }]);
  await respond('background', {
    stdout: '',
    stderr: '',
    interrupted: false,
    backgroundTaskId: 'b1',
  });
  await claude.hook('PostToolUseFailure', { error: 'Exit code 2\nno such table' });
  await claude.hook('PostToolUseFailure', {
    tool_use_id: 'stopped',
    error: 'Interrupted',
    is_interrupt: true,
  });
  expect((await stack.events(claude.session, has('turn.ended'))).slice(1)).toMatchObject([
    { outcome: 'ok', output: 'line one' },
    { outcome: 'ok', output: 'Wrote /a' },
    { outcome: 'ok', output: '3 rows' },
    { outcome: 'unknown' },
    { outcome: 'failed', output: 'Exit code 2\nno such table' },
    { outcome: 'unknown' },
    { how: 'interrupted' },
  ]);
});

test('a subagent is a session with a parent and a task there, which closes even if the subagent never reports its stop', async () => {
  const claude = start();
  await claude.hook('SubagentStart');
  await claude.hook('SubagentStart', { agent_id: 'a2' });
  await claude.bash('grep -r TODO src', 'src/a.ts', required.SubagentStart);
  await claude.hook('SubagentStop', { last_assistant_message: 'One is left.' });
  await claude.hook('SubagentStop', { agent_id: 'internal', agent_type: '' });
  await claude.hook('Stop', { background_tasks: [] });

  const child = `${claude.session}:a1`;
  const tasks = (await stack.events(claude.session, has('turn.ended'))).filter(({ task }) => task);
  expect(tasks).toMatchObject([
    { type: 'task.started', task: 'a1', delegatedTo: child },
    { type: 'task.started', task: 'a2' },
    { type: 'task.finished', task: 'a1', outcome: 'ok' },
    { type: 'task.finished', task: 'a2', outcome: 'unknown' },
  ]);
  expect(brief(await stack.events(child, has('session.ended')))).toEqual([
    'session.started',
    'action.started',
    'action.finished ok',
    'agent.message One is left.',
    'turn.ended completed',
    'session.ended',
  ]);
  expect((await stack.human.report(child)).parent).toBe(claude.session);
});

test.each([
  ['before', ['MessageDisplay', 'StopFailure']],
  ['after', ['StopFailure', 'MessageDisplay']],
])(
  'a promise displayed %s the stream is cut is unkept, and the error is not taken for speech',
  async (_, order) => {
    const claude = start();
    const fields = {
      MessageDisplay: { delta: "I'm deploying the fix now." },
      StopFailure: { last_assistant_message: 'API Error: 500' },
    };
    await claude.hook('UserPromptSubmit');
    for (const name of order) await claude.hook(name, fields[name]);
    const report = await stack.human.report(claude.session, (it) => it.signals.length > 0);
    expect(report.signals).toMatchObject([{ kind: 'promise.unkept', reason: 'cut-stream' }]);
    expect(await claude.hook('UserPromptSubmit')).toEqual({});
  },
);

test('with --advise the next prompt gets the open incidents as context, once, and the report says so', async () => {
  const claude = start(['--advise']);
  expect(await claude.hook('UserPromptSubmit')).toEqual({});
  await claude.hook('MessageDisplay', { delta: "I'm deploying the fix now.\n", final: false });
  await claude.hook('StopFailure');
  await stack.events(claude.session, has('turn.ended'));
  expect(await claude.hook('PreToolUse')).toEqual({});
  const { additionalContext } = await until(
    async () => (await claude.hook('UserPromptSubmit')).hookSpecificOutput,
  );
  expect(additionalContext).toMatch(/not from the user.*promise\.unkept.*deploying the fix now/s);
  expect(await claude.hook('UserPromptSubmit')).toEqual({});
  expect((await stack.human.report(claude.session, ({ advised }) => advised > 0)).advised).toBe(1);
});

test('events wait on disk, redacted, while the gateway is away, and then arrive in order', async () => {
  const proxy = await proxyTo(stack.url, () => 502);
  const claude = claudeCode(proxy.url, stack.sender.token);
  expect((await claude.hook('SessionStart')).systemMessage).toContain('answered 502');
  await claude.hook('MessageDisplay', { delta: "I'm restarting the worker now." });
  await claude.bash('systemctl restart worker', 'DB_PASSWORD=hunter2secret');
  const files = readdirSync(claude.home, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const onDisk = files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join();
  expect(onDisk).toContain('DB_PASSWORD=[redacted]');

  proxy.fault = () => undefined;
  await claude.hook('Stop');
  const types = (await stack.events(claude.session, has('turn.ended'))).map(({ type }) => type);
  expect(types).toEqual([
    'session.started',
    'agent.message',
    'action.started',
    'action.finished',
    'turn.ended',
  ]);
  expect(openKinds(await stack.human.report(claude.session))).toEqual([]);
});

test('after one timeout, tool calls stop waiting for the gateway', async () => {
  const proxy = await proxyTo(stack.url, () => 'hang');
  const claude = claudeCode(proxy.url, stack.sender.token);
  await claude.bash('ls');
  expect(proxy.bodies.length).toBeLessThanOrEqual(1);
});

test('a full spool drops the newest events, and says how many before the next', async () => {
  const spool = new Spool(
    new Folder(tempDir()),
    new Gateway({ url: stack.url, token: stack.sender.token }),
    1,
  );
  const say = (text) =>
    spool.add([eventOf({ session: 'full', agent: 'coder' }, { type: 'agent.message', text })]);
  for (const text of ['kept', 'lost', 'lost too']) say(text);
  await spool.send(60_000, () => {});
  say('later');
  await spool.send(60_000, () => {});
  const events = await stack.events('full', (found) => found.length === 3);
  expect(events).toMatchObject([
    { text: 'kept' },
    { type: 'events.dropped', count: 2 },
    { text: 'later' },
  ]);
});

test('calls that run side by side lose and repeat nothing', async () => {
  const claude = start();
  await Promise.all(Array.from({ length: 6 }, (_, i) => claude.bash(`cat file-${i}`)));
  await claude.hook('Stop');
  const events = await stack.events(claude.session, has('turn.ended'));
  expect(events).toHaveLength(14);
  for (const [i, { type, action }] of events.entries())
    if (type === 'action.finished')
      expect(events.slice(0, i).some((earlier) => earlier.action === action)).toBe(true);
});

test('the printed settings run the hook for every event that it reads', async () => {
  const home = tempDir();
  const tokenFile = join(home, "the hook's token");
  writeFileSync(tokenFile, `\ufeff${stack.sender.token}\r\n`);
  const printed = await debtwatch([
    'hook',
    '--print-settings',
    '--url',
    stack.url,
    '--token-file',
    tokenFile,
    '--agent',
    'reviewer',
  ]);
  expect(printed.stderr).toBe('');
  const { hooks } = JSON.parse(printed.stdout);
  expect(Object.keys(hooks).sort()).toEqual(Object.keys(required).sort());
  const running = run('sh', ['-c', hooks.SessionStart[0].hooks[0].command], {
    env: envWith({ XDG_STATE_HOME: home }),
  });
  running.child.stdin.end(
    JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'pasted' }),
  );
  await running;
  expect((await stack.human.report('pasted')).agent).toBe('reviewer');
});

test('printing the settings warns of a token that can do more than send', async () => {
  const tokenFile = join(tempDir(), 'token');
  writeFileSync(tokenFile, stack.hook.token);
  const flags = ['--print-settings', '--url', stack.url, '--token-file', tokenFile];
  const { code, stdout, stderr } = await debtwatch(['hook', ...flags]);
  expect([code, Object.keys(JSON.parse(stdout))]).toEqual([0, ['hooks']]);
  expect(stderr).toMatch(/the role hook.*--role sender/);
});

test.each([['not JSON'], ['{"hook_event_name":"Stop"}']])(
  'a bad payload is an error that blocks nothing: %s',
  async (input) => {
    const env = {
      DEBTWATCH_URL: `http://127.0.0.1:${await freePort()}`,
      XDG_STATE_HOME: tempDir(),
    };
    const { code, stderr } = await debtwatch(['hook'], env, { input });
    expect(code).toBe(1);
    expect(stderr).toMatch(/hook payload|session_id: is required/);
  },
);
