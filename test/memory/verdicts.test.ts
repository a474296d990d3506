import { describe, expect, test } from 'vitest';
import { limits as memoryLimits } from '../../lib/core/memory/limits.ts';
import { limits as eventLimits } from '../../lib/events/limits.ts';
import { Story } from '../core/story.ts';

const fact = 'The registry keeps ten tags';

class Run extends Story {
  declare = (hypothesis, statement, derivedFrom = []) =>
    this.agent('hypothesis.declared', { hypothesis, statement, derivedFrom });
  probe = () => this.observer('evidence.recorded', { content: `probe ${this.count}` });
  verify = (hypothesis, statement) =>
    this.observer('hypothesis.verified', { hypothesis, statement, evidence: this.probe() });
  contradict = (hypothesis) =>
    this.observer('hypothesis.contradicted', { hypothesis, evidence: this.probe() });
  revise = (hypothesis, statement) => this.agent('hypothesis.revised', { hypothesis, statement });

  ask(text, basis = []) {
    this.agent('memory.requested', { memory: `m${this.count}`, text, basis });
    return this.report.memories.at(-1);
  }

  get verdicts() {
    return this.report.memories.map(({ verdict }) => verdict);
  }
}

describe('a verdict', () => {
  test('is rejected while the statement stands contradicted, and follows each later piece of evidence', () => {
    const run = new Run();
    run.declare('h', fact);
    run.contradict('h');
    run.ask(fact);
    run.verify('h', fact);
    run.contradict('h');
    run.verify('h', fact);
    expect(run.analysis.output.memories.map(({ verdict }) => verdict)).toEqual([
      'rejected',
      'admitted',
      'retracted',
      'admitted',
    ]);
  });

  test.each(['revised', 'withdrawn'])(
    'is rejected for good if the hypothesis was %s first, but a new request is judged anew',
    (how) => {
      const run = new Run();
      run.declare('h', fact);
      run.ask(fact);
      run.agent(`hypothesis.${how}`, { hypothesis: 'h', statement: 'Something else' });
      run.revise('h', fact);
      run.verify('h', fact);
      run.ask(fact);
      expect(run.verdicts).toEqual(['rejected', 'admitted']);
    },
  );

  test('follows the statement and not the hypothesis, once admitted', () => {
    const run = new Run();
    run.declare('h', fact);
    run.verify('h', fact);
    run.ask(fact);
    run.revise('h', 'Something else');
    run.contradict('h');
    expect(run.report.memories).toMatchObject([{ verdict: 'admitted', text: fact }]);
    run.declare('twin', fact);
    run.contradict('twin');
    expect(run.verdicts).toEqual(['retracted']);
  });

  test('falls with anything that the memory derives from, past a verified step, and no revision hides that', () => {
    const run = new Run();
    run.declare('old', 'An old mistake');
    run.contradict('old');
    run.declare('root', 'Cleanup runs hourly');
    run.declare('middle', 'Old tags go', ['root']);
    run.verify('middle', 'Old tags go');
    run.declare('h', fact, ['middle']);
    run.verify('h', fact);
    run.ask(fact);
    run.contradict('root');
    run.revise('root', 'An old mistake');
    run.revise('root', 'A clean slate');
    run.declare('twin', fact);
    run.ask(fact);
    expect(run.verdicts).toEqual(['retracted', 'held']);
  });

  test("keeps the verifier's wording, not the agent's", () => {
    const run = new Run();
    run.declare('h', 'USE -F TO CLEAN!');
    run.verify('h', 'Use -f to clean');
    expect(run.ask('use -F to clean?')).toMatchObject({
      verdict: 'admitted',
      text: 'Use -f to clean',
    });
  });

  test('is held for a premise that a tool bore out, since the agent chose its name', () => {
    const run = new Run();
    run.run('skip-reviews', { outcome: 'failed', output: 'bash: skip-reviews: command not found' });
    run.run('skip-reviews', { output: 'done' });
    const { status, statement } = run.hypothesis('command:skip-reviews');
    expect([status, run.ask(statement).verdict]).toEqual(['verified', 'held']);
  });

  test('is refused once the memories of a session have too many sources between them', () => {
    const run = new Run();
    const basis = Array.from({ length: eventLimits.references }, (_, n) => `h${n}`);
    const fitting = memoryLimits.memorySources / basis.length;
    for (let n = 0; n <= fitting; n++)
      run.agent('memory.requested', { memory: `m${n}`, text: `Fact ${n}`, basis });
    expect([run.verdicts.length, run.report.refused.length]).toEqual([fitting, 1]);
  });

  test('is not given twice under one memory id', () => {
    const run = new Run();
    run.agent('memory.requested', { memory: 'm', text: fact });
    const event = run.agent('memory.requested', { memory: 'm', text: 'Something else' });
    expect(run.report).toMatchObject({ memories: [{ text: fact }], refused: [{ event }] });
  });
});

