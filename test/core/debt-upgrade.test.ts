import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { load } from '../../lib/state/sessions/state.ts';
import { shareOf } from '../../services/projector/gauges.ts';
import { Story } from './story.ts';

const failing = (output) => ({ outcome: 'failed', output });

/**
 * A session as the first release stored it. It has a declared guess, `jq` used twice though missing,
 * a script that lacks a module, a risky action that failed, and a test run with no result yet.
 */
function stored() {
  const fields = JSON.parse(readFileSync(new URL('debt-format1.json', import.meta.url), 'utf8'));
  const session = load('default/s', new Map(Object.entries(fields)));
  const story = new Story();
  story.analysis.sessions.set('s', { session, timeline: [] });
  return { story, session };
}

test('a stored premise goes on counting, and its repair resolves the stored incident', () => {
  const { story } = stored();
  story.run('jq . c.json', failing('bash: jq: command not found'));
  expect(story.hypothesis('command:jq').persistence).toBe(2);
  story.run('apt-get install -y jq');
  expect(story.report.signals).toMatchObject([{ subject: 'command:jq', state: 'resolved' }]);
});

test('a script and a risky action that failed before the upgrade are not tried again unseen', () => {
  const { story } = stored();
  story.run('python report.py', failing("ModuleNotFoundError: No module named 'lxml'"));
  story.run('./migrate', { risk: 'high' });
  expect(story.signals).toMatchObject([
    { subject: 'module:lxml', reason: 'missing-thing', mode: 'notify' },
    { kind: 'retry.unearned', reason: 'named-risky', mode: 'notify' },
  ]);
});

test('a check that started before the upgrade is the symptom of a diagnosis after it', () => {
  const { story, session } = stored();
  story.hook('action.finished', { action: 'slow', ...failing('1 failed, 7 passed in 1.2s') });
  const id = `diagnosis:${story.say('The problem is that the pool is too small.')}`;
  story.run('{"file_path":"pool.py"}', { tool: 'Edit' });
  expect(Object.fromEntries(shareOf(session))).toMatchObject({
    'debt_exposure inference': 2,
    'stated_exposure inference': 1,
  });
  story.run('pytest', { output: '8 passed in 0.8s' });
  expect(story.hypothesis(id).status).toBe('verified');
});
