import { Command, InvalidArgumentError } from 'commander';
import type { Report } from '../../lib/core/report.ts';
import { kindNames } from '../../lib/core/signals.ts';
import { findFiles } from '../../lib/formats/files/find.ts';
import { analyseAll, threadsFor } from '../analysis/threads.ts';
import { diagnosesOf, findingsOf, isNotable } from '../print/findings.ts';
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

function countOf(given: string): number {
  if (!/^[1-9]\d?$/.test(given)) throw new InvalidArgumentError('Give a number from 1 to 99.');
  return Number(given);
}

const increment = (counts: Map<string, number>, name: string) =>
  counts.set(name, (counts.get(name) ?? 0) + 1);

const listOf = (counts: Map<string, number>) =>
  [...counts]
    .sort()
    .map(([name, count]) => `${count} ${name}`)
    .join(', ');

/** What was read and found, over all files. */
class Totals {
  files = 0;
  sessions = 0;
  passedOver = 0;
  problems = 0;
  readonly found = new Map<string, number>();
  readonly #shadow = new Map<string, number>();
  readonly #diagnoses = new Map<string, number>();
  readonly #gaps = new Map<string, number>();

  add(report: Report): void {
    const { signals, gaps } = report;
    this.sessions += 1;
    for (const { kind, mode } of signals)
      increment(mode === 'shadow' ? this.#shadow : this.found, kind);
    for (const { status } of diagnosesOf(report)) increment(this.#diagnoses, status);
    for (const gap of gaps) increment(this.#gaps, gap);
  }

  summary(shadowListed?: boolean): string {
    const read = `${counted(this.sessions, 'session')} in ${counted(this.files, 'file')}`;
    const gaps = [...this.#gaps].sort((a, b) => b[1] - a[1]).slice(0, 10);
    return [
      styled('bold', `${read}: ${listOf(this.found) || 'no findings'}.`),
      this.#shadow.size > 0 &&
        `In shadow, and sent to nobody: ${listOf(this.#shadow)}.${shadowListed ? '' : ' --shadow lists them.'}`,
      this.#diagnoses.size > 0 &&
        `Stated diagnoses that writes rested on: ${listOf(this.#diagnoses)}.`,
      this.passedOver > 0 && `Passed over: ${counted(this.passedOver, 'JSON file')} with no run.`,
      gaps.length > 0 && 'What the input could not show:',
      ...gaps.map(([gap, count]) => `  ${plain(gap)} (${counted(count, 'session')})`),
    ]
      .filter(Boolean)
      .join('\n');
  }
}

interface Flags {
  json?: boolean;
  shadow?: boolean;
  rules?: string;
  tenant: string;
  threads?: number;
  failOn?: string[];
}

async function analyze(paths: string[], flags: Flags): Promise<void> {
  const rules = await readRules(flags.rules);
  const files = await findFiles(paths);
  // A reader that leaves early, such as `head`, must not end a check with the exit code that means passed.
  if (flags.failOn) process.stdout.removeAllListeners('error').on('error', () => {});
  const progress = progressOver(files.length);
  const totals = new Totals();
  const complain = (problem: string) => {
    totals.problems += 1;
    progress.clear();
    console.error(`debtwatch: ${plain(problem)}`);
  };

  const { tenant, threads = threadsFor(files) } = flags;
  const options = { rules, tenant, threads, onEvents: progress.advance };
  for await (const { file, outcome, problems, sessions } of analyseAll(files, options)) {
    for (const problem of problems) complain(problem);
    if (outcome === 'read') totals.files += 1;
    else if (outcome === 'passed over') totals.passedOver += 1;
    for (const { report, inputs } of sessions) {
      totals.add(report);
      if (!flags.json && !isNotable(report, flags.shadow)) continue;
      progress.clear();
      const text = flags.json
        ? JSON.stringify({ file, ...report })
        : findingsOf(file, report, inputs, flags.shadow);
      await new Promise((written) => process.stdout.write(`${text}\n`, written));
    }
  }
  progress.clear();
  if (totals.sessions === 0 && totals.problems === 0)
    complain(`found no runs in ${paths.join(', ')}`);
  if (!flags.json && totals.sessions > 0) console.log(totals.summary(flags.shadow));
  // A check that could not look has not passed.
  const couldNotLook = totals.problems > 0 && (totals.sessions === 0 || flags.failOn);
  process.exitCode = flags.failOn?.some((kind) => totals.found.has(kind))
    ? 1
    : couldNotLook
      ? 2
      : 0;
}

export const analyzeCommand = () =>
  new Command('analyze')
    .description('find debt in transcripts and event files, with no services')
    .argument('<path...>', 'files or folders')
    .option('--json', 'one report a line, as JSON')
    .option('--shadow', 'also list the findings in shadow, which rest on a guess')
    .option('--rules <file>', 'a rules file to try')
    .option('--tenant <name>', 'the tenant whose rules apply', 'default')
    .option('--threads <count>', 'how many files to analyse at once (default: by cores)', countOf)
    .option(
      '--fail-on <kind>',
      'exit 1 if this kind or family is found, unless in shadow; may be repeated',
      kindsNamed,
    )
    .action(analyze);
