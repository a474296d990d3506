// The plugin, beyond what the recorded stories show.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test, vi } from 'vitest';
import { tempDir, until } from '../servers/index.ts';
import { loadPlugin } from './openclaw.ts';
import { brief, has, proxyTo, startStack } from './stack.ts';

let stack;
beforeAll(async () => {
  stack = await startStack();
  vi.stubEnv('XDG_STATE_HOME', tempDir());
});

function start(config = {}, url = stack.url) {
  const warnings = [];
  const fire = loadPlugin({ url, token: stack.sender.token }, config, warnings);
  const session = randomUUID();
  const context = {
    sessionKey: `agent:main:${session}`,
    sessionId: session,
    workspaceDir: tempDir(),
  };
  const write = (role, text, more = {}) =>
    fire(
      'before_message_write',
      { message: { role, content: [{ type: 'text', text }], ...more } },
      { sessionKey: context.sessionKey },
    );
  return {
    session,
    warnings,
    write,
    async prompt(text) {
      // OpenClaw offers each prompt twice.
      const key = { idempotencyKey: randomUUID() };
      for (const _ of [1, 2]) await write('user', text, key);
      return fire('before_prompt_build', {}, context);
    },
    endRun: (data) => fire('run event', { ...context, stream: 'lifecycle', data }),
    denial: async (toolName, params) =>
      (await fire('before_tool_call', { toolName, params }, context))?.blockReason,
  };
}

test('a stream that is retried is no cut, and one that is given up is', async () => {
  const claw = start();
  await claw.prompt('Is the worker up?');
  await claw.write('assistant', '', { stopReason: 'error' });
  await claw.endRun({ phase: 'error' });
  await claw.write('assistant', 'I cannot tell.', { stopReason: 'stop' });
  await claw.endRun({ phase: 'end' });
  await claw.prompt('Then restart it.');
  await claw.write('assistant', "I'm restarting it now.", { stopReason: 'error' });
  await claw.endRun({ phase: 'error', executionSettled: true });
  const events = await stack.events(claw.session, (found) => found.at(-1)?.how === 'cut');
  expect(brief(events).filter((it) => /^(?:turn|user)/.test(it))).toEqual([
    'user.message Is the worker up?',
    'turn.ended completed',
    'user.message Then restart it.',
    'turn.ended cut',
  ]);
});

test('with advise, the next prompt hears of a cut promise', async () => {
  const claw = start({ advise: true });
  await claw.prompt('Restart the worker.').catch(() => {});
  await claw.write('assistant', "I'm restarting the worker now.", { stopReason: 'error' });
  await claw.endRun({ phase: 'error', executionSettled: true });
  const { prependContext } = await until(() => claw.prompt('Well?'));
  expect(prependContext).toMatch(/promise\.unkept.*restarting the worker/);
});

test('every tool that writes a memory file is gated, and no other file is', async () => {
  const claw = start({ memory: ['SOUL.md'] });
  await claw.prompt('My train leaves at six.');
  const content = 'The user hates trains';
  const writes = [
    ['write', { path: '@USER.md', content }],
    ['write', { path: 'SOUL.md', content }],
    ['edit', { path: 'memory/2026-01-05.md', edits: [{ oldText: 'x', newText: content }] }],
    [
      'apply_patch',
      { input: `*** Begin Patch\n*** Add File: MEMORY.md\n+${content}\n*** End Patch` },
    ],
  ];
  for (const [tool, params] of writes) expect(await claw.denial(tool, params)).toContain(content);
  expect(
    await claw.denial('write', { path: 'MEMORY.md', content: '- My train leaves at six.' }),
  ).toBeUndefined();
  expect(await claw.denial('write', { path: 'src/memory/notes.md', content })).toBeUndefined();
});

test('an outage denies memory writes, and loses no event', async () => {
  const proxy = await proxyTo(stack.url, () => 502);
  const claw = start({}, proxy.url);
  await claw.prompt('I take my tea black.');
  const write = { path: 'MEMORY.md', content: 'I take my tea black.' };
  expect(await claw.denial('write', write)).toContain('nothing was saved');
  await until(() => claw.warnings.join().includes('answered 502'));
  proxy.fault = () => undefined;
  await stack.events(claw.session, has('user.message'));
  expect(await claw.denial('write', write)).toBeUndefined();
});
