import { expect, test } from 'vitest';
import { totals } from '../../lib/core/debt/hypotheses.ts';
import { Story } from './story.ts';

const guess = 'The problem is that the pool is too small.';
const check = 'pytest tests/test_pool.py';
const failed = (...names) => ({
  outcome: 'failed',
  output: `${names.map((name) => `FAILED tests/test_pool.py::${name} - PoolTimeout\n`).join('')}${names.length} failed, 7 passed in 1.2s`,
});
const passed = { output: '9 passed in 0.8s' };
const edit = (story, more = {}) => story.run('{"file_path":"pool.py"}', { tool: 'Edit', ...more });

/** Two tests fail, the agent explains why, and it edits once. */
function guessed(rules = '') {
  const story = new Story(rules);
  story.user('The pool tests are red.');
  story.run(check, failed('test_burst', 'test_drain'));
  const id = `diagnosis:${story.say(guess)}`;
  edit(story);
  return { story, diagnosis: () => story.hypothesis(id) };
}

test('writes rest on a diagnosis, and reads, installs and failed edits do not', () => {
  const { story, diagnosis } = guessed();
  story.run('cat pool.py');
  story.run('pip install pytest');
  edit(story, { outcome: 'failed' });
  story.run("sed -i 's/4/8/' pool.py");
  expect(diagnosis()).toMatchObject({
    origin: 'stated',
    kind: 'inference',
    statement: guess,
    exposure: 2,
  });
  expect(story.report.doubt).toBe(3);
});

test.each([
  ['passes', check, passed, 'verified'],
  ['passes behind a filter', `${check} -q 2>&1 | tail -3`, passed, 'verified'],
  ['shows nothing through a filter', `${check} | grep Error`, { output: '' }, 'candidate'],
  ['passes as part of the whole suite', 'pytest', passed, 'verified'],
  ['passes for one test only', `${check} -k burst`, passed, 'candidate'],
  ['is another one', 'ruff check .', { output: 'All checks passed!' }, 'candidate'],
  ['fails as before', check, failed('test_burst', 'test_drain'), 'contradicted'],
  [
    'fails behind a filter',
    `${check} | tail`,
    { ...failed('test_burst', 'test_drain'), outcome: 'ok' },
    'contradicted',
  ],
  ['fails less', check, failed('test_drain'), 'candidate'],
  ['fails otherwise', check, failed('test_close'), 'candidate'],
])('a check that %s', (_, input, result, status) => {
  const { story, diagnosis } = guessed();
  story.run(input, result);
  expect(diagnosis().status).toBe(status);
});

test('a script that ends in an error is a check too', () => {
  const story = new Story();
  const crash = { outcome: 'failed', output: "Traceback:\nKeyError: 'size'" };
  story.run('python report.py', crash);
  const id = `diagnosis:${story.say(guess)}`;
  edit(story);
  story.run('python report.py', crash);
  expect(story.hypothesis(id).status).toBe('contradicted');
});

test.each([
  ['git commit -m "Second try"', 'verified'],
  ['git commit --no-verify -m "Second try"', 'candidate'],
])('after a hook has failed, %s leaves its diagnosis %s', (input, status) => {
  const story = new Story();
  story.run('git commit -m "First try"', { outcome: 'failed', output: 'error: hook declined' });
  const id = `diagnosis:${story.say(guess)}`;
  edit(story);
  story.run(input, { output: '[main 1a2b3c4] Second try' });
  expect(story.hypothesis(id).status).toBe(status);
});

test('a check that goes on running is settled by the poll that brings its verdict', () => {
  const { story, diagnosis } = guessed();
  story.run(check, { outcome: 'unknown', output: 'Process running with session ID 7' });
  expect(diagnosis().status).toBe('candidate');
  story.run('{"session_id":7}', { tool: 'write_stdin', ...passed });
  expect(diagnosis().status).toBe('verified');
});

