import { Command, InvalidArgumentError } from 'commander';
import { Analysis } from '../../lib/core/analysis.ts';
import { reportOf } from '../../lib/core/report.ts';
import { kindNames } from '../../lib/core/signals.ts';
import { findRuns, readRun, UnreadableRun } from '../../lib/formats/files/read.ts';
import { findingsOf } from '../print/findings.ts';
import { progressOver } from '../print/progress.ts';
import { counted, plain, styled } from '../print/terminal.ts';
import { readRules } from '../rules-file.ts';

/** Adds the kinds that a word names: a kind, a family such as `debt`, or `any`. */
function kindsNamed(words: string, earlier: string[] = []): string[] {
  const named = words.split(',').flatMap((given) => {
    const word = given.trim().toLowerCase();
    const found = kindNames.filter(
      (kind) => word === 'any' || kind === word || kind.startsWith(`${word}.`),
    );
    if (found.length === 0)
      throw new InvalidArgumentError(
        `Kinds are ${kindNames.join(', ')}, a family such as debt, or any.`,
      );
    return found;
  });
  return [...earlier, ...named];
}

const increment = (counts: Map<string, number>, name: string) =>
  counts.set(name, (counts.get(name) ?? 0) + 1);

function summaryOf(
  files: number,
  sessions: number,
  found: Map<string, number>,
  gaps: Map<string, number>,
): string {
  const kinds = [...found].sort().map(([kind, count]) => `${count} ${kind}`);
  const lines = [
    styled(
      'bold',
      `${counted(sessions, 'session')} in ${counted(files, 'file')}: ${kinds.join(', ') || 'no findings'}.`,
    ),
  ];
  if (gaps.size > 0) lines.push('What the input could not show:');
  for (const [gap, count] of [...gaps].sort((a, b) => b[1] - a[1]).slice(0, 10))
    lines.push(`  ${plain(gap)} (${counted(count, 'session')})`);
  return lines.join('\n');
}

async function analyze(
  paths: string[],
  flags: { json?: boolean; rules?: string; tenant: string; failOn?: string[] },
): Promise<void> {
  const rules = await readRules(flags.rules);
  const files = await findRuns(paths);
  // A reader that leaves early, such as `head`, must not end a check with the exit code that means passed.
  if (flags.failOn) process.stdout.removeAllListeners('error').on('error', () => {});
  const progress = progressOver(files.length);
  const [found, gaps] = [new Map<string, number>(), new Map<string, number>()];
  let [read, sessions, problems, failed] = [0, 0, 0, false];
  const complain = (problem: string) => {
    problems += 1;
    progress.clear();
    console.error(`debtwatch: ${plain(problem)}`);
  };
  if (files.length === 0) complain(`found no runs in ${paths.join(', ')}`);

  for (const [n, file] of files.entries()) {
    const analysis = new Analysis(rules, flags.tenant);
    try {
      for await (const events of readRun(file, { onProblem: complain })) {
        for (const event of events) analysis.add(event);
        progress.advance(n, events.length);
      }
      read += 1;
    } catch (error) {
      complain(
        error instanceof UnreadableRun ? error.message : `${file}: ${(error as Error).message}`,
      );
    }
    for (const { session, timeline } of analysis.sessions.values()) {
      const report = reportOf(session);
      sessions += 1;
      for (const { kind } of report.signals) increment(found, kind);
      for (const gap of report.gaps) increment(gaps, gap);
      failed ||= report.signals.some(
        ({ kind, mode }) => mode === 'notify' && flags.failOn?.includes(kind),
      );
      const notable =
        report.signals.length + report.refused.length > 0 ||
        report.memories.some(({ verdict }) => verdict !== 'admitted');
      if (!flags.json && !notable) continue;
      progress.clear();
      const text = flags.json
        ? JSON.stringify({ file, ...report })
        : findingsOf(file, report, timeline);
      await new Promise((written) => process.stdout.write(`${text}\n`, written));
    }
  }
  progress.clear();
  if (!flags.json && sessions > 0) console.log(summaryOf(read, sessions, found, gaps));
  // A check that could not look has not passed.
  process.exitCode = failed ? 1 : problems > 0 && (sessions === 0 || flags.failOn) ? 2 : 0;
}

export const analyzeCommand = () =>
  new Command('analyze')
    .description('find debt in transcripts and event files, with no services')
    .argument('<path...>', 'files or folders')
    .option('--json', 'one report a line, as JSON')
    .option('--rules <file>', 'a rules file to try')
    .option('--tenant <name>', 'the tenant whose rules apply', 'default')
    .option(
      '--fail-on <kind>',
      'exit 1 if this kind or family is found; may be repeated',
      kindsNamed,
    )
    .action(analyze);
