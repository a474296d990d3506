import { expect, test } from 'vitest';
import { eventsIn, lines, storyOf } from './files.ts';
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

const spawned = [
  says('', 'toolUse', ['s', 'sessions_spawn', { task: 'Compare fares', label: 'fares' }]),
  gets('s', '', { status: 'accepted', childSessionKey: 'agent:main:subagent:1' }),
  says('A helper is on it.', 'stop'),
];

test.each([
  [
    'A subagent task "x" just completed successfully.\n\nStats: sessionKey agent:main:subagent:1 • 4s',
    'ok',
  ],
  ['[Mon 2026-03-02 09:00 UTC] A background task "fares" just timed out.', 'failed'],
])('the runtime ends a task with %j, and no person has spoken', async (text, outcome) => {
  expect((await storyOf(file(...spawned, user(text)))).slice(-2)).toEqual([
    'turn.ended completed',
    `task.finished ${outcome}`,
  ]);
});

test.each([
  ['stop', true],
  ['toolUse', false],
])(
  "fetching a subagent's history that ends with %s ends its task: %s",
  async (stopReason, ends) => {
    const fetch = ['h', 'sessions_history', { sessionKey: 'agent:main:subagent:1' }];
    const history = gets('h', '', { messages: [{ role: 'assistant', stopReason }] });
    const story = await storyOf(file(...spawned, says('', 'toolUse', fetch), history));
    expect(story.includes('task.finished unknown')).toBe(ends);
  },
);

test('a reminder is not a person speaking', async () => {
  expect(
    await storyOf(file(user('A scheduled reminder has been triggered. Water the plants.'))),
  ).toEqual([]);
});

const info = (fields) =>
  `Conversation info (untrusted metadata):\n\`\`\`json\n${JSON.stringify(fields, null, 2)}\n\`\`\`\n\n`;

test.each([
  [info({ is_group_chat: true }), true],
  [info({ is_group_chat: true, was_mentioned: true }), undefined],
  [info({ sender: 'Ana' }), undefined],
  ['[Telegram Hikers id:-1002 +4m 2026-03-02 09:00 UTC] ', true],
  ['[Telegram Ana id:55 2026-03-02 09:00 UTC] ', undefined],
])('a message behind %j is overheard: %s', async (envelope, overheard) => {
  const [, message] = await eventsIn(lines(file(user(`${envelope}Who has the map?`))));
  expect([message.text, message.overheard]).toEqual(['Who has the map?', overheard]);
});

test('a tool that is reached through tool_call is read as itself', async () => {
  const wrapped = gets('a', '', {
    result: { content: 'queued', details: { status: 'accepted', childSessionKey: 'c' } },
  });
  wrapped.message.toolName = 'tool_call';
  const announcing = says('It found one.', 'stop');
  announcing.message.__openclaw = { runId: 'announce:v1:c:run' };
  const call = ['a', 'tool_call', { id: 'sessions_spawn', args: { task: 'Look' } }];
  expect((await storyOf(file(says('', 'toolUse', call), wrapped, announcing))).slice(0, 4)).toEqual(
    [
      'action.started sessions_spawn {"task":"Look"}',
      'task.started c',
      'action.finished ok queued',
      'task.finished unknown',
    ],
  );
});

test('a prompt that the runtime sends again after an error is one message', async () => {
  const records = file(
    user('Book it', { idempotencyKey: 'k' }),
    says('', 'error'),
    user('Book it'),
    says('Booked.', 'stop'),
  );
  expect(await storyOf(records)).toEqual([
    'user.message Book it',
    'agent.message Booked.',
    'turn.ended completed',
  ]);
});
