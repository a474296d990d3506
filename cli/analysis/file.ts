import { Analysis } from '../../lib/core/analysis.ts';
import { type Report, reportOf } from '../../lib/core/report.ts';
import type { Rules } from '../../lib/core/rules/rules.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { Found } from '../../lib/formats/files/find.ts';
import { deservesMention, readRun, UnreadableRun } from '../../lib/formats/files/read.ts';

/** What came of one file. It is plain data, so that another thread can hand it over. */
export interface Analysed {
  file: string;
  outcome: 'read' | 'passed over' | 'failed';
  problems: string[];
  /** `inputs` has the calls that rested on a hypothesis, by action. */
  sessions: { report: Report; inputs: Map<string, string> }[];
}

function inputsOf({ hypotheses }: Report, timeline: Entry[]): Map<string, string> {
  const leaning = new Set(hypotheses.flatMap(({ actions }) => actions));
  const inputs = new Map<string, string>();
  for (const { event } of leaning.size > 0 ? timeline : []) {
    if (event.type === 'action.started' && leaning.has(event.action))
      inputs.set(event.action, `${event.tool}: ${event.input}`);
  }
  return inputs;
}

/** Sessions that were read before a file failed are still reported. */
export async function analyseFile(
  found: Found,
  rules: Rules,
  tenant: string,
  onEvents: (count: number) => void,
): Promise<Analysed> {
  const file = found.path;
  const analysis = new Analysis(rules, tenant);
  const problems: string[] = [];
  let outcome: Analysed['outcome'] = 'read';
  try {
    for await (const events of readRun(file, { onProblem: (problem) => problems.push(problem) })) {
      for (const event of events) analysis.add(event);
      onEvents(events.length);
    }
  } catch (error) {
    const { message } = error as Error;
    outcome = deservesMention(found, error) ? 'failed' : 'passed over';
    if (outcome === 'failed')
      problems.push(error instanceof UnreadableRun ? message : `${file}: ${message}`);
  }
  const sessions = [...analysis.sessions.values()].map(({ session, timeline }) => {
    const report = reportOf(session);
    return { report, inputs: inputsOf(report, timeline) };
  });
  return { file, outcome, problems, sessions };
}
