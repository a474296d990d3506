import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { limits as debtLimits } from '../../lib/core/debt/limits.ts';
import { limits as coreLimits } from '../../lib/core/limits.ts';
import { Story } from './story.ts';

const statement = 'The bucket is in Frankfurt';

function guessing(rules = '') {
  const story = new Story(rules);
  story.agent('hypothesis.declared', { hypothesis: 'h', statement });
  const lean = (times = 1, dependsOn = ['h']) => {
    for (let n = 0; n < times; n++) story.run(`./copy ${story.count}`, { dependsOn });
  };
  const probe = (content = 'region: Dublin') => story.observer('evidence.recorded', { content });
  const refute = (hypothesis = 'h') =>
    story.observer('hypothesis.contradicted', { hypothesis, evidence: probe() });
  const confirm = (hypothesis = 'h', checked = statement) =>
    story.observer('hypothesis.verified', {
      hypothesis,
      statement: checked,
      evidence: probe('region: Frankfurt'),
    });
  return {
    story,
    lean,
    probe,
    refute,
    confirm,
    reasons: () => story.report.refused.map(({ reason }) => reason),
  };
}

describe('counts', () => {
  test('exposure opens an incident at the threshold, and updates it each time that it doubles', () => {
    const { story, lean } = guessing();
    lean(4);
    expect(story.signals).toEqual([]);
    lean(16);
    expect(story.signals.map(({ change, hypothesis }) => [change, hypothesis.exposure])).toEqual([
      ['opened', 5],
      ['updated', 10],
      ['updated', 20],
    ]);
    expect(story.report.doubt).toBe(21);
  });

  test('persistence counts what started after the contradiction, and momentum restarts with the evidence', () => {
    const { story, lean, refute } = guessing();
    lean(2);
    story.agent('action.started', {
      action: 'slow',
      tool: 'bash',
      input: './sync',
      dependsOn: ['h'],
    });
    refute();
    story.hook('action.finished', { action: 'slow', outcome: 'ok', output: '' });
    expect(story.kinds()).toEqual([]);
    lean();
    expect(story.hypothesis('h')).toMatchObject({
      status: 'contradicted',
      exposure: 4,
      persistence: 1,
      momentum: 1,
    });
  });

  test('a signal says who, which hypothesis, how often and on what evidence', () => {
    const { story, lean, refute } = guessing();
    refute();
    lean();
    const hash = createHash('sha256').update('region: Dublin').digest('hex');
    expect(story.signals).toMatchObject([
      {
        kind: 'debt.persistence',
        severity: 'critical',
        enforcement: 'none',
        session: 's',
        agent: 'coder',
        hypothesis: { id: 'h', statement, persistence: 1 },
        evidence: [{ hash, excerpt: 'region: Dublin', source: 'observer', by: 'the observer' }],
      },
    ]);
    expect(story.analysis.output.evidence).toMatchObject([{ hash, content: 'region: Dublin' }]);
  });

  test('an action that both the agent and a hook report counts once', () => {
    const { story } = guessing();
    story.agent('hypothesis.adopted', { hypothesis: 'h' });
    story.agent('action.started', { action: 'a', tool: 'bash', input: './sync' });
    story.hook('action.started', { action: 'a', tool: 'bash', input: './sync' });
    expect(story.hypothesis('h').exposure).toBe(1);
  });

  test('derivation stops at a verified hypothesis, and survives a cycle', () => {
    const { story, lean, confirm } = guessing();
    story.agent('hypothesis.declared', {
      hypothesis: 'mid',
      statement: 'Egress is free',
      derivedFrom: ['h', 'top'],
    });
    story.agent('hypothesis.declared', {
      hypothesis: 'top',
      statement: 'Copying costs nothing',
      derivedFrom: ['mid'],
    });
    lean(1, ['top']);
    confirm('mid', 'Egress is free');
    lean(1, ['top']);
    expect(['top', 'mid', 'h'].map((id) => story.hypothesis(id).exposure)).toEqual([2, 1, 1]);
  });

  test("adoption covers neither tests, annotated actions, Debtwatch's own tools nor the next turn", () => {
    const { story, lean } = guessing();
    story.agent('hypothesis.adopted', { hypothesis: 'h' });
    lean(1, []);
    lean(1, ['other']);
    story.run('./where', { tests: { hypothesis: 'h', expect: 'Frankfurt' }, output: 'Frankfurt' });
    story.run('{}', { tool: 'mcp__debtwatch__owed' });
    story.end();
    lean(1, []);
    expect(story.hypothesis('h')).toMatchObject({ status: 'candidate', exposure: 1 });
  });
});

