import type { EventOf } from '../../events/events.ts';
import { traitsIn } from '../../reading/calls/classes.ts';
import { attemptsIn } from '../../reading/outputs/attempts.ts';
import {
  editedFilesIn,
  fileNamesOf,
  onlyRunsIn,
  wasNotWanted,
} from '../../reading/outputs/edits.ts';
import { refusalIn, troubleIn } from '../../reading/outputs/trouble.ts';
import type { Result } from '../../reading/readables.ts';
import { isEdit } from '../actions/deeds.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { seenOf, show, shown } from './state.ts';

function editedInTurn(step: Step): string[] {
  const { wroteSeq = -1, turnFiles = [] } = seenOf(step);
  return wroteSeq >= turn.of(step.session).seq ? turnFiles : [];
}

/** An agent that reads the file after a failed edit may find the change already there. */
function noteRereading({ session }: Step, { call }: Result): void {
  const failed = shown.get(session, 'edit');
  if (failed?.files?.some((file) => editedFilesIn(call).includes(file)))
    shown.put(session, 'edit', { ...failed, passedBefore: true });
}

function keepFailure(step: Step, event: EventOf<'action.finished'>, result: Result): void {
  const editor = isEdit(traitsIn(result.call));
  const line = troubleIn(result);
  const files = editor ? editedFilesIn(result.call) : fileNamesOf(line ?? '');
  if (!editor && files.length === 0) return;
  show(step, event, 'edit', {
    files,
    line,
    passedBefore: files.some((file) => editedInTurn(step).includes(file)) || undefined,
    vague: !editor || wasNotWanted(result) || undefined,
  });
}

/** With no `named` files, any may have been written. */
function keepWrite(step: Step, named: string[]): void {
  const seen = seenOf(step);
  if (named.length > 0)
    seen.turnFiles = [...new Set([...editedInTurn(step), ...named])].slice(-limits.editedFiles);
  seen.wroteSeq = step.seq;
  if (seen.files?.[0] === '*') return;
  const files = new Set([...(seen.files ?? []), ...named]);
  seen.files = named.length === 0 || files.size > limits.editedFiles ? ['*'] : [...files];
}

/** To run the program that was to be changed does not change it. A script written since may. */
function forgetFailure(step: Step, { call }: Result, named: string[]): void {
  const failure = shown.get(step.session, 'edit');
  if (!failure) return;
  const { files = [], seq } = failure;
  const mayBeMended =
    named.length > 0
      ? files.some((file) => named.includes(file))
      : !onlyRunsIn(call) || (seenOf(step).editSeq ?? -1) > seq;
  if (files.length === 0 || mayBeMended) shown.delete(step.session, 'edit');
}

/** Keeps which files were written, and the latest write that failed and was not made good. */
export const editsRule: Rule = {
  on: {
    'action.finished'(step, event) {
      const { result } = step;
      if (!result) return;
      const traits = traitsIn(result.call);
      if (traits.effect === 'read') return noteRereading(step, result);
      const { runs, writes } = attemptsIn(result.call);
      const editor = isEdit(traits);
      if (!editor && !writes && !runs) return;
      const named = editor ? editedFilesIn(result.call) : [];
      const failed = !runs && (result.outcome === 'failed' || refusalIn(result) !== undefined);
      if (failed) keepFailure(step, event, result);
      else forgetFailure(step, result, named);
      // A shell line that fails may have written before that.
      if (failed && editor) return;
      keepWrite(step, named);
      if (editor) seenOf(step).reported = undefined;
      if (editor || !runs) seenOf(step).editSeq = step.seq;
    },
  },
};
