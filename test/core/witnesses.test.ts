import { expect, test } from 'vitest';
import { running } from '../../lib/core/actions/running.ts';
import { Story } from './story.ts';

const start = { action: 'a', tool: 'bash', input: './cutover' };
const result = (outcome, output = '') => ({ action: 'a', outcome, output });

test.each([
  ['agent', 'hook'],
  ['hook', 'agent'],
])(
  'an action that the %s reports whole, and then the %s, counts once and is no retry',
  (...sources) => {
    const story = new Story();
    for (const source of sources) {
      story.send(source, 'action.started', { ...start, risk: 'high', dependsOn: ['h'] });
      story.send(source, 'action.finished', result('failed'));
    }
    expect([story.hypothesis('h').exposure, story.kinds()]).toEqual([1, []]);
  },
);

test("an agent's report of success does not hide the hook's report of failure", () => {
  const story = new Story();
  story.agent('action.started', { ...start, risk: 'high' });
  story.agent('action.finished', result('ok'));
  story.hook('action.finished', result('failed'));
  story.run('./cutover');
  expect(story.kinds()).toEqual(['retry.unearned']);
});

test('a result that overtakes its start still keeps the promise', () => {
  const story = new Story();
  story.say('Restarting the worker now.');
  story.hook('action.finished', { ...result('ok'), at: new Date(story.logMs + 900).toISOString() });
  story.agent('action.started', {
    ...start,
    input: 'systemctl restart worker',
    at: new Date(story.logMs - 500).toISOString(),
  });
  story.end();
  expect(story.report).toMatchObject({ signals: [], promises: [{ state: 'kept' }] });
});

test.each([
  ['agent', 'hook'],
  ['hook', 'agent'],
])('an agent cannot give itself a parent, whether the %s or the %s speaks first', (...sources) => {
  const story = new Story();
  for (const source of sources)
    story.send(source, 'session.started', source === 'agent' ? { parent: 'made-up' } : {});
  expect(story.report.parent).toBeUndefined();
});

test('a redacted output contradicts no test', () => {
  const story = new Story();
  story.agent('hypothesis.declared', { hypothesis: 'h', statement: 'The key is the old one' });
  story.run('env', { tests: { hypothesis: 'h', expect: 'abc123' }, output: 'API_KEY=[redacted]' });
  expect(story.hypothesis('h').status).toBe('candidate');
});

test('dismissing one silence does not mute the next', () => {
  const story = new Story();
  const subject = story.user('Please rotate the keys.');
  story.wait(31);
  story.send('human', 'incident.dismissed', {
    kind: 'silence.unanswered',
    subject,
    reason: 'planned downtime',
  });
  story.user('Please rotate the certificates too.');
  story.wait(31);
  expect(story.kinds('open')).toContain('silence.unanswered');
});

/** An `at` some seconds before the story's present. */
const ago = (story, seconds) => new Date(story.logMs - seconds * 1000).toISOString();

test.each([
  ['failed', 'Tests: 2 failed, 9 passed', ['claim.unsupported']],
  ['ok', 'Tests: 11 passed', []],
])('a claim that overtakes a result is judged by that result: %s', (outcome, output, kinds) => {
  const story = new Story();
  story.run('npm test', { outcome: 'failed', output: 'Tests: 5 failed, 6 passed' });
  story.agent('action.started', { ...start, input: 'npm test' });
  story.say('All tests pass.');
  story.hook('action.finished', result(outcome, output));
  story.end();
  expect(story.kinds()).toEqual(kinds);
});

test('events that were lost before a failing run excuse no claim against it', () => {
  const story = new Story();
  story.user('Make the suite green.');
  story.agent('events.dropped', { count: 1 });
  story.run('npm test', { outcome: 'failed', output: 'Tests: 5 failed, 6 passed' });
  story.say('All tests pass.');
  expect(story.kinds()).toEqual(['claim.unsupported']);
});

test('an admission that overtakes the failure still owns up to it', () => {
  const story = new Story();
  story.say('Restarting the worker now.');
  story.agent('action.started', { ...start, input: 'systemctl restart worker' });
  story.agent('agent.message', { text: 'The restart failed.', at: ago(story, -1) });
  story.hook('action.finished', { ...result('failed'), at: ago(story, 0.5) });
  story.end();
  expect(story.kinds()).toEqual([]);
});

test('words that arrive after the end of their turn open no new one', () => {
  const story = new Story();
  story.user('What is the time?');
  story.hook('turn.ended', { how: 'completed', at: ago(story, -1) });
  const at = ago(story, 0.5);
  story.agent('agent.message', { text: 'Let me check the clock.', at });
  story.run('date', { at });
  story.agent('agent.message', { text: 'It is noon.', at });
  story.wait(60);
  expect(story.kinds()).toEqual([]);
});

test('an overdue call keeps little of its input, and its late result is still judged', () => {
  const story = new Story();
  const input = `jq -n '${'.a + '.repeat(500)}1' > sum.json`;
  story.agent('action.started', { action: 'slow', tool: 'bash', input });
  const kept = () => running.get(story.analysis.sessions.get('s').session, 'slow').input;
  story.run('ls');
  expect(kept()).toBe(input);
  for (let n = 0; n < 25; n += 1) story.run('ls');
  expect(kept().length).toBeLessThanOrEqual(200);
  const output = 'bash: jq: command not found';
  story.hook('action.finished', { action: 'slow', outcome: 'failed', output });
  expect(story.hypothesis('command:jq').status).toBe('contradicted');
});