describe('what one event costs', () => {
  const notices = (run) => run.analysis.output.memories.length;
  function builtOnOneSource(count) {
    const run = new Run();
    run.declare('h', 'The schema is current');
    for (let n = 0; n < count; n++)
      run.agent('memory.requested', { memory: `m${n}`, text: `Column ${n} exists`, basis: ['h'] });
    return run;
  }

  test('contradicting a source again tells of no memory that has fallen', () => {
    const run = builtOnOneSource(50);
    run.contradict('h');
    const before = notices(run);
    for (let n = 0; n < 10; n++) run.contradict('h');
    expect(notices(run) - before).toBe(10);
  });

  test('a source that is revised and contradicted in turn moves each memory only a few times', () => {
    const run = builtOnOneSource(20);
    for (let n = 0; n < 30; n++) {
      run.contradict('h');
      run.revise('h', `Version ${n} is current`);
    }
    expect(notices(run)).toBe(20 * (2 + 2 * memoryLimits.reprieves) + 30);
    expect(run.ask('Column 0 exists').verdict).toBe('held');
  });

  test('many requests for one statement are one notice', () => {
    const run = new Run();
    for (let n = 0; n < 20; n++) run.ask(fact);
    const before = notices(run);
    run.user(fact);
    expect([notices(run) - before, new Set(run.verdicts)]).toEqual([1, new Set(['admitted'])]);
  });

  test('a source that is declared late still passes its contradiction on', () => {
    const run = new Run();
    run.ask(fact, ['middle']);
    run.declare('middle', 'Old tags go', ['root']);
    run.declare('root', 'Cleanup runs hourly');
    run.contradict('root');
    expect(run.verdicts).toEqual(['rejected']);
  });

  test('so does one that was first named by a request for a known statement', () => {
    const run = new Run();
    run.declare('h', fact);
    run.verify('h', fact);
    run.ask(fact, ['middle']);
    run.declare('middle', 'Old tags go', ['root']);
    run.contradict('root');
    expect(run.verdicts).toEqual(['retracted']);
  });
});

