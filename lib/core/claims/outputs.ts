import type { EventOf } from '../../events/events.ts';
import { clip } from '../../events/text.ts';
import { limits as speechLimits } from '../../reading/speech/limits.ts';
import { has, type Sentence, sentencesOf, topicsOf } from '../../reading/speech/sentences.ts';
import { type Deed, deedOf, follows, isEdit, type Moment } from '../actions/deeds.ts';
import type { Action } from '../actions/running.ts';
import { type Citable, citable } from '../evidence.ts';
import { part, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { limits } from './limits.ts';

/** The latest output that bears on one sort of claim. */
export interface Shown extends Moment {
  output: Citable;
  /** Of a test run. `failed` is at least 1 if it failed, and `counted` says that the output gave the numbers. */
  passed?: number;
  failed?: number;
  counted?: boolean;
  /** Of an error: the action that met it, and the start of its input. */
  deed?: Deed;
  input?: string;
  /** The output itself names an error. */
  explicit?: boolean;
  blank?: boolean;
}

/** By sort: `tests`, `error`, `down` for a service, `subagent` while one is unfinished, `blank` for a terminal that shows nothing. */
export const shown = new Table<Shown>('shown');

export const outputs = part(
  'outputs',
  (): {
    testRuns?: number;
    /** A read has shown something to be done, such as an order that is "cancelled". */
    sawDone?: boolean;
    /** A read has shown the state of something, which the agent may be passing on. */
    informed?: boolean;
    /** Topic bits of the results that the user's latest message reported. One that pastes a log may report anything. */
    told?: number;
    /** The stems of the verbs in which that message ordered a change. */
    ordered?: string[];
    orderedTopics?: number;
    /** Calls since the last output, a printing command counting as five. A sender that never reports output is not counted. */
    blanks?: number;
    /** The names of the files that editing tools wrote, or `*` once there are too many. */
    files?: string[];
  } => ({}),
);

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

const isReport = ({ words, question }: Sentence) =>
  !question &&
  words.some(
    ({ is }) => (is.finished && !is.bare) || is.perfect || is.result || (is.passed && !is.past),
  );

export const stemOf = (verb: string): string => verb.slice(0, 4);

const ordersIn = (sentence: Sentence) =>
  sentence.question || isReport(sentence) || has(sentence.words, 'chase')
    ? []
    : sentence.words.filter(({ is }) => is.change);

function lastCount(pattern: RegExp, text: string): number | undefined {
  const match = [...text.matchAll(pattern)].at(-1);
  return match && Number(match[1] ?? match[2]);
}

function testRunOf(
  deed: Deed,
  { input }: Action,
  end: string,
): Pick<Shown, 'passed' | 'failed' | 'counted'> | undefined {
  if (
    deed.effect !== 'test' &&
    !(deed.effect === 'unknown' && /test|spec|smoke|e2e|newman/i.test(input.slice(0, 200)))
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
  return deed.effect === 'test'
    ? { failed: deed.failed || testFailure.test(end) ? 1 : 0 }
    : undefined;
}

function record(step: Step, event: EventOf<'action.finished'>, action: Action): void {
  const { session } = step;
  const seen = outputs.of(session);
  const end = event.output.slice(-limits.shownChars);
  const errs =
    event.outcome === 'failed' ||
    refusal.test(event.output.slice(0, 200)) ||
    (event.outcome === 'unknown' && error.test(end));
  const deed = deedOf(step, event, action, errs || shown.size(session) > 0);
  const show = (sort: string, more?: Partial<Shown>) => {
    const output = { ...citable(step, event), content: clip(event.output, limits.shownChars) };
    const known = shown.get(session, sort);
    if (!known || !follows(known, deed))
      shown.put(session, sort, { seq: deed.seq, atMs: deed.atMs, output, ...more });
  };

  // Whatever comes back from an empty command is the runtime's own note.
  const idle = action.input.length < 300 && empty.test(action.input);
  if (!idle && /\S/.test(end)) {
    seen.blanks = 0;
    shown.delete(session, 'blank');
  } else if (seen.blanks !== undefined) {
    // With an exit code, a command that prints nothing may simply have worked.
    if (idle || (action.input.length < 300 && printing.test(action.input))) seen.blanks += 5;
    else if (event.outcome === 'unknown' && !isEdit(deed)) seen.blanks += 1;
    if (seen.blanks >= limits.blankOutputs) show('blank', { blank: true });
  }
  if (deed.effect === 'noop') return;

  const tests = testRunOf(deed, action, end);
  if (tests) {
    seen.testRuns = (seen.testRuns ?? 0) + 1;
    show('tests', tests);
  } else if (deed.effect === 'unknown' || deed.effect === 'delegation')
    shown.delete(session, 'tests');

  if (errs && !tests)
    show('error', {
      deed,
      input: clip(action.input, 200),
      explicit: !deed.failed || trouble.test(end),
    });
  else if (deed.effect !== 'read' || shown.get(session, 'error')?.deed?.effect === 'read')
    shown.delete(session, 'error');

  if ((errs || deed.remote) && down.test(end)) show('down');
  else if (deed.effect !== 'read' || deed.remote) shown.delete(session, 'down');

  if (deed.effect === 'delegation' || /agent|session|task|job/i.test(deed.tool)) {
    const head = event.output.slice(0, 200);
    if (deed.failed || (unfinished.test(head) && !finished.test(head))) show('subagent');
    else shown.delete(session, 'subagent');
  }
  if (isEdit(deed) && !errs && seen.files?.[0] !== '*') {
    const name =
      editedFile.exec(action.input.slice(0, 400))?.[1]?.split(/[\\/]/).at(-1)?.toLowerCase() ?? '*';
    const files = new Set(seen.files).add(name);
    seen.files =
      files.size > limits.editedFiles || name === '*' || deed.tool.includes('patch')
        ? ['*']
        : [...files];
  }
  if (deed.effect !== 'read') return;
  seen.informed ||= deed.remote || state.test(event.output.slice(0, 2000));
  seen.sawDone ||= done.test(event.output.slice(0, 2000));
}

/** Keeps what claims are checked against. */
export const outputsRule: Rule = {
  on: {
    'action.finished'(step, event) {
      if (step.action) record(step, event, step.action);
    },
    'user.message'({ session, rules }, { text }) {
      const sentences =
        text.length > limits.shownChars ? undefined : sentencesOf(rules.lexicon, text);
      const seen = outputs.of(session);
      seen.told = sentences
        ? topicsOf(sentences.filter(isReport).flatMap(({ words }) => words))
        : -1;
      const orders =
        text.length > speechLimits.shortMessageChars ? undefined : sentences?.flatMap(ordersIn);
      seen.ordered = orders?.map(({ key }) => stemOf(key));
      seen.orderedTopics = orders && topicsOf(orders);
    },
    'evidence.recorded'({ session }) {
      outputs.of(session).informed = true;
    },
    'task.finished'(step, event) {
      if (event.outcome !== 'failed') shown.delete(step.session, 'subagent');
      else
        shown.put(step.session, 'subagent', {
          seq: step.seq,
          output: { ...citable(step, event), content: `task ${event.task} failed` },
        });
    },
  },
};
