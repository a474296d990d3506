import type { EventOf } from '../../events/events.ts';
import { clip } from '../../events/text.ts';
import { attemptsIn } from '../../reading/outputs/attempts.ts';
import { receiptsIn } from '../../reading/outputs/receipts.ts';
import { referencesOf } from '../../reading/outputs/references.ts';
import {
  isBlank,
  shouldPrint,
  showsDone,
  showsServiceDown,
  showsState,
  subagentStateOf,
} from '../../reading/outputs/signs.ts';
import { refusalIn, troubleIn } from '../../reading/outputs/trouble.ts';
import type { Result } from '../../reading/readables.ts';
import { ordersOf, reportedIn } from '../../reading/speech/claims/orders.ts';
import { type Deed, deedOf, isEdit } from '../actions/deeds.ts';
import { citable } from '../evidence.ts';
import type { Rule, Step } from '../step.ts';
import { limits } from './limits.ts';
import { mayHaveDoneAnything } from './receipts.ts';
import { note, seenOf, show, shown, sight } from './state.ts';

type Finished = EventOf<'action.finished'>;

function countBlank(step: Step, event: Finished, result: Result, deed: Deed): void {
  const seen = seenOf(step);
  if (!isBlank(result)) {
    seen.blanks = 0;
    shown.delete(step.session, 'blank');
  } else if (seen.blanks !== undefined) {
    // With an exit code, a command that prints nothing may simply have worked.
    if (shouldPrint(result)) seen.blanks += limits.printingBlanks;
    else if (result.outcome === 'unknown' && !isEdit(deed)) seen.blanks += 1;
    if (seen.blanks >= limits.blankOutputs) show(step, event, 'blank', { blank: true });
  }
}

/** Keeps the latest error until an action succeeds. A read puts right only a failed read. */
function keepError(step: Step, event: Finished, result: Result, deed: Deed): boolean {
  const { runs, polls, programs } = attemptsIn(result.call);
  // What a file or a page says is not the call's own error.
  const speaksForItself = result.outcome !== 'ok' || runs || polls;
  const line = speaksForItself ? troubleIn(result) : refusalIn(result);
  const errs = deed.failed || line !== undefined;
  if (errs && !receiptsIn(result).some(({ kind }) => kind === 'tests')) {
    const masked = result.outcome === 'ok' && !refusalIn(result);
    const input = clip(result.call.input, 200);
    show(step, event, 'error', {
      deed,
      input,
      programs: programs.slice(-limits.errorPrograms),
      line,
      explicit: line !== undefined,
      masked,
    });
  } else if (deed.effect !== 'read' || shown.get(step.session, 'error')?.deed?.effect === 'read')
    shown.delete(step.session, 'error');
  return errs;
}

/** Keeps what claims without a receipt of their own are checked against, and what the user said. */
export const outputsRule: Rule = {
  on: {
    'action.finished'(step, event) {
      const { session, action, result } = step;
      if (!action || !result) return;
      const deed = deedOf(step, event, action);
      countBlank(step, event, result, deed);
      if (deed.effect === 'noop') return;
      const errs = keepError(step, event, result, deed);

      if ((errs || deed.remote) && showsServiceDown(result)) show(step, event, 'down');
      else if (deed.effect !== 'read' || deed.remote) shown.delete(session, 'down');

      const subagent = subagentStateOf(result);
      if (subagent === 'unfinished') show(step, event, 'subagent');
      else if (subagent) shown.delete(session, 'subagent');

      if (deed.effect !== 'read') return;
      const seen = seenOf(step);
      seen.informed ||= showsState(result);
      seen.sawDone ||= showsDone(result);
    },
    'user.message'(step, { text }) {
      if (!step.message) return;
      Object.assign(seenOf(step), ordersOf(step.message), {
        requestSeq: step.seq,
        pending: undefined,
      });
      sight(step.session, 'references', referencesOf(text));
      const reported = reportedIn(step.message);
      if (reported === 'any') mayHaveDoneAnything(step);
      else note(step, 'reported', reported);
    },
    'evidence.recorded'(step) {
      seenOf(step).informed = true;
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