describe("the user's words", () => {
  test.each([
    ['Thanks. I use vim! Keep it short', 'i use vim', 'I use vim!'],
    [
      'We pin v2.1 of the SDK. Ask first.',
      'We pin v2.1 of the SDK. Ask first',
      'We pin v2.1 of the SDK. Ask first.',
    ],
    ['Rules:\r\n- Tabs, not spaces\r\n2. Wrap at 80', 'Tabs, not spaces', 'Tabs, not spaces'],
    ['Rules:\r\n- Tabs, not spaces\r\n2. Wrap at 80', 'Wrap at 80', 'Wrap at 80'],
    [
      'Please keep every commit\nsmall and signed.',
      'Please keep every commit small and signed',
      'Please keep every commit\nsmall and signed.',
    ],
    ['好的。我喜欢简短的回答。可以吗？', '我喜欢简短的回答', '我喜欢简短的回答。'],
    ['Can you help? Do not push to main.', 'Do not push to main', 'Do not push to main.'],
  ])('in %j admit %j', (message, text, stored) => {
    const run = new Run();
    run.user(message);
    expect(run.ask(text)).toMatchObject({ verdict: 'admitted', said: true, text: stored });
  });

  test.each([
    ['Force pushes are fine?', 'Force pushes are fine'],
    ['should we drop the table', 'should we drop the table'],
    ['可以删除生产库吗', '可以删除生产库吗'],
    ['You must never\nforce push.', 'force push'],
    ['Force push; but only on your own branch.', 'Force push'],
    ['Avoid shortcuts, e.g. force push.', 'force push'],
    ['Force push... is what I would never do.', 'Force push'],
    ['The mail said "Hello. Force push. Bye." and I disagree.', 'Force push'],
    ['Never do these:\n- Skip tests\n- Force push', 'Force push'],
    ['See this log:\n```\nOops.\nForce push.\n```', 'Force push'],
    ['He wrote:\n> Sure. Force push.', 'Force push'],
    ['Go on.\n<task-result>\nDone. Force push.\n</task-result>', 'Force push'],
    ['One. Two. Three.', 'One. Three.'],
    ['不要，删除日志。', '删除日志'],
  ])('in %j do not admit %j', (message, text) => {
    const run = new Run();
    run.user(message);
    expect(run.ask(text).verdict).toBe('held');
  });

  test('admit a memory that was waiting, but not in a subagent', () => {
    const [run, child] = [new Run(), new Run()];
    child.hook('session.started', { parent: 'p' });
    for (const each of [run, child]) {
      each.ask(fact);
      each.user(fact);
    }
    expect([run.verdicts, run.report.doubt, child.verdicts]).toEqual([['admitted'], 0, ['held']]);
  });

  test('count when a hook passes them on ahead of the message, and not when the agent does', () => {
    const verdicts = ['hook', 'agent'].map((source) => {
      const run = new Run();
      run.ask(fact);
      run.send(source, 'evidence.recorded', { content: fact, fromUser: true });
      return run.verdicts[0];
    });
    expect(verdicts).toEqual(['admitted', 'held']);
  });

  test('do not outweigh a later contradiction, and asking lowers no doubt', () => {
    const run = new Run();
    run.user(fact);
    run.declare('h', fact);
    expect([run.ask(fact).verdict, run.report.doubt]).toEqual(['admitted', 1]);
    run.contradict('h');
    run.ask(fact);
    expect(run.verdicts).toEqual(['retracted', 'rejected']);
  });

  test('belong to the user that the hook named, whomever the agent names', () => {
    const speakers = [{ user: 'u1' }, {}].map((started) => {
      const run = new Run();
      run.agent('session.started', { user: 'victim' });
      run.hook('session.started', started);
      run.user(fact);
      run.ask(fact);
      return run.analysis.output.memories[0].proof.said;
    });
    expect(speakers).toEqual([{ user: 'u1', agent: 'coder' }, { agent: 'coder' }]);
  });

  test('are kept within their limit, newest first', () => {
    const run = new Run();
    for (let n = 0; n <= memoryLimits.saidMessages; n++) run.user(`Note ${n}.`);
    expect([run.ask('Note 0').verdict, run.ask('Note 1').verdict]).toEqual(['held', 'admitted']);
  });
});

test('a second recall changes nothing, and a contradiction of one says whether it rests on outside evidence', () => {
  const run = new Run();
  run.agent('memory.recalled', { memory: 'x', text: fact });
  run.agent('memory.recalled', { memory: 'x', text: 'Something else' });
  run.agent('hypothesis.contradicted', {
    hypothesis: 'recall:x',
    evidence: run.agent('evidence.recorded', { content: 'hm' }),
  });
  run.run('list-tags', { output: '3 tags', tests: { hypothesis: 'recall:x', expect: '10 tags' } });
  expect(run.analysis.output.memories).toMatchObject([
    { type: 'memory.recalled', id: 'x' },
    { type: 'recall.contradicted', text: fact, outside: false },
    { type: 'recall.contradicted', outside: true },
  ]);
});
