import { expect, test } from 'vitest';
import { Story } from './story.ts';

const start = { action: 'a', tool: 'bash', input: './cutover' };
const result = (outcome, output = '') => ({ action: 'a', outcome, output });

test.each([
  ['agent', 'hook'],
  ['hook', 'agent'],
])('an action that the %s reports whole, and then the %s, counts once and is no retry', (...sources) => {
  const story = new Story();
  for (const source of sources) {
    story.send(source, 'action.started', { ...start, risk: 'high', dependsOn: ['h'] });
    story.send(source, 'action.finished', result('failed'));
  }
  expect([story.hypothesis('h').exposure, story.kinds()]).toEqual([1, []]);
});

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
  story.agent('action.started', { ...start, input: 'systemctl restart worker', at: new Date(story.logMs - 500).toISOString() });
  story.end();
  expect(story.report).toMatchObject({ signals: [], promises: [{ state: 'kept' }] });
});

test.each([
  ['agent', 'hook'],
  ['hook', 'agent'],
])('an agent cannot give itself a parent, whether the %s or the %s speaks first', (...sources) => {
  const story = new Story();
  for (const source of sources) story.send(source, 'session.started', source === 'agent' ? { parent: 'made-up' } : {});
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
  story.send('human', 'incident.dismissed', { kind: 'silence.unanswered', subject, reason: 'planned downtime' });
  story.user('Please rotate the certificates too.');
  story.wait(31);
  expect(story.kinds('open')).toContain('silence.unanswered');
});
