/** One line of the result. */
export interface Row {
  figure: string;
  measured: string;
  baseline: string;
  ratio: string;
  target: string;
  met?: boolean;
}

/** What the sizing table is worked out from. */
export interface Costs {
  /** Of one thread, and the cores that it then keeps busy. */
  projectorRate: number;
  projectorCores: number;
  gatewayRate: number;
  redisCpuMsPerEvent: number;
  liveBytes: number;
  stubBytes: number;
  archiveBytes: number;
  recordBytes: number;
}

export type Figure = () => Promise<{ rows: Row[]; costs?: Partial<Costs> }>;

export const number = (value: number, digits = 3) =>
  value.toLocaleString('en', { maximumSignificantDigits: digits });

/** A row that holds a value against its baseline. */
export function compared(
  figure: string,
  unit: string,
  value: number,
  base: number,
  bound?: { least: number } | { most: number },
): Row {
  const ratio = value / base;
  const row = {
    figure,
    measured: `${number(value)} ${unit}`,
    baseline: `${number(base)} ${unit}`,
    ratio: `${number(ratio)}×`,
  };
  if (!bound) return { ...row, target: '' };
  return {
    ...row,
    target: 'least' in bound ? `at least ${bound.least}×` : `at most ${bound.most}×`,
    met: 'least' in bound ? ratio >= bound.least : ratio <= bound.most,
  };
}

export const stated = (figure: string, measured: string): Row => ({
  figure,
  measured,
  baseline: '',
  ratio: '',
  target: '',
});

/** A row that holds a value against a fixed bound. */
export const atMost = (figure: string, unit: string, value: number, most: number): Row => ({
  ...stated(figure, `${number(value)} ${unit}`),
  target: `at most ${most} ${unit}`,
  met: value <= most,
});

export const quantile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[
    Math.min(Math.floor(values.length * share), values.length - 1)
  ] as number;

const rounds = Number(process.env.BENCH_ROUNDS ?? 3);

/** Runs the contenders in turn for some rounds, so that a slow minute hits them alike, and gives each one's median run. */
export async function medians<Runs extends { ms: number }[]>(
  ...contenders: { [I in keyof Runs]: () => Promise<Runs[I]> }
) {
  const runs = contenders.map((): { ms: number }[] => []);
  for (let round = 0; round < rounds; round += 1)
    for (const [i, run] of contenders.entries()) runs[i]?.push(await run());
  return runs.map((all) => all.sort((a, b) => a.ms - b.ms)[all.length >> 1]) as Runs;
}

export const markdown = ([head = [], ...rows]: string[][]) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
