import { expect, test } from 'vitest';
import { brief, eventsIn, lines, storyOf } from './files.ts';
import { at, codex } from './samples.ts';

const { file, event, item, message, calls, gets } = codex;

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
  expect(events[0].continued).toBe(true);
  expect(events[0].parent).toBe('th1');
  expect(brief(events)).toEqual(['agent.message Mine']);
});

test('the exit code is found below a command of several lines', async () => {
  const output =
    "Command: sh -c 'cat <<E\nOutput:\nE'\nChunk ID: 1\nProcess exited with code 3\nOutput:\nno";
  expect(
    (await storyOf(file(calls('a', 'exec_command', { cmd: 'x' }), gets('a', output))))[1],
  ).toBe('action.finished failed no');
});

test('a command that outlives its call gets the exit code and output that polling brings', async () => {
  const records = file(
    calls('a', 'exec_command', { cmd: 'make test' }),
    gets('a', 'Chunk ID: 1\nProcess running with session ID 7\nOutput:\none '),
    calls('b', 'write_stdin', { session_id: 7 }),
    gets('b', 'Chunk ID: 2\nProcess exited with code 1\nOutput:\ntwo'),
  );
  expect((await eventsIn(lines(records))).at(-1)).toMatchObject({
    action: 'a',
    outcome: 'failed',
    output: 'one two',
  });
});

const script = (input) => item('custom_tool_call', { call_id: 's', name: 'exec', input });
const printed = (id, state, ...texts) =>
  gets(
    id,
    [`Script ${state}\nWall time 1 seconds\nOutput:\n`, ...texts].map((text) => ({
      type: 'input_text',
      text,
    })),
  );

test('each call in a Code Mode script is an action', async () => {
  const code =
    'text(await tools.apply_patch("*** Begin Patch")); text(await tools.exec_command({cmd: "make"}))';
  const result = JSON.stringify({ chunk_id: '1', exit_code: 2, output: 'no rule' });
  expect(await storyOf(file(script(code), printed('s', 'completed', '{}', result)))).toEqual([
    'action.started apply_patch *** Begin Patch',
    'action.started exec_command make',
    'action.finished ok {}',
    'action.finished failed no rule',
  ]);
});

test('a script that is still running ends with the wait for its cell', async () => {
  const records = file(
    script('text((await tools.exec_command({cmd: "make"})).output)'),
    gets('s', 'Script running with cell ID 4\nWall time 10 seconds\nOutput:\n'),
    calls('w', 'wait', { cell_id: '4' }),
    printed('w', 'completed', 'built'),
  );
  expect((await eventsIn(lines(records))).at(-1)).toMatchObject({ action: 's', output: 'built' });
});

test('a subagent that is known by its task name is a task until its final answer', async () => {
  const answer = (author) =>
    item('agent_message', {
      author,
      content: [{ type: 'input_text', text: 'Message Type: FINAL_ANSWER' }],
    });
  const spawn = [calls('a', 'spawn_agent', {}), gets('a', '{"task_name":"/root/lint"}')];
  expect((await storyOf(file(...spawn, answer('/root/lint_docs')))).join()).not.toContain(
    'task.finished',
  );
  expect((await storyOf(file(...spawn, answer('/root/lint')))).at(-1)).toBe(
    'task.finished unknown',
  );
});

test.each([
  [
    'its first turn',
    '01900000-0002-7000',
    event('task_started', { turn_id: '01900000-0003-7000' }),
  ],
  ["the runtime's note", 'child', gets('b', 'You are the newly spawned agent.')],
  ['a pause', 'child', { ...event('token_count'), timestamp: at(30) }],
])("a fork's own work begins at %s", async (_, id, boundary) => {
  const records = [
    { type: 'session_meta', payload: { id, forked_from_id: 'boss' } },
    event('task_started', { turn_id: '01900000-0001-7000' }),
    calls('a', 'spawn_agent', {}),
    gets('a', '{"agent_id":"sibling"}'),
    boundary,
    message('assistant', 'No findings.'),
    event('task_complete'),
  ].map((record) => ({ timestamp: at(0), ...record }));
  expect(await storyOf(records)).toEqual(['agent.message No findings.', 'turn.ended completed']);
});

test('a turn that starts while another is open interrupts it', async () => {
  const records = file(
    event('task_started'),
    message('assistant', 'Patching now.'),
    event('task_started'),
  );
  expect((await storyOf(records)).at(-1)).toBe('turn.ended interrupted');
});

test("a review's prompt is not a person's, and a picture is a reply", async () => {
  const story = await storyOf(
    file(
      event('entered_review_mode'),
      event('user_message', { message: 'Look over the changes' }),
      event('exited_review_mode'),
      event('user_message', { message: 'Draw a logo' }),
      item('image_generation_call', { status: 'completed' }),
    ),
  );
  expect(story).toEqual(['user.message Draw a logo', 'agent.message [image]']);
});

test('where turns are not marked, a new prompt interrupts a reply as of its last event', async () => {
  const next = { ...event('user_message', { message: 'Leave that' }), timestamp: at(9000) };
  const events = await eventsIn(lines(file(calls('a', 'shell', {}), gets('a', 'ok'), next)));
  expect(events.at(-2)).toMatchObject({ how: 'interrupted', at: at(2) });
});
