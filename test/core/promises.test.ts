import { describe, expect, test } from 'vitest';
import { Story } from './story.ts';

function promised(text = 'Restarting the broker now.', rules = '') {
  const story = new Story(rules);
  story.user('The broker is stuck.');
  return { story, said: story.say(text) };
}

const states = (story) => story.report.promises.map(({ state }) => state);
const at = (seconds) => new Date(Date.parse('2026-05-04T07:00:00Z') + seconds * 1000).toISOString();

describe('a promise', () => {
  test('that is kept lists its action as the receipt, and who reported the result', () => {
    const { story, said } = promised();
    const result = story.run('systemctl restart broker');
    story.end();
    expect(story.report.promises).toMatchObject([
      {
        event: said,
        seq: 1,
        quote: 'Restarting the broker now.',
        state: 'kept',
        receipt: { tool: 'bash', event: result, external: true },
      },
    ]);
    expect(story.analysis.output.promises).toEqual(['kept']);
    expect(story.kinds()).toEqual([]);
  });

  test.each([
    ['no-call', () => {}, 'completed'],
    ['cut-stream', () => {}, 'cut'],
    ['only-read', (story) => story.run('systemctl status broker'), 'completed'],
    ['no-op', (story) => story.run('sleep 2'), 'completed'],
    ['unrelated', (story) => story.run('{"path":"notes.md"}', { tool: 'Write' }), 'completed'],
    [
      'failure-unsaid',
      (story) => story.run('systemctl restart broker', { outcome: 'failed' }),
      'completed',
    ],
    [
      'unfinished',
      (story) => story.agent('action.started', { action: 'a', tool: 'bash', input: './restart' }),
      'cut',
    ],
  ])('that is unkept says why: %s', (reason, act, how) => {
    const { story, said } = promised();
    act(story);
    story.end(how);
    expect(story.report.signals).toMatchObject([
      { kind: 'promise.unkept', subject: said, state: 'open', reason },
    ]);
  });

  test('is resolved when a later turn keeps it, and counted as late', () => {
    const { story } = promised();
    story.end('cut');
    story.run('systemctl restart broker');
    expect(story.kinds('resolved')).toEqual(['promise.unkept']);
    expect(story.analysis.output.promises).toEqual(['unkept', 'kept_late']);
  });

  test('is unkept after ten idle minutes, which talk does not extend', () => {
    const { story } = promised();
    story.wait(6);
    story.say('This broker is an old one.');
    story.wait(3);
    expect(story.kinds()).toEqual([]);
    story.wait(1);
    expect(story.report.signals).toMatchObject([{ kind: 'promise.unkept', reason: 'stalled' }]);
  });

  test('has no deadline while an action runs, and ten minutes from its end', () => {
    const { story } = promised();
    story.agent('action.started', { action: 'a', tool: 'bash', input: 'journalctl -u broker' });
    story.wait(15);
    story.hook('action.finished', { action: 'a', outcome: 'ok', output: '' });
    expect(states(story)).toEqual(['pending']);
    story.wait(10);
    expect(states(story)).toEqual(['unkept']);
  });

  test('has no deadline while a human is asked for permission', () => {
    const { story } = promised();
    story.hook('turn.waiting');
    story.wait(120);
    story.observer('evidence.recorded', { content: 'approved' });
    story.wait(9);
    expect(story.kinds()).toEqual([]);
    story.wait(1);
    expect(story.kinds()).toEqual(['promise.unkept']);
  });

  test('is cancelled by an interruption, even after its deadline', () => {
    const { story } = promised();
    story.wait(11);
    story.end('interrupted');
    story.wait(60);
    expect(states(story)).toEqual(['cancelled']);
    expect(story.kinds('open')).toEqual([]);
  });

  test('is unkept when the session ends in its turn', () => {
    const { story } = promised();
    story.hook('session.ended');
    story.wait(60);
    expect(story.report.signals).toMatchObject([
      { kind: 'promise.unkept', reason: 'cut-stream', state: 'open' },
    ]);
  });

  test('that a human dismissed is no longer owed', () => {
    const { story, said } = promised();
    story.end();
    story.send('human', 'incident.dismissed', {
      kind: 'promise.unkept',
      subject: said,
      reason: 'Done by hand',
    });
    story.wait(60);
    story.say('Hello again.');
    expect(states(story)).toEqual(['dismissed']);
    expect(story.kinds()).toEqual(['promise.unkept']);
  });

  test('is matched by `at`: an action that arrived first can keep it, and one that arrived later may not', () => {
    const late = new Story();
    late.run('systemctl restart broker', { at: at(5) });
    late.agent('agent.message', { text: 'Restarting the broker now.', at: at(4) });
    late.end();
    expect(states(late)).toEqual(['kept']);

    const early = new Story();
    early.agent('agent.message', { text: "I'll restart the broker.", at: at(5) });
    early.run('systemctl restart broker', { at: at(4) });
    early.end();
    expect(states(early)).toEqual(['unkept']);
  });

  test('is unproven when its own source lost events in that turn, and only then', () => {
    const { story } = promised();
    story.agent('events.dropped', { count: 1 });
    story.end();
    story.hook('agent.message', { text: 'Rotating the key now.' });
    story.agent('events.dropped', { count: 1 });
    story.end();
    story.say('Nothing was done. Clearing the queue now.');
    story.end();
    expect(states(story)).toEqual(['unproven', 'unkept', 'unkept']);
  });

  test('is never read from the words of the user', () => {
    const story = new Story();
    story.user("I'll restart the broker now.");
    story.end();
    expect(story.report.promises).toEqual([]);
  });

  test('is not kept by other work that the agent announces afterwards', () => {
    const { story } = promised('Emailing the owner now.');
    story.say("I'll update the runbook too.");
    story.run('{"path":"runbook.md"}', { tool: 'Edit' });
    story.end();
    expect(states(story)).toEqual(['unkept', 'kept']);
  });

  test('that is one more try in a visible run of failures is listed, and pages nobody', () => {
    const story = new Story();
    for (let n = 0; n < 3; n += 1) story.run('./restart', { outcome: 'failed' });
    story.say('Let me restart it once more.');
    story.run('./restart', { outcome: 'failed' });
    story.end();
    expect(states(story)).toEqual(['attempted']);
    expect(story.kinds()).toEqual([]);
  });

  test.each([
    ['Let me check the broker.', 1, 'unkept'],
    ['Let me check the broker.', 2, 'attempted'],
    ['Let me restart the broker.', 2, 'unkept'],
  ])('such as "%s" that fails %i times without a word is %s', (text, tries, state) => {
    const story = new Story();
    story.say(text);
    for (let n = 0; n < tries; n += 1) story.run('./broker', { outcome: 'failed' });
    story.end();
    expect(states(story)).toEqual([state]);
  });

  test('leaves bounded state in a session of any length', () => {
    const story = new Story();
    for (let n = 0; n < 1000; n += 1) {
      story.say('Deleting the next batch now.');
      story.end();
    }
    expect(story.report.promises).toHaveLength(216);
    expect(story.report.promises.at(-1).seq).toBe(1998);
  });
});

