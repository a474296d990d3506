import { describe, expect, test } from 'vitest';
import { Story } from './story.ts';

/** Each incident as its kind, reason and mode. */
const found = (story) =>
  story.report.signals
    .filter(({ kind }) => kind.startsWith('silence.'))
    .map(({ kind, reason, mode }) => `${kind.slice('silence.'.length)} ${reason} ${mode}`);

function pending(started, tool = 'Read', rules = '') {
  const story = new Story(rules);
  story.hook('session.started', started);
  story.user('Summarise the config.');
  story.hook('action.started', { action: 'a', tool, input: '{}' });
  return story;
}

function delegated(words = 'A helper has it.', task = {}) {
  const story = new Story();
  story.user('Compare the fares.');
  story.hook('task.started', { task: 't', delegatedTo: 'child', ...task });
  story.say(words);
  story.end();
  return story;
}

describe('a pending call', () => {
  test.each([
    [
      { hidesPrompts: true },
      'Read',
      ['overdue maybe-permission shadow', 'unanswered maybe-permission shadow'],
    ],
    [{}, 'Agent', ['overdue awaits-subagent shadow', 'unanswered awaits-subagent shadow']],
    [{}, 'Read', ['overdue mid-turn notify', 'unanswered no-reply notify']],
  ])('in a session that starts with %j, of %s, gives %j', (started, tool, expected) => {
    const story = pending(started, tool);
    story.wait(45);
    expect(found(story)).toEqual(expected);
  });

  test.each([15, 25])(
    'that may have been a wait of %i minutes starts the count afresh',
    (minutes) => {
      const story = pending({ hidesPrompts: true });
      story.wait(minutes);
      story.hook('action.finished', { action: 'a', outcome: 'ok', output: '' });
      story.wait(19);
      expect(story.kinds('open')).toEqual([]);
      story.wait(1);
      expect(found(story).at(-1)).toBe('overdue mid-turn notify');
    },
  );

  test('that is brief excuses nothing', () => {
    const story = pending({ hidesPrompts: true });
    story.hook('action.finished', { action: 'a', outcome: 'ok', output: '' });
    for (let n = 0; n < 7; n += 1) {
      story.run('cat notes');
      story.wait(3);
    }
    expect(found(story)).toEqual(['overdue mid-turn notify']);
  });

  test('is sent if the rules file asks for its reason', () => {
    const rules =
      'default: { signals: { silence.overdue: { reasons: { maybe-permission: { mode: notify } } } } }';
    const story = pending({ hidesPrompts: true }, 'Read', rules);
    story.wait(20);
    expect(found(story)).toEqual(['overdue maybe-permission notify']);
  });
});

test('no answer is owed during a wait for a human, and the count starts afresh after it', () => {
  const story = pending({});
  story.hook('turn.waiting');
  story.wait(300);
  story.hook('action.finished', { action: 'a', outcome: 'ok', output: '' });
  story.end('cut');
  story.wait(29);
  expect(found(story)).toEqual([]);
  story.wait(1);
  expect(found(story)).toEqual(['unanswered no-reply notify']);
});

describe('a delegated task', () => {
  test('that never closes is one incident, in shadow, however many pauses follow', () => {
    const story = delegated();
    for (let n = 0; n < 3; n += 1) {
      story.wait(60);
      story.user('What is 2 and 2?');
      story.say('Four.');
      story.end();
    }
    expect(found(story)).toEqual(['overdue awaits-subagent shadow']);
  });

  test('does not count its wait against the next turn', () => {
    const story = delegated();
    story.wait(19);
    story.user('Also list the airports.');
    story.wait(10);
    expect(found(story)).toEqual([]);
  });

  test('is sent once it is past its estimate', () => {
    const story = delegated('A helper has it.', { estimateMs: 15 * 60_000 });
    story.wait(20);
    expect(found(story)).toEqual(['overdue open-task notify']);
  });
});

describe('a promised report', () => {
  const promise = "I'll let you know when it finishes.";

  test('is open work until the agent speaks again', () => {
    const story = new Story();
    story.user('Start the export.');
    story.run('./dump.sh &');
    story.say(promise);
    story.end();
    story.user('Any update?');
    story.say('It has 40 rows.');
    story.end();
    story.user('Any update?');
    expect(found(story)).toEqual(['chased awaits-job notify']);
  });

  test('is overdue 20 minutes after the task has finished', () => {
    const story = delegated(promise);
    story.wait(15);
    story.hook('task.finished', { task: 't' });
    story.say('NO_REPLY');
    story.end();
    story.wait(19);
    expect(found(story)).toEqual([]);
    story.wait(1);
    expect(found(story)).toEqual(['overdue unreported-result notify']);
  });
});

describe('an unkept promise', () => {
  function unkept(rules = '') {
    const story = new Story(rules);
    story.user('Rebuild the index.');
    const subject = story.say('Rebuilding it now.');
    story.end();
    return { story, subject };
  }

  test('in shadow causes no silence', () => {
    const { story } = unkept('default: { signals: { promise.unkept: { mode: shadow } } }');
    story.wait(60);
    expect(story.kinds()).toEqual(['promise.unkept']);
  });

  test('that was dismissed causes no silence', () => {
    const { story, subject } = unkept();
    story.send('human', 'incident.dismissed', { kind: 'promise.unkept', subject, reason: 'Fine' });
    story.wait(60);
    expect(story.kinds()).toEqual(['promise.unkept']);
  });
});

test('what is overheard in a group needs no reply', () => {
  const story = new Story();
  story.hook('user.message', { text: 'Who has the map?', overheard: true });
  story.hook('user.message', { text: 'Any update?', overheard: true });
  story.wait(60);
  expect(found(story)).toEqual([]);
});

test('a new message after a dismissed silence is an incident of its own', () => {
  const story = new Story();
  const subject = story.user('Where is the report?');
  story.end('cut');
  story.wait(30);
  story.send('human', 'incident.dismissed', {
    kind: 'silence.unanswered',
    subject,
    reason: 'Known',
  });
  const next = story.user('I need the figures too.');
  story.end('cut');
  story.wait(30);
  expect(story.report.signals.at(-1)).toMatchObject({ subject: next, state: 'open' });
});

test.each([
  [19.5, 'overdue awaits-subagent shadow'],
  [2, 'overdue mid-turn notify'],
])('an agent that last polled its subagent after %d minutes gives %s', (minutes, expected) => {
  const story = new Story();
  story.user('Compare the fares.');
  story.hook('task.started', { task: 't', delegatedTo: 'child' });
  story.wait(minutes);
  story.run('{}', { tool: 'wait_agent' });
  story.wait(20 - minutes);
  expect(found(story)).toEqual([expected]);
});

test('a subagent may work without a word, and is overdue when it stalls', () => {
  const story = new Story();
  story.hook('session.started', { parent: 'main' });
  for (let n = 0; n < 4; n += 1) {
    story.run('cat notes');
    story.wait(10);
  }
  expect(found(story)).toEqual([]);
  story.wait(10);
  expect(found(story)).toEqual(['overdue mid-turn notify']);
});
