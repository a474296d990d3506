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

  test('that is unkept cites its message, the latest calls that followed, and the end of the turn', () => {
    const { story, said } = promised();
    const reads = [1, 2, 3, 4, 5, 6].map((n) => story.run(`cat ${n}.log`));
    const ended = story.end();
    expect(story.report.signals[0].events).toEqual([said, ...reads.slice(1), ended]);
  });

  test('about the list of tasks is kept by a planning tool', () => {
    const { story } = promised('Let me tick off that task.');
    story.run('{"id":"3","status":"completed"}', { tool: 'TaskUpdate' });
    story.end();
    expect(states(story)).toEqual(['kept']);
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

describe('a finding that rests on a guess', () => {
  const read = (story) => story.run('cat broker.conf');
  const fail = (story) => story.run('systemctl restart broker', { outcome: 'failed' });
  const job = (story) => story.run('nohup ./reindex.sh &');
  const commit = (story) => story.run('git commit -m wip');

  test.each([
    ['unrelated', 'Emailing the owner now.', commit, ''],
    ['maybe-done', "I'll raise the limit.", read, 'The limit is fine.'],
    ['maybe-done', "I'll pin down the cause.", read, ''],
    ['maybe-done', 'Restarting the broker now.', fail, "You'll need to run it with sudo."],
    ['maybe-done', '我现在重启。', fail, '要不要换个账号？'],
    ['unclear-words', 'Now restart the broker.', () => {}, ''],
  ])('is %s, in shadow, and causes no other: %s', (reason, text, act, reply) => {
    const { story } = promised(text);
    act(story);
    if (reply) story.say(reply);
    story.end();
    story.wait(60);
    story.user('Next.');
    story.say('Sure.');
    expect(story.report.signals).toMatchObject([{ reason, mode: 'shadow' }]);
    expect(story.analysis.output.promises).toEqual(['doubtful']);
  });

  test('is maybe-waiting while a job of an earlier turn may be running', () => {
    const story = new Story();
    job(story);
    story.end();
    story.say("I'll check the output.");
    story.end();
    expect(story.report.signals).toMatchObject([{ reason: 'maybe-waiting', mode: 'shadow' }]);
  });

  test('pages once the rules file says so', () => {
    const rules =
      'default: { signals: { promise.unkept: { reasons: { unrelated: { mode: notify } } } } }';
    const { story } = promised('Emailing the owner now.', rules);
    commit(story);
    story.end();
    expect(story.report.signals).toMatchObject([{ reason: 'unrelated', mode: 'notify' }]);
  });

  test('is the undisclosed promise whose words named no speaker', () => {
    const { story } = promised('先跑一下测试。');
    story.end();
    story.user('继续');
    story.say('好的。');
    expect(story.report.signals).toMatchObject([
      { kind: 'promise.unkept', mode: 'notify' },
      { kind: 'promise.undisclosed', mode: 'shadow', reason: 'maybe-misread' },
    ]);
  });
});

describe('a dismissal that is undone', () => {
  function restored(meanwhile) {
    const { story, said } = promised();
    const incident = { kind: 'promise.unkept', subject: said };
    story.end();
    story.send('human', 'incident.dismissed', { ...incident, reason: 'A slip of the hand' });
    meanwhile(story);
    story.send('human', 'incident.restored', incident);
    return story;
  }

  test('makes the promise owed again', () => {
    const story = restored(() => {});
    expect([states(story), story.kinds('open')]).toEqual([['unkept'], ['promise.unkept']]);
    story.say('Hello again.');
    expect(story.kinds()).toEqual(['promise.undisclosed', 'promise.unkept']);
  });

  test('does not reopen a promise that was kept meanwhile', () => {
    const story = restored((story) => story.run('systemctl restart broker'));
    expect([states(story), story.kinds('open')]).toEqual([['kept'], []]);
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

  test.each([
    'Sure, no problem.',
    'Sorry for the wait!',
    "It isn't a big job.",
    'Nothing for you to do.',
    'No errors here.',
    '没问题，这次分批来。',
    '不用担心。',
  ])('does not own up with: %s', (text) =>
    expect(next(text, 'It never ran.')).toEqual(['promise.undisclosed']),
  );

  test('is not a keep-alive', () => expect(next('NO_REPLY', 'It never ran.')).toEqual([]));
});
