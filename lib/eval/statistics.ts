/** An estimate of a share, with its 95% interval. */
export interface Share {
  estimate: number;
  low: number;
  high: number;
}

const z = 1.959963984540054;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Wilson's score interval for `hits` of `trials`, which need not be whole. */
export function wilson(hits: number, trials: number): Share {
  const centre = (hits + (z * z) / 2) / (trials + z * z);
  const half =
    (z / (trials + z * z)) *
    Math.sqrt(Math.max(0, (hits * (trials - hits)) / trials) + (z * z) / 4);
  return {
    estimate: hits / trials,
    low: hits > 0 ? centre - half : 0,
    high: hits < trials ? centre + half : 1,
  };
}

/** The labelled episodes of one stratum, which stand for its `population`. */
export interface Cell {
  population: number;
  labelled: number;
  truePositives: number;
  falsePositives: number;
  misses: number;
}

const weightOf = (cell: Cell) => (cell.labelled > 0 ? cell.population / cell.labelled : 0);
const total = (cells: Cell[], count: (cell: Cell) => number) =>
  sum(cells.map((cell) => weightOf(cell) * count(cell)));

/** The weighted share of flags that were right. Its interval is Wilson's at Kish's effective sample size. */
export function precision(cells: Cell[]): Share | undefined {
  const flags = (cell: Cell) => cell.truePositives + cell.falsePositives;
  const flagged = total(cells, flags);
  if (flagged === 0) return undefined;
  const effective = flagged ** 2 / total(cells, (cell) => weightOf(cell) * flags(cell));
  return wilson((total(cells, (cell) => cell.truePositives) / flagged) * effective, effective);
}

/** Bounds on a count over all strata: Wilson's in each, added by Zou's recovery of variances. An unlabelled stratum may hold anything. */
export function bounds(
  cells: Cell[],
  count: (cell: Cell) => number,
): { low: number; high: number } {
  const shares = cells.map((cell) => ({
    size: cell.population,
    ...(cell.labelled > 0 ? wilson(count(cell), cell.labelled) : { estimate: 0, low: 0, high: 1 }),
  }));
  const reach = (end: 'low' | 'high') =>
    Math.hypot(...shares.map((share) => share.size * (share[end] - share.estimate)));
  return { low: total(cells, count) - reach('low'), high: total(cells, count) + reach('high') };
}

/**
 * The weighted share of faults that were flagged. Its interval sets the bounds on faults found against those on faults missed,
 * so it stays wide while a few labels speak for many episodes, even if they show no miss, or no find.
 */
export function recall(cells: Cell[]): Share | undefined {
  const [found, missed] = [
    total(cells, (cell) => cell.truePositives),
    total(cells, (cell) => cell.misses),
  ];
  if (found + missed === 0) return undefined;
  const [ofFound, ofMissed] = [
    bounds(cells, (cell) => cell.truePositives),
    bounds(cells, (cell) => cell.misses),
  ];
  return {
    estimate: found / (found + missed),
    low: ofFound.low / (ofFound.low + ofMissed.high),
    high: ofFound.high / (ofFound.high + ofMissed.low),
  };
}

export interface Agreement {
  /** Episodes with two answers or more. */
  episodes: number;
  /** The chance that an answer agrees with another answer for the same episode. */
  observed: number;
  /** Krippendorff's alpha: 1 is perfect and 0 is chance. Undefined when every answer is the same. */
  alpha?: number;
}

/** Agreement on categories, from each episode's answers. Episodes may have any number of them. */
export function agreement<Answer>(answers: Answer[][]): Agreement | undefined {
  const differingPairs = (values: Answer[]) =>
    values.length ** 2 -
    sum([...new Set(values)].map((value) => values.filter((other) => other === value).length ** 2));
  const pairable = answers.filter((given) => given.length > 1);
  const all = pairable.flat();
  if (all.length === 0) return undefined;
  const observed =
    sum(pairable.map((given) => differingPairs(given) / (given.length - 1))) / all.length;
  const expected = differingPairs(all) / (all.length * (all.length - 1));
  return {
    episodes: pairable.length,
    observed: 1 - observed,
    alpha: expected > 0 ? 1 - observed / expected : undefined,
  };
}
