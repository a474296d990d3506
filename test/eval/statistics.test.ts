import fc from 'fast-check';
import { expect, test } from 'vitest';
import { percent } from '../../lib/eval/readiness.ts';
import { agreement, bounds, precision, recall, wilson } from '../../lib/eval/statistics.ts';

const cell = (population, labelled, truePositives, falsePositives, misses) => ({
  population,
  labelled,
  truePositives,
  falsePositives,
  misses,
});

const between = (low, high) => ({ low: expect.closeTo(low, 5), high: expect.closeTo(high, 5) });

// From statsmodels 0.15.0: proportion_confint(hits, trials, method='wilson').
const wilsons = [
  [81, 263, 0.255289, 0.36621],
  [15, 148, 0.062386, 0.160487],
  [0, 20, 0, 0.161125],
  [1, 29, 0.006113, 0.171755],
  [0, 2, 0, 0.65762],
  [1, 2, 0.094531, 0.905469],
  [2, 2, 0.34238, 1],
];

test.each(wilsons)("Wilson's interval for %i of %i is statsmodels'", (hits, trials, low, high) => {
  expect(wilson(hits, trials)).toEqual({ estimate: hits / trials, ...between(low, high) });
});

test.each(wilsons)(
  "recall for %i of %i faults has Wilson's interval",
  (hits, faults, low, high) => {
    expect(recall([cell(500, faults, hits, 0, faults - hits)])).toMatchObject(between(low, high));
  },
);

// From scikit-learn 1.9.1: precision_score and recall_score, with population / labelled as each
// label's sample_weight. The interval is statsmodels' Wilson at (Σw)² / Σw² = 5.697997 flags.
test("weighted precision and recall are scikit-learn's", () => {
  const cells = [cell(120, 30, 21, 6, 1), cell(900, 12, 1, 1, 2), cell(5000, 25, 0, 0, 1)];
  expect(precision(cells)).toEqual({
    estimate: expect.closeTo(0.616279, 5),
    ...between(0.257332, 0.881577),
  });
  expect(recall(cells).estimate).toBeCloseTo(0.309942, 5);
});

// From statsmodels: confint_proportions_2indep(a, m, b, n, compare='diff', method='newcomb').
// It bounds a / m - b / n, which is one less than the sum a / m + (n - b) / n.
test.each([
  [56, 70, 48, 80, 0.052431, 0.333873],
  [0, 10, 0, 20, -0.161125, 0.277533],
  [9, 10, 3, 10, 0.170523, 0.809018],
])("the bounds on a sum over strata are Newcombe's: %i/%i, %i/%i", (a, m, b, n, low, high) => {
  const cells = [cell(1, m, 0, 0, a), cell(1, n, 0, 0, n - b)];
  expect(bounds(cells, ({ misses }) => misses)).toEqual(between(1 + low, 1 + high));
});

// From statsmodels: the same with compare='ratio', method='score', correction=False. In two
// strata of one size, a ratio r of faults found to faults missed is a recall of r / (1 + r).
test.each([
  [40, 50, 1, 50, 7.578671, 226.81581],
  [9, 10, 3, 20, 2.345536, 17.425012],
  [30, 40, 8, 200, 9.476467, 37.485373],
])('recall over two strata holds the score interval: %i/%i, %i/%i', (a, m, b, n, ...ratios) => {
  const [low, high] = ratios.map((ratio) => ratio / (1 + ratio));
  const ours = recall([cell(1000, m, a, m - a, 0), cell(1000, n, 0, 0, b)]);
  expect(ours.low).toBeLessThanOrEqual(low);
  expect(ours.high).toBeGreaterThanOrEqual(high);
  expect(ours.high - ours.low).toBeLessThan(2.5 * (high - low));
});

// From the Python package krippendorff 0.9.0: alpha(level_of_measurement='nominal').
test.each([
  ['01 11 01 00 00 01 00 00 10 00', 10, 0.095238],
  ['111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3', 11, 0.743421],
  ['110 00 111 01 000 1 11', 6, 0.5],
])("alpha for the answers %s is the krippendorff package's", (answers, episodes, alpha) => {
  expect(agreement(answers.split(' ').map((given) => [...given]))).toMatchObject({
    episodes,
    alpha: expect.closeTo(alpha, 5),
  });
});

test('no interval is a single point, or leaves its estimate out', () => {
  const anyCell = fc
    .tuple(fc.integer({ min: 1, max: 1e6 }), ...[5, 5, 5, 20].map((most) => fc.nat(most)))
    .map(([size, right, wrong, missed, clean]) =>
      cell(size, right + wrong + missed + clean, right, wrong, missed),
    );
  const property = fc.property(fc.array(anyCell, { minLength: 1, maxLength: 3 }), (cells) => {
    for (const { estimate, low, high } of [precision(cells), recall(cells)].filter(Boolean)) {
      const points = [0, low, estimate, high, 1];
      expect(points).toEqual(points.toSorted((a, b) => a - b));
      expect(`${percent(low)} to ${percent(high)}`).not.toMatch(/^(0|100)% to \1%$/);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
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
