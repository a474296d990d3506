import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Command, InvalidArgumentError } from 'commander';
import { type Evaluation, evaluate, isEmpty, type Score } from '../../lib/eval/evaluation.ts';
import { Labels } from '../../lib/eval/labels.ts';
import { bar, percent } from '../../lib/eval/readiness.ts';
import type { Share } from '../../lib/eval/statistics.ts';
import { counted, plain, styled, table } from '../print/terminal.ts';
import { readRules } from '../rules-file.ts';

async function readLabels(paths: string[]): Promise<Labels> {
  const labels = new Labels();
  for (const path of paths) {
    let number = 0;
    try {
      for await (const line of createInterface({
        input: createReadStream(path),
        crlfDelay: Number.POSITIVE_INFINITY,
      })) {
        number += 1;
        if (line.trim()) labels.read(line.trim());
      }
    } catch (error) {
      const place =
        number > 0 ? `${path}, line ${number}, is not from a label export` : `cannot read ${path}`;
      throw new Error(plain(`${place}: ${(error as Error).message}`));
    }
  }
  return labels;
}

type Reason = Evaluation['kinds'][number]['reasons'][number];

const interval = (share: Share | undefined) =>
  share ? `${percent(share.estimate)} (${percent(share.low)} to ${percent(share.high)})` : '-';

const headings = ['RIGHT', 'WRONG', 'MISSED', 'TIED', 'PRECISION', 'RECALL', 'AGREEMENT'];

function cellsOf({
  truePositives,
  falsePositives,
  misses,
  ties,
  precision,
  recall,
  agreement,
}: Omit<Score, 'misses' | 'recall'> & Partial<Score>): string[] {
  const agreed =
    agreement &&
    `${percent(agreement.observed)} of ${agreement.episodes}, alpha ${agreement.alpha?.toFixed(2) ?? '-'}`;
  return [
    ...[truePositives, falsePositives, misses ?? '-', ties].map(String),
    interval(precision),
    interval(recall),
    agreed ?? '-',
  ];
}

const nameOf = ({ reason, guess }: Reason) => `- ${reason}${guess ? ' (shadow)' : ''}`;

const verdictCells = ({ readiness }: Pick<Reason, 'readiness'>) => [
  readiness.verdict,
  readiness.reasons.join('; '),
];

function blindSections({ labels, overall, kinds, projects }: Evaluation): string[][] {
  if (labels.blind === 0)
    return [
      [
        'Blind labels',
        'None. Label episodes in the console, export the labels, and name the file here.',
      ],
    ];
  const rows = (whole: Score, parts: (Score & { kind: string; reasons?: Reason[] })[]) => [
    ['any', ...cellsOf(whole)],
    ...parts.flatMap((part) => {
      const reasons = (part.reasons ?? []).filter((it) => it.precision);
      if (isEmpty(part) && reasons.length === 0) return [];
      return [[part.kind, ...cellsOf(part)], ...reasons.map((it) => [nameOf(it), ...cellsOf(it)])];
    }),
  ];
  const byProject = projects.flatMap((it) =>
    rows(it.overall, it.kinds).map((row) => [it.project ?? '(none)', ...row]),
  );
  return [
    [
      'Blind labels',
      `${counted(labels.blind, 'label')} by ${plain(labels.labellers.join(', '))}, of which ${labels.unsure} say "cannot tell". ${counted(labels.episodes, 'episode')} scored.`,
      'Counts are of labelled episodes. Shares are weighted back to the traffic, with 95% intervals.',
      'Reasons stand under their kind. One marked (shadow) is no part of the row above it.',
      table([['KIND', ...headings], ...rows(overall, kinds)]),
    ],
    ['By project', table([['PROJECT', 'KIND', ...headings], ...byProject])],
  ];
}

function textOf(evaluation: Evaluation): string {
  const { labels, kinds, retries } = evaluation;
  const dismissed = kinds
    .filter((it) => it.dismissed > 0)
    .map((it) => [it.kind, `${it.dismissed}`, `${it.dismissedStillRaised}`]);
  const sections = [
    ...blindSections(evaluation),
    ...(dismissed.length > 0
      ? [
          [
            'Dismissals (not blind, so in none of the shares)',
            table([['KIND', 'DISMISSED', 'STILL RAISED'], ...dismissed]),
          ],
        ]
      : []),
    ...(labels.withoutEvents > 0
      ? [
          [
            'Left out',
            `${counted(labels.withoutEvents, 'label')} without events: the session was deleted, has expired or is too long.`,
          ],
        ]
      : []),
    [
      'Legitimate retries',
      `${retries.alarms.length} of ${retries.cases} raise a signal: ${interval(retries.share)}.`,
      ...retries.alarms.map(
        ({ name, about, kinds: raised }) => `  ${name} (${raised.join(', ')}): ${about}`,
      ),
    ],
    [
      `From shadow to notify, under rules ${evaluation.rules}`,
      table([
        ['KIND', 'VERDICT', 'WHY'],
        ...kinds.flatMap((it) => [
          [it.kind, ...verdictCells(it)],
          ...it.reasons.map((reason) => [nameOf(reason), ...verdictCells(reason)]),
        ]),
      ]),
    ],
  ];
  return sections
    .map(([title = '', ...lines]) => [styled('bold', title), ...lines].join('\n'))
    .join('\n\n');
}

function shareIn(text: string): number {
  const share = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (!(share > 0 && share < 1))
    throw new InvalidArgumentError('Give a share between 0 and 1, as in 0.9 or 90%.');
  return share;
}

export const evalCommand = () =>
  new Command('eval')
    .description(
      'score a rules file on labels from the console, and on a corpus of legitimate retries',
    )
    .argument('[labels...]', 'label exports, as JSON Lines')
    .option('--rules <file>', 'the rules file to score (default: the built-in rules)')
    .option(
      '--precision <share>',
      'the precision that a rule has to show before it notifies',
      shareIn,
      bar.precision,
    )
    .option('--tenant <name>', 'the tenant whose rules apply to the retries', 'default')
    .option('--json', 'print one JSON object')
    .action(
      async (
        paths: string[],
        flags: { rules?: string; precision: number; tenant: string; json?: boolean },
      ) => {
        const options = { tenant: flags.tenant, target: flags.precision };
        const evaluation = evaluate(await readLabels(paths), await readRules(flags.rules), options);
        console.log(flags.json ? JSON.stringify(evaluation) : textOf(evaluation));
      },
    );
