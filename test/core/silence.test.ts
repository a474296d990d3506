import { describe, expect, test } from 'vitest';
import { Story } from './story.ts';

function working(text = 'This is a big table.') {
  const story = new Story();
  story.user('Rebuild the index.');
  return { story, said: story.say(text) };
}

describe('silence.unanswered', () => {
  test('opens 30 minutes after the first unanswered message, and resolves when the agent speaks', () => {
    const story = new Story();
    const first = story.user('Where is the report?');
    story.wait(20);
    story.user('I need it today.');
    story.end('cut');
    story.wait(9);
    expect(story.kinds('open')).toEqual([]);
    story.wait(1);
    expect(story.report.signals.at(-1)).toMatchObject({
      kind: 'silence.unanswered',
      subject: first,
      state: 'open',
    });
    story.say('In the shared folder.');
    expect(story.kinds('open')).toEqual([]);
  });

  test.each(['NO_REPLY', 'HEARTBEAT_OK', '`NO_REPLY`', '…', ' '])(
    'is not answered by "%s"',
    (text) => {
      const story = new Story();
      story.user('Where is the report?');
      story.say(text);
      story.end();
      story.wait(30);
      expect(story.kinds()).toEqual(['silence.unanswered']);
    },
  );

  test('does not follow an interruption', () => {
    const story = new Story();
    story.user('Where is the report?');
    story.end('interrupted');
    story.wait(60);
    expect(story.kinds()).toEqual([]);
  });

  test.each([
    '[OpenClaw heartbeat poll]',
    'Read HEARTBEAT.md if it exists.',
    '<system-reminder>Be brief.</system-reminder>',
    'heartbeat',
  ])('is not owed to "%s", and neither is a progress report', (text) => {
    const story = new Story();
    story.user(text);
    story.wait(60);
    expect(story.kinds()).toEqual([]);
  });

  test('is owed to what a human typed after injected context', () => {
    const story = new Story();
    story.user('<system-reminder>Be brief.</system-reminder>\nWhere is the report?');
    story.end('cut');
    story.wait(30);
    expect(story.kinds()).toEqual(['silence.unanswered']);
  });
});

describe('silence.overdue', () => {
  test('opens 20 minutes after the agent last spoke, however busy it is, once for each silence', () => {
    const { story, said } = working();
    for (let n = 0; n < 10; n += 1) {
      story.run('./reindex');
      story.wait(5);
    }
    const again = story.say('Half of it is there.');
    story.wait(20);
    story.end();
    expect(story.report.signals).toMatchObject([
      { kind: 'silence.overdue', subject: said, resolution: 'the agent spoke' },
      { kind: 'silence.overdue', subject: again, resolution: 'the work closed' },
    ]);
  });

  test('counts from the end of a wait for a human', () => {
    const { story } = working();
    story.wait(15);
    story.hook('turn.waiting');
    story.wait(300);
    story.run('./reindex');
    story.wait(19);
    expect(story.kinds()).toEqual([]);
    story.wait(1);
    expect(story.kinds()).toEqual(['silence.overdue']);
  });

  test('watches a task and an unkept promise beyond their turn', () => {
    const { story: tasked } = working();
    tasked.hook('task.started', { task: 't', delegatedTo: 'child' });
    tasked.end();
    tasked.wait(20);
    expect(tasked.kinds('open')).toEqual(['silence.overdue']);
    tasked.hook('task.finished', { task: 't' });
    expect(tasked.kinds('open')).toEqual([]);

    const { story: promised } = working('Rebuilding it now.');
    promised.end();
    promised.wait(20);
    expect(promised.kinds('open')).toEqual(['promise.unkept', 'silence.overdue']);
  });

  test('allows five minutes from the start of a short task', () => {
    const { story } = working();
    story.wait(8);
    story.agent('task.started', { task: 't', estimateMs: 4 * 60_000 });
    story.wait(4);
    expect(story.kinds()).toEqual([]);
    story.wait(1);
    expect(story.kinds()).toEqual(['silence.overdue']);
  });

  test.each(['Rebuilding it now, it should take about 3 minutes.', '马上重建，大概需要三分钟。'])(
    'takes a short estimate from: %s',
    (text) => {
      const { story } = working(text);
      story.run('./reindex');
      story.wait(5);
      expect(story.kinds()).toEqual(['silence.overdue']);
    },
  );
});

