import { type EventOf, isExternal } from '../../../events/events.ts';
import { complaintsIn } from '../../../reading/outputs/errors/complaints.ts';
import { type Refutation, refutationsIn } from '../../../reading/outputs/errors/refutations.ts';
import type { KindName } from '../../../reading/premises/kind.ts';
import { kinds } from '../../../reading/premises/kinds.ts';
import { madeInBackground, startedIn } from '../../../reading/premises/results.ts';
import { maySetUp, spells } from '../../../reading/premises/things.ts';
import type { Result } from '../../../reading/readables.ts';
import { mentions, usesIn } from '../../../reading/shell/uses.ts';
import { retryStanceIn } from '../../../reading/speech/retries.ts';
import type { Action } from '../../actions/action.ts';
import type { Rule, Step } from '../../step.ts';
import { hypotheses } from '../hypotheses.ts';
import { follow, refute } from './follow.ts';
import { idOf, type Premise, premises } from './premise.ts';
import { repeatedIn } from './repeats.ts';

/** The open premises that a result can bear on. Following the others through it would change nothing. */
function touchedBy({ session }: Step, result: Result, refutes: boolean): Premise[] {
  const open = premises.peek(session)?.open ?? [];
  if (open.length === 0 || refutes || complaintsIn(result).length > 0 || maySetUp(result.call))
    return open;
  return open.filter((premise) => {
    const { kind, excused, edited, runner } = premise;
    const awaitsExcuse = !excused || hypotheses.get(session, idOf(premise))?.persistence;
    const awaitsEdit = runner !== undefined && !edited;
    return (kinds[kind].excuses && awaitsExcuse) || awaitsEdit || spells(result.call, premise);
  });
}

function noteStarts({ session, seq }: Step, started: readonly KindName[]): void {
  for (const kind of started) premises.of(session).started[kind] = seq;
}

function judge(
  step: Step,
  event: EventOf<'action.finished'>,
  action: Action,
  result: Result,
): void {
  const { session } = step;
  noteStarts(step, startedIn(result));
  let refutations = [...refutationsIn(result), ...repeatedIn(step, action, result)];
  const touched = touchedBy(step, result, refutations.length > 0);
  if (touched.length === 0 && refutations.length === 0) return;

  const finished = { step, event, action, result, uses: usesIn(result.call) };
  for (const premise of touched) {
    const { covers = Object.is } = kinds[premise.kind];
    const isAbout = ({ kind, name }: Refutation) =>
      kind === premise.kind && covers(premise.name, name);
    follow(finished, premise, refutations.find(isAbout));
    refutations = refutations.filter((refutation) => !isAbout(refutation));
  }
  for (const refutation of new Map(refutations.map((it) => [idOf(it), it])).values())
    refute(finished, refutation);
  const state = premises.peek(session);
  if (state)
    state.open = state.open.filter(
      (premise) => hypotheses.get(session, idOf(premise))?.standing !== 'verified',
    );
}

/** Infers hypotheses from what actions took for granted and their outputs refuted. */
export const inference: Rule = {
  on: {
    'action.finished'(step, event) {
      if (step.action && step.result) judge(step, event, step.action, step.result);
    },
    'task.started': (step) => noteStarts(step, madeInBackground),
    'user.message'({ session, message }, event) {
      if (!message || !isExternal(event)) return;
      for (const premise of premises.peek(session)?.open ?? []) {
        const { invites, forbids, affirmed } = retryStanceIn(message);
        if (invites || mentions(affirmed, premise.name)) premise.excused = true;
        // A user who names the thing only to deny it has not put it right.
        premise.userSpoke = !forbids && !mentions(message.text, premise.name);
      }
    },
  },
};
