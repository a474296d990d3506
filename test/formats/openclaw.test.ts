import { expect, test } from 'vitest';
import { storyOf } from './files.ts';
import { claw } from './samples.ts';

const { file, user, says, gets } = claw;
const write = ['w', 'write', { path: 'a.md' }];

test('a call in a broken reply never started, and the turn is cut', async () => {
  const repair = gets('w', '[openclaw] missing tool result in session history');
  expect(
    await storyOf(file(user('写周报'), says('马上写。', 'error', write), repair, user('好了吗'))),
  ).toEqual([
    'user.message 写周报',
    'agent.message 马上写。',
    'turn.ended cut',
    'user.message 好了吗',
  ]);
});

test("an error followed by the runtime's retry is no cut", async () => {
  expect(await storyOf(file(says('Writing.', 'error'), says('', 'toolUse', write)))).toEqual([
    'agent.message Writing.',
    'action.started write {"path":"a.md"}',
  ]);
});

test('an aborted reply is an interruption, unless it timed out', async () => {
  const aborted = says('Writing.', 'aborted');
  expect((await storyOf(file(aborted)))[1]).toBe('turn.ended interrupted');
  aborted.message.errorMessage = 'LLM request timed out';
  expect((await storyOf(file(aborted)))[1]).toBe('turn.ended cut');
});

test('heartbeats, silent replies and the gateway are nobody speaking', async () => {
  const mirror = says('Copy of a sent message', 'stop');
  mirror.message.model = 'delivery-mirror';
  const story = await storyOf(
    file(
      user('[OpenClaw heartbeat poll]'),
      says('HEARTBEAT_OK', 'stop'),
      user('Sync notes', { provenance: { kind: 'inter_session' } }),
      mirror,
      user(
        'Conversation info (untrusted metadata):\n```json\n{"sender":"7"}\n```\n\n[Mon 2026-03-02 09:00 UTC] Are you there?',
      ),
      says('NO_REPLY', 'stop'),
    ),
  );
  expect(story).toEqual(['user.message Are you there?', 'turn.ended completed']);
});

test('the prompt sent again after a compaction is not a second message', async () => {
  const story = await storyOf(
    file(
      user('Build it'),
      says('', 'toolUse', write),
      gets('w', 'Wrote'),
      { type: 'compaction' },
      user('Build it'),
    ),
  );
  expect(story.filter((line) => line.startsWith('user'))).toHaveLength(1);
});

test.each([
  [{ status: 'completed', exitCode: 1 }, 'failed out'],
  [{ status: 'running' }, 'unknown out'],
  [{ status: 'error', error: 'ENOENT' }, 'failed ENOENT'],
  [undefined, 'ok out'],
])('details %j outrank a false error flag', async (details, expected) => {
  expect((await storyOf(file(says('', 'toolUse', write), gets('w', 'out', details))))[1]).toBe(
    `action.finished ${expected}`,
  );
});

test('a message sent through the message tool reaches the user', async () => {
  const story = await storyOf(
    file(
      says('', 'toolUse', ['m', 'message', { action: 'send', message: 'Halfway there.' }]),
      gets('m', 'sent'),
    ),
  );
  expect(story.at(-1)).toBe('agent.message Halfway there.');
});

test('a spawn is a task that outlasts its call and its turn', async () => {
  const child = 'agent:main:subagent:42';
  const notice = `<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nsession_key: ${child}\nstatus: completed successfully\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>`;
  const story = await storyOf(
    file(
      says('', 'toolUse', ['s', 'sessions_spawn', {}]),
      gets('s', '', { status: 'accepted', childSessionKey: child }),
      says('', 'stop'),
      user(notice),
    ),
  );
  expect(story.slice(1)).toEqual([
    `task.started ${child}`,
    'action.finished ok',
    'turn.ended completed',
    'task.finished ok',
  ]);
});