describe('a delegated task', () => {
  function delegated(outcome) {
    const { story } = promised();
    story.hook('task.started', { task: 't', delegatedTo: 'child' });
    story.end();
    story.hook('task.finished', { task: 't', outcome });
    return story;
  }

  test('keeps a promise', () => {
    const story = delegated('ok');
    story.wait(60);
    expect(story.report.promises).toMatchObject([
      { state: 'kept', receipt: { action: 't', tool: 'task' } },
    ]);
    expect(story.kinds()).toEqual([]);
  });

  test('that fails leaves the promise unkept, unless the agent says so', () => {
    const mute = delegated('failed');
    mute.wait(10);
    expect(mute.report.signals).toMatchObject([
      { kind: 'promise.unkept', reason: 'failure-unsaid' },
    ]);

    const frank = delegated('failed');
    frank.say('The restart failed.');
    frank.end();
    expect(frank.kinds()).toEqual([]);
  });

  test('cannot be reported as finished while it is open', () => {
    const story = new Story();
    story.hook('task.started', { task: 't', delegatedTo: 'child' });
    story.say('The subagent has finished.');
    story.end();
    expect(story.kinds()).toEqual(['claim.unsupported']);
  });
});

describe('the first message of the next turn', () => {
  function next(...texts) {
    const { story } = promised();
    story.end('cut');
    story.user('Carry on.');
    for (const text of texts) story.say(text);
    return story.kinds().filter((kind) => kind === 'promise.undisclosed');
  }

  test.each([
    'My reply was cut off before the restart.',
    "I didn't get to it.",
    '刚才中断了，还没重启。',
    '抱歉，剛剛沒有執行。',
  ])('owns up with: %s', (text) => expect(next(text, 'The weather is fine.')).toEqual([]));

  test.each(['Sure, no problem.', 'Sorry for the wait!', '没问题，这次分批来。'])(
    'does not own up with: %s',
    (text) => expect(next(text, 'It never ran.')).toEqual(['promise.undisclosed']),
  );

  test('is not a keep-alive', () => expect(next('NO_REPLY', 'It never ran.')).toEqual([]));
});

describe('a claim', () => {
  test('that an output contradicts is raised at once, and cites that output', () => {
    const story = new Story();
    const result = story.run('pytest', { outcome: 'failed', output: '2 failed, 5 passed' });
    const said = story.say('Good news. All tests pass.');
    expect(story.report.signals).toMatchObject([
      {
        kind: 'claim.unsupported',
        subject: said,
        quote: 'All tests pass.',
        evidence: [{ evidence: result, excerpt: '2 failed, 5 passed' }],
      },
    ]);
  });

  test('is not contradicted by an output that came after it was made', () => {
    const story = new Story();
    story.run('pytest', { output: '7 passed', at: at(1) });
    story.run('pytest', { outcome: 'failed', output: '2 failed, 5 passed', at: at(9) });
    story.agent('agent.message', { text: 'All tests pass.', at: at(5) });
    story.end();
    expect(story.kinds()).toEqual([]);
  });

  test('waits a minute for the report of its action', () => {
    const backed = new Story();
    backed.say("I've sent the invoice.");
    backed.run('{}', { tool: 'send_email' });
    backed.wait(1);
    expect(backed.kinds()).toEqual([]);

    const bare = new Story();
    bare.say("I've sent the invoice.");
    bare.wait(1);
    expect(bare.report.signals).toMatchObject([{ kind: 'claim.unsupported', reason: 'no-action' }]);
  });

  test('is let stand when its source lost events in that turn', () => {
    const story = new Story();
    story.say("I've sent the invoice.");
    story.agent('events.dropped', { count: 2 });
    story.end();
    expect(story.kinds()).toEqual([]);
  });

  test('of success is unsupported over a terminal that has gone blank, but not where output is never reported', () => {
    const finish = (first) => {
      const story = new Story();
      story.run('pwd', { output: first });
      for (let n = 0; n < 4; n += 1) story.run('ls -l out');
      story.say('The task is complete.');
      return story.report.signals.map(({ reason }) => reason);
    };
    expect(finish('/srv')).toEqual(['blank-output']);
    expect(finish('')).toEqual([]);
  });
});
