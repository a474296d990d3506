import { expect, test } from 'vitest';
import { brief, eventsIn, lines, storyOf } from './files.ts';
import { at, claude } from './samples.ts';

const { file, user, says, calls, gets } = claude;

test('a reply with no stop reason ends its turn at the next prompt, not at the end of the file', async () => {
  expect(
    await storyOf(file(user('Tidy up'), says('Done.'), user('And the logs'), says('Let me look.'))),
  ).toEqual([
    'user.message Tidy up',
    'agent.message Done.',
    'turn.ended completed',
    'user.message And the logs',
    'agent.message Let me look.',
  ]);
});

test('an API error cuts the turn, unless the agent carries on', async () => {
  const error = says('API Error: 529', 'stop_sequence', { isApiErrorMessage: true });
  const opening = [user('Deploy'), says('Deploying.'), error];
  expect(await storyOf(file(...opening))).toEqual([
    'user.message Deploy',
    'agent.message Deploying.',
    'turn.ended cut',
  ]);
  expect(
    (await storyOf(file(...opening, calls('a', 'Bash', { command: 'make deploy' })))).slice(2),
  ).toEqual(['action.started Bash make deploy']);
});

test("the human's interruption is not a cut, nor a message", async () => {
  const story = await storyOf(
    file(
      user('Deploy'),
      says('Deploying.'),
      user([{ type: 'text', text: '[Request interrupted by user]' }]),
    ),
  );
  expect(story.slice(2)).toEqual(['turn.ended interrupted']);
});

test("the runtime's own note that a turn stopped short is a cut", async () => {
  expect(
    await storyOf(file(says('Deploying.'), user('[This turn ended before it finished.]'))),
  ).toEqual(['agent.message Deploying.', 'turn.ended cut']);
});

test('only what a person typed is a user message', async () => {
  const story = await storyOf(
    file(
      user('Skill instructions', { isMeta: true }),
      user('Summary of earlier work', { isCompactSummary: true }),
      user('<command-name>/clear</command-name>'),
      user('<local-command-stdout>ok</local-command-stdout>'),
      user('Carry on', { origin: { kind: 'auto-continuation' } }),
      user('<system-reminder>Be brief</system-reminder>\nFix the build'),
      { type: 'attachment', attachment: { type: 'queued_command', prompt: 'Any news?' } },
    ),
  );
  expect(story).toEqual(['user.message Fix the build', 'user.message Any news?']);
});

test('a question tool speaks to the user and waits', async () => {
  const story = await storyOf(
    file(calls('q', 'AskUserQuestion', { questions: [{ question: 'Which region?' }] })),
  );
  expect(story).toEqual([
    'agent.message Which region?',
    expect.stringContaining('action.started'),
    'turn.waiting',
  ]);
});

test('a command sent to the background has an unknown outcome', async () => {
  const story = await storyOf(
    file(
      calls('a', 'Bash', { command: 'make' }),
      gets('a', 'Running', {}, { backgroundTaskId: 'b1' }),
    ),
  );
  expect(story[1]).toBe('action.finished unknown Running');
});

test('a background subagent is a task until its notification, and its own file names the parent', async () => {
  const story = await storyOf(
    file(
      calls('t', 'Agent', {}),
      gets('t', 'Launched', {}, { status: 'async_launched', agentId: 'a71' }),
      says('A subagent is on it.', 'end_turn'),
      user(
        '<task-notification>\n<task-id>a71</task-id>\n<status>failed</status>\n</task-notification>',
      ),
    ),
  );
  expect(story.slice(1)).toEqual([
    'task.started cc:a71',
    'action.finished ok Launched',
    'agent.message A subagent is on it.',
    'turn.ended completed',
    'task.finished failed',
  ]);

  const side = { isSidechain: true, agentId: 'a71' };
  const events = await eventsIn(
    lines(file(user('Audit the config', side), says('All clear.', 'end_turn', side))),
  );
  expect(events[0]).toMatchObject({ type: 'session.started', session: 'cc:a71', parent: 'cc' });
  expect(brief(events)).toEqual(['agent.message All clear.', 'turn.ended completed']);
});

test("unnamed subagents in the parent's file get a session each", async () => {
  const side = (parentUuid) => ({ isSidechain: true, parentUuid });
  const records = file(
    user('One', side(null)),
    user('Two', side(null)),
    says('1', null, side('u0')),
    says('2', null, side('u1')),
  );
  const said = (await eventsIn(lines(records))).filter(({ type }) => type === 'agent.message');
  expect(said.map(({ session }) => session)).toEqual(['cc:u0', 'cc:u1']);
});

const queue = (operation, content?) => ({
  type: 'queue-operation',
  operation,
  content,
  uuid: undefined,
});

test('a message typed in mid-turn counts once, from when the model saw it', async () => {
  const attached = {
    type: 'attachment',
    attachment: { type: 'queued_command', prompt: 'Skip the docs' },
  };
  for (const itsOwnRecord of [[], [attached]]) {
    const records = file(
      user('Rename it'),
      queue('enqueue', 'Skip the docs'),
      queue('remove'),
      says('Starting with the code.', 'tool_use', { timestamp: at(1) }),
      ...itsOwnRecord,
      says('Leaving the docs.', 'end_turn'),
    );
    expect((await storyOf(records)).slice(1, -1)).toEqual([
      'agent.message Starting with the code.',
      'user.message Skip the docs',
      'agent.message Leaving the docs.',
    ]);
  }
});