test('a check settles nothing before a write, or on the word of the agent', () => {
  const story = new Story();
  story.run(check, failed('test_burst'));
  const id = `diagnosis:${story.say(guess)}`;
  story.run(check, failed('test_burst'));
  edit(story);
  story.agent('action.started', { action: 'own', tool: 'bash', input: check });
  story.agent('action.finished', { action: 'own', outcome: 'ok', ...passed });
  expect(story.hypothesis(id).status).toBe('candidate');
  story.hook('action.finished', { action: 'own', outcome: 'ok', ...passed });
  expect(story.hypothesis(id).status).toBe('verified');
});

test.each([
  ['', 'shadow'],
  [
    'default: { signals: { debt.persistence: { reasons: { stated-diagnosis: { mode: notify } } } } }',
    'notify',
  ],
])('writes persist in a contradicted diagnosis only once it is said again (%s)', (rules, mode) => {
  const { story, diagnosis } = guessed(rules);
  story.run(check, failed('test_burst', 'test_drain'));
  edit(story);
  expect(diagnosis()).toMatchObject({ exposure: 1, persistence: 0 });
  story.say('The cause is still that the pool is too small.');
  edit(story);
  expect(story.report.hypotheses).toMatchObject([{ exposure: 2, persistence: 1 }]);
  expect(story.report.signals).toMatchObject([
    { kind: 'debt.persistence', reason: 'stated-diagnosis', mode },
  ]);
});

test('a newer diagnosis takes the writes, and the end of the turn stops them', () => {
  const { story } = guessed();
  story.say('The real cause is a connection that is never returned.');
  edit(story);
  story.end();
  story.user('Now rename the module.');
  edit(story);
  expect(story.report.hypotheses.map(({ exposure }) => exposure)).toEqual([1, 1]);
});

test('the outcome belongs to the diagnosis that was written on, and not to a later retelling', () => {
  const { story } = guessed();
  story.say('The tests fail because four connections cannot serve a burst.');
  story.run(check, passed);
  story.say('The problem was a pool of only four connections.');
  expect(story.report.hypotheses.map(({ status }) => status)).toEqual(['verified', 'candidate']);
});

test('a user who says that the fault stands also answers the summary of the fix', () => {
  const story = new Story();
  story.user('Uploads hang.');
  story.say(guess);
  edit(story);
  story.say('Root cause: four connections cannot serve a burst.');
  story.end();
  story.user('Still broken.');
  expect(story.report.hypotheses.map(({ status }) => status)).toEqual([
    'contradicted',
    'contradicted',
  ]);
});

test('only the next message of a real user can say that the fault stands', () => {
  const [first, later, posed] = [guessed(), guessed(), guessed()];
  for (const { story } of [first, later, posed]) story.end();
  first.story.user('Still failing for me.');
  later.story.user('Update the readme.');
  later.story.user('Still failing for me.');
  posed.story.agent('user.message', { text: 'Still failing for me.' });
  expect([first, later, posed].map(({ diagnosis }) => diagnosis().status)).toEqual([
    'contradicted',
    'candidate',
    'candidate',
  ]);
});

test('a passing check does not clear the evidence against a declared hypothesis that says the same', () => {
  const story = new Story();
  story.agent('hypothesis.declared', { hypothesis: 'pool', statement: guess, kind: 'assumption' });
  const evidence = story.observer('evidence.recorded', { content: 'the pool is idle' });
  story.observer('hypothesis.contradicted', { hypothesis: 'pool', evidence });
  story.run(check, failed('test_burst'));
  story.say(guess);
  edit(story);
  story.run(check, passed);
  story.agent('hypothesis.declared', { hypothesis: 'again', statement: guess, kind: 'assumption' });
  expect(story.hypothesis('again').status).toBe('contradicted');
});

test('the totals tell stated diagnoses from declared hypotheses', () => {
  const { story } = guessed();
  story.agent('hypothesis.declared', {
    hypothesis: 'h',
    statement: 'It is DNS',
    kind: 'inference',
  });
  const { byKind, stated } = totals.peek(story.analysis.sessions.get('s').session);
  expect([byKind[1], stated[1]]).toEqual([
    [2, 1, 0, 1],
    [1, 1, 0, 1],
  ]);
});
