import { traitsIn } from '../calls/classes.ts';
import { fact } from '../fact.ts';
import type { Result } from '../readables.ts';
import { builtInLexicon } from '../speech/lexicon.ts';
import { sentencesOf, topicsOf } from '../speech/sentences.ts';

const endChars = 600;

const counts = {
  failed:
    /(?:(?<![\w.])(\d{1,6}) (?:tests? )?(?:failed|failing|failures?)\b(?![:=] ?\d)|\b(?:failed|failing(?=:)|failures|fail)[:= ] {0,6}(\d{1,6})\b)/gi,
  passed:
    /(?:(?<![\w.])(\d{1,6}) (?:tests? )?(?:passed|passing)\b(?![:=] ?\d)|\b(?:passed|passing(?=:)|pass)[:= ] {0,6}(\d{1,6})\b)/gi,
};
const total = /(?<![\w.])(\d{1,6}) (?:examples|runs|tests), |\b(?:Tests run:|Ran) (\d{1,6})\b/g;
const testFailure = /^(?:FAIL(?:ED)?\b|--- FAIL|not ok\b)/m;
const error =
  /^(?:\w{0,40}(?:Error|Exception)\b:|(?:error|fatal)\b|Traceback \(most)|: (?:No such file or directory|Permission denied|command not found)/im;
const trouble =
  /error|exception|fail|fatal|denied|refused|rejected|not found|no such|cannot|unable|timed? ?out|abort|错误|錯誤|失败|失敗/i;
const refusal =
  /^\W{0,3}error\b|"(?:status|state)": ?"(?:failed|error|rejected|declined)"|"(?:ok|success)": ?false/i;
const down =
  /connection refused|failed to connect|couldn't connect|CrashLoopBackOff|Active: (?:failed|inactive)|Exited \([1-9]|\b50[23] (?:Bad|Service)/i;
const unfinished =
  /\b(?:accepted|running|pending|queued|in[_ ]progress|started|launched|failed|timed? ?out)\b/i;
const finished = /\b(?:completed?|finished|done|succeeded)\b/i;
/** The path in an editing tool's input: a JSON field, or the first word. */
const editedFile =
  /^(?:\{[^\n]*?"(?:file_?path|path|file|file_?name)": ?"|(?:file_?path|path|file)=|(?!\{))([^\s":]+)/i;
const state = /status|state|[a-z]{2}ed\b|\bsent\b|\bpaid\b|[已状狀]/i;
const done =
  /(?:cancell?|refund|deploy|merg|clos|complet|issu|delet|book|schedul|resolv|publish)ed|\b(?:sent|paid|done)\b|已/i;
/** Commands that print something whenever the terminal works. */
const printing = /^(?:\{"\w+":")?(?:echo|ls -l\w*|wc|pwd|whoami|cat|head|sha\d+sum) ?[^><]*$/;
/** A command line that holds no command, as a model sends when its calls are garbled. */
const empty = /^(?:\{"\w+":")?: ?(?:"|$)/;

function lastCount(pattern: RegExp, text: string): number | undefined {
  const match = [...text.matchAll(pattern)].at(-1);
  return match && Number(match[1] ?? match[2]);
}

function testRunOf(
  { call, outcome }: Result,
  end: string,
): { passed?: number; failed?: number; counted?: boolean } | undefined {
  const { input } = call;
  const { effect } = traitsIn(call);
  if (
    effect !== 'test' &&
    !(effect === 'unknown' && /test|spec|smoke|e2e|newman/i.test(input.slice(0, 200)))
  )
    return undefined;
  const [ran, failed] = [lastCount(total, end), lastCount(counts.failed, end)];
  const passed = lastCount(counts.passed, end) ?? (ran && ran - (failed ?? 0));
  if (passed !== undefined || failed !== undefined)
    return {
      passed,
      failed: failed || (/\b(?:[1-9]\d{0,5} errors?|errors?[:=] ?[1-9])/i.test(end) ? 1 : 0),
      counted: true,
    };
  return effect === 'test'
    ? { failed: outcome === 'failed' || testFailure.test(end) ? 1 : 0 }
    : undefined;
}

/** What a result shows that bears on a claim. */
export const signsIn = fact((result: Result) => {
  const { call, outcome, output } = result;
  const { effect, remote } = traitsIn(call);
  const [head, end] = [output.slice(0, 200), output.slice(-endChars)];
  const errs =
    outcome === 'failed' || refusal.test(head) || (outcome === 'unknown' && error.test(end));
  const short = call.input.length < 300;
  const idle = short && empty.test(call.input);
  const read = effect === 'read' ? output.slice(0, 2000) : '';
  const aboutAgent = effect === 'delegation' || /agent|session|task|job/i.test(call.tool);
  return {
    errs,
    explicit: outcome !== 'failed' || trouble.test(end),
    blank: idle || !/\S/.test(end),
    shouldPrint: idle || (short && printing.test(call.input)),
    tests: testRunOf(result, end),
    down: Boolean(errs || remote) && down.test(end),
    agentUnfinished: aboutAgent
      ? outcome === 'failed' || (unfinished.test(head) && !finished.test(head))
      : undefined,
    showsState: remote || state.test(read),
    showsDone: done.test(read),
  };
});

export const editedFileIn = fact(({ call }: Result) =>
  editedFile.exec(call.input.slice(0, 400))?.[1]?.split(/[\\/]/).at(-1)?.toLowerCase(),
);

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
