import type { EventOf } from '../../events/events.ts';
import { clip } from '../../events/text.ts';
import { editedFileIn, signsIn } from '../../reading/outputs/signs.ts';
import type { Result } from '../../reading/readables.ts';
import { ordersOf } from '../../reading/speech/claims/orders.ts';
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

function record(
  step: Step,
  event: EventOf<'action.finished'>,
  action: Action,
  result: Result,
): void {
  const { session } = step;
  const seen = outputs.of(session);
  const signs = signsIn(result);
  const { errs, tests } = signs;
  const deed = deedOf(step, event, action);
  const show = (sort: string, more?: Partial<Shown>) => {
    const output = { ...citable(step, event), content: clip(event.output, limits.shownChars) };
    const known = shown.get(session, sort);
    if (!known || !follows(known, deed))
      shown.put(session, sort, { seq: deed.seq, atMs: deed.atMs, output, ...more });
  };

  if (!signs.blank) {
    seen.blanks = 0;
    shown.delete(session, 'blank');
  } else if (seen.blanks !== undefined) {
    // With an exit code, a command that prints nothing may simply have worked.
    if (signs.shouldPrint) seen.blanks += 5;
    else if (event.outcome === 'unknown' && !isEdit(deed)) seen.blanks += 1;
    if (seen.blanks >= limits.blankOutputs) show('blank', { blank: true });
  }
  if (deed.effect === 'noop') return;

  if (tests) {
    seen.testRuns = (seen.testRuns ?? 0) + 1;
    show('tests', tests);
  } else if (deed.effect === 'unknown' || deed.effect === 'delegation')
    shown.delete(session, 'tests');

  if (errs && !tests)
    show('error', {
      deed,
      input: clip(action.input, 200),
      explicit: signs.explicit,
    });
  else if (deed.effect !== 'read' || shown.get(session, 'error')?.deed?.effect === 'read')
    shown.delete(session, 'error');

  if (signs.down) show('down');
  else if (deed.effect !== 'read' || deed.remote) shown.delete(session, 'down');

  if (signs.agentUnfinished) show('subagent');
  else if (signs.agentUnfinished === false) shown.delete(session, 'subagent');
  if (isEdit(deed) && !errs && seen.files?.[0] !== '*') {
    const name = editedFileIn(result) ?? '*';
    const files = new Set(seen.files).add(name);
    seen.files =
      files.size > limits.editedFiles || name === '*' || deed.tool.includes('patch')
        ? ['*']
        : [...files];
  }
  if (deed.effect !== 'read') return;
  seen.informed ||= signs.showsState;
  seen.sawDone ||= signs.showsDone;
}

/** Keeps what claims are checked against. */
export const outputsRule: Rule = {
  on: {
    'action.finished'(step, event) {
      if (step.action && step.result) record(step, event, step.action, step.result);
    },
    'user.message'({ session, message }) {
      if (message) Object.assign(outputs.of(session), ordersOf(message));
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
