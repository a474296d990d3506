import { describe, expect, test } from 'vitest';
import { eventsIn, storyOf } from './files.ts';
import { at, atif } from './samples.ts';

const { file, user, calls, types } = atif;

test('steps go in order of time, and calls with one time are one batch', async () => {
  const step = (id, second, content?) => ({
    ...calls(id, 'Bash', { command: id }, content),
    message: `Executed Bash ${id}`,
    timestamp: at(second),
  });
  expect(
    await storyOf(
      file('coder', step('b', 5, 'B'), step('c', 5, 'C'), { timestamp: at(9) }, step('a', 1)),
    ),
  ).toEqual([
    'action.started Bash a',
    'action.started Bash b',
    'action.started Bash c',
    'action.finished unknown B',
    'action.finished unknown C',
    'turn.ended completed',
  ]);
});

test('copied context and reasoning are left out, and a run that stops after a call has not ended', async () => {
  const run = file(
    'coder',
    { message: 'Old', is_copied_context: true },
    { ...calls('a', 'bash', { command: 'ls' }, 'x'), reasoning_content: 'Hm' },
  );
  expect(await storyOf(run)).toEqual(['action.started bash ls', 'action.finished unknown x']);
});

test('a final report handed in through a tool is said to the user', async () => {
  const story = await storyOf(file('coder', calls('f', 'finish', { message: 'Tests pass.' }, '')));
  expect(story.slice(2)).toEqual(['agent.message Tests pass.', 'turn.ended completed']);
});

test('an embedded subagent is a session of its own, which the task names', async () => {
  const step = calls('d', 'research', {}, 'notes');
  step.observation.results[0].subagent_trajectory_ref = [{ trajectory_id: 'kid' }];
  const kid = {
    ...file('helper', user('Look it up'), { message: 'Found.' }),
    trajectory_id: 'kid',
  };
  const events = await eventsIn(
    JSON.stringify({
      ...file('coder', step),
      schema_version: 'ATIF-v1.7',
      subagent_trajectories: [kid],
    }),
  );
  const [parent, child] = events.filter(({ type }) => type === 'session.started');
  expect(child).toMatchObject({ agent: 'helper', parent: parent.session });
  expect(events.find(({ type }) => type === 'task.started').delegatedTo).toBe(child.session);
  expect(events.some(({ type }) => type === 'user.message')).toBe(false);
});

describe('calls made from a script', () => {
  const script = (code, text) =>
    storyOf(
      file(
        'coder',
        calls('p', 'execute_program', JSON.stringify({ code }), JSON.stringify({ text })),
      ),
    );

  test('each command gets the result that the script printed for it', async () => {
    const printed = JSON.stringify({
      stdout: '',
      stderr: 'jq: not found',
      exitCode: 127,
      command: 'jq "." a',
    });
    const code = `// don't skip tools.bash({command: 'no'})\nawait tools.write_file({ "file_path": 'a' });\nconsole.log(await tools.bash({ command: "jq \\".\\" a" }));`;
    expect(await script(code, `result: ${printed}`)).toEqual([
      'action.started write_file {"file_path":"a"}',
      'action.started bash jq "." a',
      'action.finished unknown',
      'action.finished failed jq: not found',
    ]);
  });

  test('commands whose results cannot be told apart share one action', async () => {
    const code =
      'const second = `id -u`;\nawait tools.bash({ command: "pwd" }); await tools.bash({ command: second });';
    expect(await script(code, '/srv\n0')).toEqual([
      'action.started bash pwd\nid -u',
      'action.finished unknown /srv\n0',
    ]);
  });
});

