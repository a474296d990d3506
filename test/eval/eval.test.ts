import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseRules } from '../../lib/core/rules/file.ts';
import { Rules } from '../../lib/core/rules/rules.ts';
import { evaluate } from '../../lib/eval/evaluation.ts';
import { flagOf } from '../../lib/eval/flags.ts';
import { Labels } from '../../lib/eval/labels.ts';
import { Story } from '../core/story.ts';
import { debtwatch, tempDir } from '../servers/index.ts';

const fault = ['debt.persistence'];
const draw = { id: 'first', population: { flagged: 100, nearby: 0, quiet: 2000 } };
let sessions = 0;

/** The lines for `count` one-turn sessions that each try a missing command `tries` times, with each labeller's answer. */
function labelled(count, tries, answers, project = 'shop', more = (_story) => {}) {
  return Array.from({ length: count }).flatMap(() => {
    const story = new Story();
    for (let n = 0; n < tries; n++)
      story.run('jq . a.json', { outcome: 'failed', output: 'bash: jq: command not found' });
    more(story);
    const events = story.analysis.sessions
      .get('s')
      .timeline.map(({ timeMs, event }) => ({ timeMs, event }));
    const common = { version: 1, tenant: 'acme', timeline: `t${++sessions}` };
    const span = { from: 0, to: events.length, endMs: story.logMs };
    const label = {
      type: 'label',
      ...common,
      at: '2026-05-05T08:00:00Z',
      episode: `e${sessions}`,
      span,
      draw,
    };
    return [
      ...answers.map((faults, n) => ({
        ...label,
        by: `labeller ${n + 1}`,
        faults,
        stratum: tries > 1 ? 'flagged' : 'quiet',
      })),
      { type: 'session', ...common, session: 's', project, events },
    ];
  });
}

function scored(lines, rules = '') {
  const labels = new Labels();
  for (const line of lines) labels.read(JSON.stringify(line));
  const evaluation = evaluate(labels, new Rules(parseRules(rules)));
  return {
    ...evaluation,
    persistence: evaluation.kinds.find(({ kind }) => kind === 'debt.persistence'),
  };
}

function saved(text) {
  const path = join(tempDir(), 'file');
  writeFileSync(path, text);
  return path;
}

const jsonLines = (lines, end = '\n') => lines.map((line) => JSON.stringify(line) + end).join('');
const mixed = [
  ...labelled(6, 3, [fault]),
  ...labelled(2, 2, [fault]),
  ...labelled(2, 2, [[]], 'bank'),
  ...labelled(19, 1, [[]]),
  ...labelled(1, 1, [fault]),
];

test('precision and recall are weighted back to the traffic, by kind and by project', () => {
  const { persistence, projects } = scored(mixed);
  expect(persistence).toMatchObject({
    truePositives: 8,
    falsePositives: 2,
    misses: 1,
    precision: { estimate: 0.8 },
  });
  expect(persistence.recall.estimate).toBeCloseTo(80 / 180);
  expect(projects.map(({ project, kinds }) => [project, kinds[0].precision.estimate])).toEqual([
    ['bank', 0],
    ['shop', 1],
  ]);
});

test('another rules file is scored by folding the sessions again', () => {
  const { persistence } = scored(mixed, 'tenants: {acme: {thresholds: {persistence: 2}}}');
  expect(persistence).toMatchObject({
    truePositives: 6,
    falsePositives: 0,
    misses: 3,
    precision: { estimate: 1 },
  });
  expect(persistence.recall.estimate).toBeCloseTo(60 / 180);
  expect(
    scored(mixed, 'default: {signals: {debt.persistence: {mode: shadow}}}').persistence
      .truePositives,
  ).toBe(8);
});

test('a reason in shadow is scored by itself, and is no part of its kind', () => {
  const declared = labelled(12, 0, [[]], 'shop', (story) => {
    story.agent('hypothesis.declared', { hypothesis: 'h', statement: 'The disk is full' });
    const evidence = story.run('df', { output: '3% used' });
    story.observer('hypothesis.contradicted', { hypothesis: 'h', evidence });
    story.run('rm old.log', { dependsOn: ['h'] });
  });
  const lines = [...labelled(25, 2, [fault, fault]), ...declared];
  const under = (handling) => scored(lines, `default: {signals: {debt.persistence: ${handling}}}`);
  const { persistence, overall } = under('{reasons: {declared-hypothesis: {mode: shadow}}}');
  expect([persistence, overall]).toMatchObject([{ falsePositives: 0 }, { falsePositives: 0 }]);
  expect(persistence.reasons.filter((it) => it.precision)).toMatchObject([
    {
      reason: 'declared-hypothesis',
      guess: true,
      falsePositives: 12,
      readiness: { verdict: 'no' },
    },
    { reason: 'missing-thing', guess: false, truePositives: 25, readiness: { verdict: 'ready' } },
  ]);
  expect(under('{mode: shadow}').persistence).toMatchObject({ falsePositives: 12 });
});