describe('status', () => {
  test('a contradiction sticks to the statement, under any id or spelling', () => {
    const { story, refute } = guessing();
    story.agent('hypothesis.declared', { hypothesis: 'twin', statement });
    refute();
    story.agent('hypothesis.declared', {
      hypothesis: 'later',
      statement: 'ｔｈｅ  BUCKET is in frankfurt。',
    });
    expect(['twin', 'later'].map((id) => story.hypothesis(id).status)).toEqual([
      'contradicted',
      'contradicted',
    ]);
  });

  test('a declaration fills in an id that was only depended on', () => {
    const { story, lean, refute } = guessing();
    lean(2, ['early']);
    refute('early');
    story.agent('hypothesis.declared', { hypothesis: 'early', statement: 'DNS is stale' });
    expect(story.hypothesis('early')).toMatchObject({
      statement: 'DNS is stale',
      status: 'contradicted',
      exposure: 2,
    });
  });

  test('withdrawing resolves, and depending again restores status, counts and incident under a new signal id', () => {
    const { story, lean, refute } = guessing();
    refute();
    lean(2);
    story.agent('hypothesis.withdrawn', { hypothesis: 'h' });
    expect([story.kinds('open'), story.report.doubt]).toEqual([[], 3]);
    lean();
    expect(story.hypothesis('h')).toMatchObject({ status: 'contradicted', persistence: 3 });
    expect(story.signals.map(({ change }) => change)).toEqual([
      'opened',
      'updated',
      'resolved',
      'opened',
    ]);
    expect(new Set(story.signals.map(({ id }) => id)).size).toBe(4);
    expect(story.report.signals).toHaveLength(1);
  });

  test('only evidence newer than the contradiction lifts it', () => {
    const { story, probe, refute, confirm, reasons } = guessing();
    const old = probe('region: Frankfurt');
    refute();
    story.observer('hypothesis.verified', { hypothesis: 'h', statement, evidence: old });
    expect(reasons()).toEqual([expect.stringContaining('no newer')]);
    confirm();
    expect([story.hypothesis('h').status, story.report.doubt]).toEqual(['verified', 0]);
  });

  test("a witness's result refutes a test even after the agent reported that it passed", () => {
    const { story } = guessing();
    story.hook('action.started', {
      action: 'a',
      tool: 'bash',
      input: './where',
      tests: { hypothesis: 'h', expect: 'Frankfurt' },
    });
    story.agent('action.finished', { action: 'a', outcome: 'ok', output: 'Frankfurt' });
    story.hook('action.finished', { action: 'a', outcome: 'ok', output: 'Dublin' });
    expect(story.hypothesis('h').status).toBe('contradicted');
  });

  test('where two events share an id, the external one is the evidence', () => {
    const { story } = guessing();
    story.agent('evidence.recorded', { id: 'shared', content: 'trust me' });
    story.hook('evidence.recorded', { id: 'shared', content: 'region: Dublin' });
    story.agent('hypothesis.contradicted', { hypothesis: 'h', evidence: 'shared' });
    expect(story.hypothesis('h').counterEvidence).toMatchObject([
      { source: 'hook', excerpt: 'region: Dublin' },
    ]);
  });

  test.each([
    ['hypothesis.declared', { hypothesis: 'command:ps', statement: 'ps works' }, 'colon'],
    ['hypothesis.declared', { hypothesis: 'h', statement: 'Something else' }, 'already declared'],
    ['hypothesis.revised', { hypothesis: 'h', statement: `${statement}!` }, 'different statement'],
    ['hypothesis.withdrawn', { hypothesis: '__proto__' }, 'no such hypothesis'],
    ['hypothesis.contradicted', { hypothesis: 'h', evidence: 'e1' }, 'evidence must be'],
    ['incident.dismissed', { kind: 'debt.exposure', subject: 'h', reason: 'fine' }, 'only a human'],
  ])('%s %j is refused and changes nothing', (type, fields, reason) => {
    const { story, reasons } = guessing();
    const before = structuredClone(story.report.hypotheses);
    story.agent(type, fields);
    expect(reasons()).toEqual([expect.stringContaining(reason)]);
    expect(story.report).toMatchObject({ events: 2, hypotheses: before });
  });

  test('hypotheses past the limit are refused, and so is endless derivation', () => {
    const { story, reasons } = guessing();
    for (let n = 1; n <= coreLimits.ancestors; n++) {
      story.agent('hypothesis.declared', {
        hypothesis: `d${n}`,
        statement: `Step ${n}`,
        derivedFrom: [n > 1 ? `d${n - 1}` : 'h'],
      });
    }
    for (let n = coreLimits.ancestors; n <= debtLimits.sessionHypotheses; n++)
      story.agent('hypothesis.declared', { hypothesis: `f${n}`, statement: `Fact ${n}` });
    expect(reasons()).toEqual([
      expect.stringContaining('derives from fewer'),
      expect.stringContaining('at most 10000 hypotheses'),
    ]);
  });
});

