import { traitsIn } from '../calls/classes.ts';
import { fact } from '../fact.ts';
import type { Call, Result } from '../readables.ts';
import { builtInLexicon } from '../speech/lexicon.ts';
import { sentencesOf, topicsOf } from '../speech/sentences.ts';
import { attemptsIn, kindsOf } from './attempts.ts';
import { limits } from './limits.ts';

/** A command line that holds no command, as a model sends when its calls are garbled. */
const empty = /^(?:\{"\w+":")?: ?(?:"|$)/;
/** Commands that print something whenever the terminal works. */
const printing = /^(?:\{"\w+":")?(?:echo|ls -l\w*|wc|pwd|whoami|cat|head|sha\d+sum) ?[^><]{0,300}$/;

/** Whatever comes back from an empty command is the runtime's own note. */
export const isBlank = ({ call, output }: Result): boolean =>
  empty.test(call.input) || !/\S/.test(output);

export const shouldPrint = ({ call: { input } }: Result): boolean =>
  empty.test(input) || printing.test(input);

const down =
  /connection refused|failed to connect|couldn't connect|CrashLoopBackOff|Active: (?:failed|inactive)|Exited \([1-9]|\b50[23] (?:Bad|Service)/i;

export const showsServiceDown = ({ output }: Result): boolean =>
  down.test(output.slice(-limits.endChars));

const unfinished =
  /\b(?:accepted|running|pending|queued|in[_ ]progress|started|launched|failed|timed? ?out)\b/i;
const finished = /\b(?:completed?|finished|done|succeeded)\b/i;

/** The state of the subagent or job that a result is about, if it is about one. */
export function subagentStateOf({
  call,
  outcome,
  output,
}: Result): 'finished' | 'unfinished' | undefined {
  const { effect } = traitsIn(call);
  if (effect !== 'delegation' && !/agent|session|task|job/i.test(call.tool)) return undefined;
  const head = output.slice(0, 200);
  return outcome === 'failed' || (unfinished.test(head) && !finished.test(head))
    ? 'unfinished'
    : 'finished';
}

const state = /status|state|[a-z]{2}ed\b|\bsent\b|\bpaid\b|[已状狀]/i;
const done =
  /(?:cancell?|refund|deploy|merg|clos|complet|issu|delet|book|schedul|resolv|publish)ed|\b(?:sent|paid|done)\b|已/i;

/** Whether a read shows how something stands, which the agent may then pass on. */
export const showsState = ({ call, output }: Result): boolean =>
  traitsIn(call).remote || state.test(output.slice(0, limits.headChars));

/** Whether a read shows something as done, such as an order that is "cancelled". */
export const showsDone = ({ output }: Result): boolean =>
  done.test(output.slice(0, limits.headChars));

const log = /\.(?:log|out|output)\b|\/tmp\/|junit|test-results/i;
const pipeline =
  /\b(?:checks|runs?|ci|pipelines?|jobs?|workflows?|builds?|tests?)\b|status_?check|_status|diagnostics/i;
const hook = /husky|lefthook|lint-staged|pre-(?:commit|push)|\.{5}Passed/;

/** A package manager prints each script that it runs, and "test" may well run the linter too. */
function echoesOtherCheck(call: Call, output: string): boolean {
  const { kinds } = attemptsIn(call);
  if (kinds.length === 0) return false;
  return (output.match(/(?<=^[$>] ).{1,200}/gm) ?? [])
    .flatMap((script) => script.split(' && '))
    .some((command) => kindsOf(command).some((kind) => !kinds.includes(kind)));
}

/** Whether a result may tell of checks that ran elsewhere: in a log, on a CI service or in a hook. */
export const relaysChecksIn = fact(({ call, output }: Result): boolean => {
  const { effect, remote } = traitsIn(call);
  const asked = call.input.slice(0, 400);
  if (effect !== 'read') {
    const head = output.slice(0, limits.headChars);
    return (/\bgit\b/.test(asked) && hook.test(head)) || echoesOtherCheck(call, head);
  }
  return remote ? pipeline.test(`${call.tool.replaceAll('_', ' ')} ${asked}`) : log.test(asked);
});

/** Whether an output says that this file is not there. */
export const missesFile = (output: string, file: string): boolean =>
  output
    .split('\n')
    .some((line) => line.includes(file) && /no such file|not found|not exist/i.test(line));

/** The topics that the words of a call name. */
export const topicsOfCall = (call: string): number =>
  topicsOf(
    sentencesOf(builtInLexicon, call.replace(/[^a-z]+/g, ' ')).flatMap(({ words }) => words),
  );

/** Every number in the end of an output, where a run also counts its files and suites. */
export const numbersOf = ({ output }: Result): number[] =>
  [...new Set(output.slice(-limits.referenceChars).match(/(?<![\w.:])\d{1,6}(?![\w.:%])/g))]
    .slice(-limits.references)
    .map(Number);