test.each([
  ['{mode: notify}', true],
  ['{mode: shadow}', true],
  ['{mode: shadow, reasons: {stated-diagnosis: {mode: notify}}}', false],
])('under %s, whether a reason that is shadow by default is a guess is %s', (handling, guess) => {
  const rules = new Rules(parseRules(`default: {signals: {debt.persistence: ${handling}}}`));
  const incident = { kind: 'debt.persistence', reason: 'stated-diagnosis', mode: 'shadow' };
  expect(flagOf(rules.for('acme', 'coder'), incident).guess).toBe(guess);
});

test.each([
  [['human dismissed', 'human seen'], 1],
  [['human dismissed', 'human restored'], 0],
  [['human dismissed', 'agent restored'], 1],
  [['human dismissed', 'human restored', 'human dismissed'], 1],
])('after %j, %i dismissal counts, and the flag always does', (reviews, dismissed) => {
  const incident = { kind: 'debt.persistence', subject: 'command:jq', reason: 'Known.' };
  const lines = labelled(1, 2, [fault], 'shop', (story) => {
    for (const [source, verb] of reviews.map((review) => review.split(' ')))
      story.send(source, `incident.${verb}`, incident);
  });
  const { tenant, timeline } = lines[0];
  const dismissal = { type: 'dismissal', version: 1, tenant, timeline, ...incident };
  expect(scored([...lines, dismissal])).toMatchObject({
    labels: { dismissals: dismissed, withoutEvents: 0 },
    persistence: { dismissed, dismissedStillRaised: dismissed, truePositives: 1 },
  });
});

test('two missed faults leave recall wide open', async () => {
  const { stdout } = await debtwatch(['eval', saved(jsonLines(labelled(2, 1, [fault])))]);
  expect(stdout).toMatch(/debt\.persistence +0 +0 +2 +0 +- +0% \(0% to 6\d%\)/);
});

test('the majority decides, and ties, "cannot tell" and labels without events decide nothing', () => {
  const gone = labelled(1, 2, [[]]).filter(({ type }) => type === 'label');
  const { persistence, labels } = scored([
    ...labelled(1, 2, [fault, [], fault]),
    ...labelled(1, 2, [fault, []]),
    ...labelled(1, 2, [null]),
    ...gone,
  ]);
  expect(persistence).toMatchObject({
    truePositives: 1,
    falsePositives: 0,
    ties: 1,
    agreement: { episodes: 2 },
  });
  expect(labels).toMatchObject({ blind: 7, episodes: 2, unsure: 1, withoutEvents: 1 });
});

const agreedClean = labelled(10, 1, [[], []]);
test.each([
  ['ready', /^$/, [...labelled(25, 2, [fault, fault]), ...agreedClean]],
  [
    'not yet',
    /may be below 80%.*10 of the 20 sessions/,
    [...labelled(10, 2, [fault, fault]), ...agreedClean],
  ],
  ['not yet', /^two people labelled 0 of/, [...labelled(25, 2, [fault]), ...agreedClean]],
  [
    'not yet',
    /^labellers disagree/,
    [...labelled(25, 2, [fault]), ...labelled(10, 2, [fault, []]), ...agreedClean],
  ],
  ['no', /precision is below 80%/, [...labelled(10, 2, [fault]), ...labelled(10, 2, [[]])]],
])('the verdict on leaving shadow is "%s" with the reasons %s', (verdict, reasons, lines) => {
  const { readiness } = scored(lines).persistence;
  expect(readiness.verdict).toBe(verdict);
  expect(readiness.reasons.join('; ')).toMatch(reasons);
});

test('with no labels the command reports the retries, where a jumpy rules file fails', async () => {
  const plain = await debtwatch(['eval']);
  expect(plain).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\n\d of \d\d+ raise a signal/),
  });
  const jumpy = await debtwatch([
    'eval',
    '--json',
    '--rules',
    saved('default: {tools: {highRisk: [bash, Bash]}}'),
  ]);
  const { retries, kinds } = JSON.parse(jumpy.stdout);
  expect(retries.alarms.length).toBeGreaterThan(10);
  expect(kinds.find(({ kind }) => kind === 'retry.unearned').readiness.verdict).toBe('no');
});

test('a file with a BOM, CRLF, blank lines and respelt times, given beside its clean copy, scores the same', async () => {
  const clean = saved(jsonLines(mixed));
  const alone = await debtwatch(['eval', clean]);
  expect(alone.stdout).toMatch(/debt\.persistence +8 +2 +1 +0 +80% \(49% to 94%\) +44%/);
  const respelt = jsonLines(mixed.toReversed(), '\r\n\r\n').replaceAll(
    '2026-05-05T08:00:00Z',
    '2026-05-05 10:00:00+0200',
  );
  const untidy = saved(`\ufeff${respelt}`);
  expect(await debtwatch(['eval', untidy])).toEqual(alone);
  expect(await debtwatch(['eval', untidy, clean])).toEqual(alone);
});

test.each([
  [{ version: 2 }, /line 2.*version: this release reads version 1/],
  [{ faults: ['debt.unheard'] }, /line 2.*faults\.0/],
])('a line with %j is refused by its number and field', async (change, message) => {
  const { code, stderr } = await debtwatch([
    'eval',
    saved(jsonLines([mixed[0], { ...mixed[0], ...change }])),
  ]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(message) });
});