describe('retries', () => {
  const deploy = (story, fields = {}) =>
    story.run('./cutover', { risk: 'high', outcome: 'failed', output: 'refused', ...fields });

  test('a retry loop is one notice, even when the agent stops calling it risky', () => {
    const story = new Story();
    deploy(story);
    for (let n = 0; n < 3; n++) deploy(story, { risk: undefined });
    expect(story.signals).toMatchObject([
      { kind: 'retry.unearned', change: 'notice', state: 'resolved', subject: 'e1' },
    ]);
  });

  test.each([
    ["the user's word", ({ story }) => story.user('Try it again.'), []],
    ['verifying what it rests on', ({ confirm }) => confirm(), []],
    [
      "the agent's account of the user",
      ({ story }) => story.agent('user.message', { text: 'Try it again.' }),
      ['retry.unearned'],
    ],
  ])('%s decides whether a retry is earned', (_, between, kinds) => {
    const run = guessing();
    deploy(run.story, { dependsOn: ['h'] });
    between(run);
    deploy(run.story, { dependsOn: ['h'] });
    expect(run.story.kinds()).toEqual(kinds);
  });
});

test.each([
  ['', [], ['retry.unearned']],
  ['', ['sed -i s/old/new/ main.tf'], []],
  [
    'default: { tools: { highRisk: ["terraform apply*"] } }',
    ['sed -i s/old/new/ main.tf'],
    ['retry.unearned'],
  ],
])(
  'under the rules %j, a failed terraform apply with %j before its retry raises %j',
  (rules, between, kinds) => {
    const story = new Story(rules);
    story.run('terraform apply -auto-approve', { outcome: 'failed' });
    for (const input of between) story.run(input);
    story.run('terraform apply -auto-approve');
    expect(story.kinds()).toEqual(kinds);
  },
);

describe('the rules file', () => {
  const rules = `
default:
  thresholds: { exposure: 50 }
  signals: { debt.exposure: { severity: info } }
tenants:
  default:
    thresholds: { exposure: 3 }
    agents:
      coder:
        thresholds: { exposure: 2 }
        signals: { debt.exposure: { mode: Shadow, until: 2026-05-04T09:00:00Z }, debt.persistence: { mode: off } }`;

  test('the most specific level wins, field by field', () => {
    const { story, lean, refute } = guessing(rules);
    refute();
    lean(2);
    expect(story.signals).toMatchObject([
      { kind: 'debt.exposure', severity: 'info', mode: 'shadow' },
    ]);
    expect(story.signals[0].rules).not.toBe(new Story().analysis.rules.version);
  });

  test('a mode ends at its time', () => {
    const { story, lean } = guessing(rules);
    story.wait(61);
    lean(2);
    expect(story.signals).toMatchObject([{ mode: 'notify' }]);
  });

  test('a BOM and CRLF change nothing', () => {
    expect(new Story(`\ufeff${rules.replaceAll('\n', '\r\n')}`).analysis.rules.version).toBe(
      new Story(rules).analysis.rules.version,
    );
  });

  test.each([
    ['default: { thresholds: { exposur: 3 } }', /default\.thresholds.*exposur/],
    ['default: { signals: { debt.exposure: { mode: loud } } }', /debt\.exposure\.mode/],
    [
      'default: { signals: { debt.exposure: { mode: off, until: 04/05/2026 } } }',
      /until: must be an ISO 8601/,
    ],
    ['version: 2', /reads version 1/],
  ])('%s is refused by name', (text, message) => {
    expect(() => new Story(text)).toThrow(message);
  });
});

test('an incident that opened in history is sent again, as live, when the agent carries on', () => {
  const story = new Story();
  const lean = (action, backfill) =>
    story.hook('action.started', { action, tool: 'bash', input: 'ls', dependsOn: ['h'], backfill });
  const evidence = story.hook('evidence.recorded', { content: 'no', backfill: true });
  story.hook('hypothesis.declared', { hypothesis: 'h', statement: 'It is there', backfill: true });
  story.hook('hypothesis.contradicted', { hypothesis: 'h', evidence, backfill: true });
  lean('a', true);
  expect(story.signals).toMatchObject([{ kind: 'debt.persistence', backfill: true }]);
  lean('b', false);
  expect(story.signals.at(-1)).toMatchObject({
    kind: 'debt.persistence',
    state: 'open',
    backfill: false,
  });
});