describe('silence.chased', () => {
  test.each(['Any update?', 'still there?', '??', '好了没', '進度如何？'])(
    'opens on "%s" while work is open',
    (text) => {
      const { story } = working();
      const asked = story.user(text);
      story.user('Hello?');
      expect(story.report.signals).toMatchObject([
        { kind: 'silence.chased', subject: asked, state: 'open' },
      ]);
      story.say('Nearly there.');
      expect(story.kinds('open')).toEqual([]);
    },
  );

  test('does not open when no work is open, or on a new request', () => {
    const { story } = working();
    story.user('Also update the status page.');
    story.say('Noted.');
    story.end();
    story.user('Any update on the outage?');
    expect(story.kinds()).toEqual([]);
  });
});

test('the end of a session resolves every silence, and starts none', () => {
  const { story } = working();
  story.hook('task.started', { task: 't' });
  story.user('Any update?');
  story.wait(31);
  expect(story.kinds('open')).toEqual(['silence.chased', 'silence.overdue', 'silence.unanswered']);
  story.hook('session.ended');
  story.wait(60);
  expect(story.kinds('open')).toEqual([]);
  expect(story.kinds()).toHaveLength(3);
});

describe('delegation.missing', () => {
  const hourMs = 3_600_000;

  test('is sent for a long task that a session without a parent keeps', () => {
    const kindsAfter = (started, task) => {
      const story = new Story();
      story.hook('session.started', started);
      story.agent('task.started', { task: 't', ...task });
      return story.kinds();
    };
    expect(kindsAfter({}, { estimateMs: hourMs })).toEqual(['delegation.missing']);
    expect(kindsAfter({}, { estimateMs: 600_000 })).toEqual([]);
    expect(kindsAfter({}, { estimateMs: hourMs, delegatedTo: 'child' })).toEqual([]);
    expect(kindsAfter({ parent: 'main' }, { estimateMs: hourMs })).toEqual([]);
  });

  test.each([
    ['This will take about 45 minutes.', 45],
    ["I'll rebuild it now. Expect roughly half an hour.", 30],
    ['Rebuilding now, which should take 15-25 minutes.', 25],
    ['现在开始重建，预计二十五分钟。', 25],
    ['馬上重建，大約需要兩個小時。', 120],
  ])('is sent once the agent starts on what it estimated: %s', (text, minutes) => {
    const { story, said } = working(text);
    story.run('ls');
    expect(story.kinds()).toEqual([]);
    story.run('./reindex');
    expect(story.report.signals).toMatchObject([
      { subject: said, summary: expect.stringContaining(`about ${minutes} minutes`) },
    ]);
  });

  test('is not sent when the agent hands the long task over', () => {
    const { story } = working('This will take about 45 minutes.');
    story.run('{}', { tool: 'sessions_spawn' });
    story.run('./note');
    expect(story.kinds()).toEqual([]);
  });

  test('is sent once for ten outside writes in a turn, and the count starts again with each turn', () => {
    const story = new Story();
    const write = (times) => {
      for (let n = 0; n < times; n += 1) story.run('{}', { tool: 'mcp__notion__create_page' });
    };
    write(9);
    story.end();
    write(9);
    story.run('{"path":"a.md"}', { tool: 'Write' });
    expect(story.kinds()).toEqual([]);
    write(5);
    expect(story.report.signals).toMatchObject([
      { kind: 'delegation.missing', reason: 'many-writes' },
    ]);
  });
});
