import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agreement, precision, recall, wilson } from '../../lib/eval/statistics.ts';

const cell = (population, labelled, truePositives, falsePositives, misses) => ({
  population,
  labelled,
  truePositives,
  falsePositives,
  misses,
});

// The four worked examples of Newcombe, "Two-sided confidence intervals for the single proportion" (1998).
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])("Wilson's interval for %i of %i is the published one", (hits, trials, low, high) => {
  expect(wilson(hits, trials)).toEqual({
    estimate: hits / trials,
    low: expect.closeTo(low, 4),
    high: expect.closeTo(high, 4),
  });
});

// The binary and the four-observer examples of Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011).
test.each([
  ['01 11 01 00 00 01 00 00 10 00', 10, 0.095],
  ['111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3', 11, 0.743],
])('alpha for the answers %s is the published one', (answers, episodes, alpha) => {
  expect(agreement(answers.split(' ').map((given) => [...given]))).toMatchObject({
    episodes,
    alpha: expect.closeTo(alpha, 3),
  });
});

test('agreement is unknown without shared episodes, and alpha without any variety', () => {
  expect(agreement([[true], [false]])).toBeUndefined();
  expect(agreement([[false, false]])).toEqual({ episodes: 1, observed: 1, alpha: undefined });
});

test("precision within one stratum is Wilson's, whatever the stratum's size", () => {
  expect(precision([cell(9000, 263, 81, 182, 0), cell(1e6, 10, 0, 0, 3)])).toMatchObject({
    low: expect.closeTo(0.2553, 4),
    high: expect.closeTo(0.3662, 4),
  });
});

test('labels count by the traffic that they stand for', () => {
  // 80 faults are flagged among 100 episodes, and 1 in 50 of 10,000 others is a fault too: 200 are missed.
  expect(recall([cell(100, 50, 40, 10, 0), cell(10_000, 50, 0, 0, 1)]).estimate).toBeCloseTo(
    80 / 280,
  );
  // If a looser rule wrongly flags that one label instead, it raises 200 more false alarms.
  const loose = precision([cell(100, 50, 40, 10, 0), cell(10_000, 50, 0, 1, 0)]);
  expect(loose.estimate).toBeCloseTo(80 / 300);
  expect(loose.high - loose.low).toBeGreaterThan(0.7);
});

test('seeing no miss in a few labels of a large stratum, or in none, does not prove recall', () => {
  expect(recall([cell(100, 50, 50, 0, 0), cell(10_000, 20, 0, 0, 0)])).toEqual({
    estimate: 1,
    low: expect.closeTo(0.054, 3),
    high: 1,
  });
  expect(recall([cell(100, 50, 50, 0, 0), cell(10_000, 0, 0, 0, 0)]).low).toBeLessThan(0.01);
  expect(recall([cell(100, 50, 0, 50, 0)])).toBeUndefined();
});

test('the intervals cover the truth in about 95 of 100 samples or more', () => {
  const [rounds, flagged, unflagged] = [1000, 40, 200];
  const draws = fc
    .sample(fc.noBias(fc.integer({ min: 0, max: 999 })), {
      seed: 7,
      numRuns: rounds * (flagged + unflagged),
    })
    .values();
  const hits = (trials, perMille) =>
    Array.from({ length: trials }, () => draws.next().value).filter((n) => n < perMille).length;
  const truth = { precision: 0.85, recall: 425 / (425 + 200) };
  const covered = { precision: 0, recall: 0 };
  for (let round = 0; round < rounds; round++) {
    const right = hits(flagged, 850);
    const cells = [
      cell(500, flagged, right, flagged - right, 0),
      cell(20_000, unflagged, 0, 0, hits(unflagged, 10)),
    ];
    for (const [name, { low, high }] of Object.entries({
      precision: precision(cells),
      recall: recall(cells),
    }))
      covered[name] += Number(low <= truth[name] && truth[name] <= high);
  }
  expect(covered.precision).toBeGreaterThan(930);
  expect(covered.precision).toBeLessThan(990);
  expect(covered.recall).toBeGreaterThan(940);
});