test('a queued message that was taken back is no message', async () => {
  const records = file(
    user('Go'),
    queue('enqueue', 'Stop'),
    queue('popAll'),
    queue('remove'),
    says('Gone.'),
  );
  expect(await storyOf(records)).toEqual(['user.message Go', 'agent.message Gone.']);
});

test('a local command in mid-reply does not end the turn', async () => {
  const records = file(
    user('Fix it'),
    says('Editing the file:'),
    user('<command-name>/context</command-name>'),
    user('<local-command-stdout>41% used</local-command-stdout>'),
    calls('a', 'Edit', {}),
  );
  expect((await storyOf(records)).slice(2)).toEqual(['action.started Edit {}']);
});

test.each([
  ['words', [says('Editing the file:')]],
  ['a result', [calls('a', 'Read', {}), gets('a', 'text')]],
])('a new prompt after %s interrupts the turn, as of its last event', async (_, cut) => {
  const next = user('Leave that', { timestamp: at(9000) });
  const events = await eventsIn(
    lines(file(user('Hi'), says('Hello.', 'end_turn'), user('Fix it'), ...cut, next)),
  );
  expect(events.at(-2)).toMatchObject({ how: 'interrupted', at: events.at(-3).at });
});

test("a schedule's prompt is not a person's", async () => {
  const fired = { type: 'system', subtype: 'scheduled_task_fire' };
  expect(
    await storyOf(file(fired, user('Check the queue'), says('Empty.', 'end_turn'), user('Good'))),
  ).toEqual(['agent.message Empty.', 'turn.ended completed', 'user.message Good']);
});

test.each([
  [
    'notified',
    [queue('enqueue', '<task-notification><task-id>w1</task-id><status>completed</status>')],
    'ok',
  ],
  ['stopped', [calls('b', 'TaskStop', {}), gets('b', 'Stopped', {}, { task_id: 'w1' })], 'unknown'],
])('a workflow is a task until it is %s', async (_, ending, outcome) => {
  const launched = gets('a', 'Launched', {}, { status: 'async_launched', taskId: 'w1' });
  const story = await storyOf(
    file(calls('a', 'Workflow', {}), launched, says('Waiting.', 'end_turn'), ...ending),
  );
  expect([story[1], story.at(-1)]).toEqual(['task.started cc:w1', `task.finished ${outcome}`]);
});

test('only an interactive session may hide a permission prompt', async () => {
  const hides = async (entrypoint) =>
    (await eventsIn(lines(file(user('Hi', { entrypoint })))))[0].hidesPrompts;
  expect([await hides('cli'), await hides('sdk-cli')]).toEqual([true, undefined]);
});

test('a version that marks its ends was interrupted in its first turn too', async () => {
  const endOf = async (version) =>
    (await storyOf(file(user('Fix it'), says('Editing:'), user('No', { version }))))[2];
  expect([await endOf('2.1.9'), await endOf('2.1.140')]).toEqual([
    'turn.ended completed',
    'turn.ended interrupted',
  ]);
});

test('a prompt with no reply was taken back, unless the runtime was trying for one', async () => {
  const next = user('Something else', { timestamp: at(9000) });
  const events = await eventsIn(lines(file(user('Fix it'), next)));
  expect(events.at(-2)).toMatchObject({ how: 'interrupted', at: at(0) });
  const retry = { type: 'system', subtype: 'api_error' };
  expect(await storyOf(file(user('Fix it'), retry, next))).toEqual([
    'user.message Fix it',
    'user.message Something else',
  ]);
});

test.each([
  ['filler', { type: 'assistant', message: { model: '<synthetic>', content: 'No response' } }],
  ['a notification', user('<task-notification><status>stopped</status></task-notification>')],
])('a session closed in mid-turn and opened with %s was not at work meanwhile', async (_, next) => {
  const cut = [user('Fix it'), calls('a', 'Read', {}), gets('a', 'text')];
  const events = await eventsIn(lines(file(...cut, { ...next, timestamp: at(9000) })));
  expect(events.at(-1)).toMatchObject({ how: 'interrupted', at: at(2) });
});

test('a slash command that the runtime answers itself leaves no turn open', async () => {
  const command = '<command-message>lint</command-message><command-name>/lint</command-name>';
  const output = '<local-command-stdout>Clean</local-command-stdout>';
  expect(await storyOf(file(user(command), user(output), user('Unknown skill: tidy')))).toEqual([
    'user.message /lint',
    'turn.ended interrupted',
  ]);
});

test('a prompt that the agent scheduled is known by its words', async () => {
  const scheduling = [calls('a', 'CronCreate', { prompt: 'Any news?' }), gets('a', 'Scheduled')];
  const story = await storyOf(file(...scheduling, says('Set.', 'end_turn'), user('Any news?')));
  expect(story.at(-1)).toBe('turn.ended completed');
});

test('a file that opens in the middle of a conversation says so', async () => {
  const continued = async (parentUuid) =>
    (await eventsIn(lines(file(user('Hi', { parentUuid })))))[0].continued;
  expect([await continued(null), await continued('elsewhere')]).toEqual([undefined, true]);
});
