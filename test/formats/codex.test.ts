import { expect, test } from 'vitest';
import { brief, eventsIn, lines, storyOf } from './files.ts';
import { codex } from './samples.ts';

const { file, event, message, calls, gets } = codex;

test('words recorded as both an item and an event count once, and injected context not at all', async () => {
  const completed = (type, text) =>
    event('item_completed', { item: { type, content: [{ type: 'Text', text }] } });
  const story = await storyOf(
    file(
      message('user', 'Project conventions: use tabs'),
      message('user', 'Status?'),
      event('user_message', { message: 'Status?' }),
      event('agent_message', { message: 'Green.' }),
      message('assistant', 'Green.'),
      event('task_complete'),
      completed('UserMessage', 'And now?'),
      message('assistant', 'Green.'),
      completed('AgentMessage', 'Green.'),
    ),
  );
  expect(story).toEqual([
    'user.message Status?',
    'agent.message Green.',
    'turn.ended completed',
    'user.message And now?',
    'agent.message Green.',
  ]);
});

test.each([
  ['Chunk ID: 1\nProcess exited with code 2\nOutput:\nno rule', 'failed no rule'],
  ['Exit code: 0\nOutput:\nExit code: 1', 'ok Exit code: 1'],
  [
    'Chunk ID: 1\nProcess running with session ID 4\nOutput:\nProcess exited with code 0',
    'unknown Process exited with code 0',
  ],
  ['{"output":"patched","metadata":{"exit_code":0}}', 'ok patched'],
])('the outcome comes from the header alone: %j', async (output, expected) => {
  expect(
    (await storyOf(file(calls('a', 'exec_command', { cmd: 'make' }), gets('a', output))))[1],
  ).toBe(`action.finished ${expected}`);
});

test.each([
  [event('task_complete', { error: { message: 'stream closed' } }), 'turn.ended cut'],
  [event('turn_aborted', { reason: 'interrupted' }), 'turn.ended interrupted'],
  [event('exec_approval_request'), 'turn.waiting'],
])('%j becomes %s', async (ending, expected) => {
  expect(await storyOf(file(message('assistant', 'Starting.'), ending))).toEqual([
    'agent.message Starting.',
    expected,
  ]);
});

test('a spawned agent is a task until a wait reports it', async () => {
  const story = await storyOf(
    file(
      calls('s', 'spawn_agent', {}),
      gets('s', '{"agent_id":"th2"}'),
      calls('w', 'wait_agent', {}),
      gets('w', '{"status":{"th2":{"completed":"ok"}}}'),
    ),
  );
  expect(story.filter((line) => line.startsWith('task'))).toEqual([
    'task.started th2',
    'task.finished ok',
  ]);
  expect(story.at(-1)).toBe('task.finished ok');
});

test("a subagent's inherited history is not its own", async () => {
  const records = file(
    message('assistant', 'From the parent'),
    event('user_message', { message: 'Do a part' }),
    message('assistant', 'Mine'),
  );
  Object.assign(records[0].payload, { parent_thread_id: 'th1', subagent_history_start_ordinal: 2 });
  const events = await eventsIn(lines(records));
  expect(events[0].parent).toBe('th1');
  expect(brief(events)).toEqual(['agent.message Mine']);
});