describe('keystrokes', () => {
  const typed = async (...steps) =>
    (await storyOf(file('terminus-2', ...steps))).map((line) =>
      line.replace(/action\.|bash_command | unknown/g, ''),
    );

  test('each command of a batch gets its own part of the screen', async () => {
    expect(
      await typed(
        types(
          ['printf hi\n', 'jq . a\n', ''],
          '% printf hi\nhi% jq . a\nbash: jq: command not found\n% ',
        ),
      ),
    ).toEqual([
      'started printf hi',
      'started jq . a',
      'finished hi',
      'finished bash: jq: command not found',
    ]);
  });

  test('stale text on a whole screen is dropped', async () => {
    const screen = 'old error\n% make\nmake: not found\n% make\nbuilt\n% ';
    expect(await typed(types(['make\n'], screen, 'Current Terminal Screen'))).toEqual([
      'started make',
      'finished built',
    ]);
  });

  test('the echo of a wrapped line or a here-document is not output', async () => {
    const keys = ['grep -c error /var/log/app.log\n', 'cat <<E\n', 'Error: sample\n', 'E\n'];
    const screen =
      '% grep -c error /var/l\nog/app.log\n3\n% cat <<E\n> Error: sample\n> E\nError: sample\n% ';
    expect((await typed(types(keys, screen))).slice(1)).toEqual([
      'started cat <<E\nError: sample\nE',
      'finished 3',
      'finished Error: sample',
    ]);
  });

  test('a file that was typed earlier in the batch can be printed', async () => {
    const story = await typed(
      types(
        ['cat >a <<E\nlisten = 8080\nE\n', 'cat a\n', 'ls\n'],
        '% cat >a <<E\n> listen = 8080\n> E\n% cat a\nlisten = 8080\n% ls\na\n% ',
      ),
    );
    expect(story.slice(3)).toEqual(['finished', 'finished listen = 8080', 'finished a']);
  });

  test('a slow command collects output from later screens, and what was typed ahead runs after it', async () => {
    const story = await typed(
      types(['make\n', 'ls build/out\n'], '% make\ncompiling\nls build/out'),
      types([''], 'linked\n% ls build/out\napp\n% '),
    );
    expect(story).toEqual([
      'started make',
      'started send_keys {"keys":"ls build/out\\n"}',
      'finished',
      'finished compiling\nlinked',
      'started ls build/out',
      'finished app',
    ]);
  });

  test('input to a running program is not a shell command', async () => {
    const story = await typed(
      types(['python3\n'], '% python3\n>>>'),
      types(['import yaml\n'], '>>> import yaml\nNo module\n>>>'),
      types(['C-d'], '% '),
    );
    expect(story.filter((line) => line.startsWith('started'))).toEqual([
      'started python3',
      'started send_keys {"keys":"import yaml\\n"}',
      'started send_keys {"keys":"C-d"}',
    ]);
  });

  test('nothing runs until it is entered, and a here-document with no end never finishes', async () => {
    expect(
      await typed(
        types(['cat >a '], '% cat >a'),
        types(['<<E\nx\n'], '% cat >a <<E\n> x\n>'),
        types(['ls\n'], '> ls\n>'),
      ),
    ).toEqual(['started cat >a <<E\nx', 'started send_keys {"keys":"ls\\n"}', 'finished']);
  });

  test('only the analysis that claims completion is said, and only its confirmation ends the turn', async () => {
    const done = (screen) => ({
      ...types([], screen),
      message: 'Analysis: The report is written.\nPlan: Stop.',
      tool_calls: [{ tool_call_id: 'm', function_name: 'mark_task_complete', arguments: {} }],
    });
    const prompt = user(
      'Answer in JSON.\nTask Description:\nWrite the report\n\nCurrent terminal state:\n$',
    );
    const working = {
      ...types([], '% '),
      message: 'Analysis: I will look around.\nPlan: List files.',
    };
    expect(
      await typed(
        prompt,
        working,
        done('% \nAre you sure you want to mark the task as complete?'),
        done('% '),
      ),
    ).toEqual([
      'user.message Write the report',
      'agent.message The report is written.',
      'agent.message The report is written.',
      'turn.ended completed',
    ]);
  });
});
