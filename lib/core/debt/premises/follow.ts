import { type EventOf, isExternal } from '../../../events/events.ts';
import { waits } from '../../../reading/calls/code.ts';
import { wasBlockedIn } from '../../../reading/outputs/errors/blocked.ts';
import type { Refutation } from '../../../reading/outputs/errors/refutations.ts';
import { kinds } from '../../../reading/premises/kinds.ts';
import { mayBeProbe, viewOf } from '../../../reading/premises/probes.ts';
import {
  actedIn,
  failedAsNotFound,
  failedWithoutWords,
  hidesMissingProgram,
  showsWorking,
} from '../../../reading/premises/results.ts';
import {
  dependsOnDirectory,
  isAbsolute,
  mayRemoveNeed,
  movesShell,
  runnerOf,
  scopeOf,
  statementOf,
} from '../../../reading/premises/things.ts';
import type { Result } from '../../../reading/readables.ts';
import { installed } from '../../../reading/shell/installs.ts';
import { debugs, type Use } from '../../../reading/shell/uses.ts';
import type { Action } from '../../actions/action.ts';
import { citable, cite } from '../../evidence.ts';
import type { Step } from '../../step.ts';
import { restOnce } from '../exposure.ts';
import {
  contradict,
  declare,
  type Hypothesis,
  hasRoom,
  hypotheses,
  repair,
  verify,
} from '../hypotheses.ts';
import type { DebtReason } from '../kinds.ts';
import { limits } from '../limits.ts';
import { idOf, type Premise, premises } from './premise.ts';

/** An action with its result, as each premise is followed through it. */
export interface Finished {
  step: Step;
  event: EventOf<'action.finished'>;
  action: Action;
  result: Result;
  uses: readonly Use[];
}

/** Whether the thing is of a kind that can appear by itself, and the call came after a start or a pause. */
function isPolling(
  { step: { session }, action, uses }: Finished,
  premise: Premise,
  by: Use[],
): boolean {
  if (!kinds[premise.kind].starts) return false;
  const started = premises.of(session).started[premise.kind];
  return (
    (started !== undefined && action.seq - started <= limits.pollingEvents) ||
    // A file does not appear unless something is at work on it, whereas a service or a record may.
    (premise.kind !== 'path' &&
      premise.timeMs > 0 &&
      session.head.clockMs - premise.timeMs >= limits.pollingPauseMs) ||
    by.some((use) => waits(use) || (use.looped && uses.some(waits)))
  );
}

/** Whether the call only tested the premise: it asked, allowed for failure, polled, or had reason to expect a change. */
function isTest(call: Finished, premise: Premise, by: Use[], indirect: boolean): boolean {
  const { asks, excuses, repairs } = kinds[premise.kind];
  if (
    premise.excused ||
    call.action.tests?.hypothesis === idOf(premise) ||
    isPolling(call, premise, by)
  )
    return true;
  const before = call.uses.slice(0, call.uses.indexOf(by[0] as Use));
  // What code needs can change with any edit.
  const rewritten =
    premise.edited ||
    before.some((use) => mayRemoveNeed(premise, use)) ||
    by.some((use) => use.heredoc !== undefined);
  if (indirect && !isAbsolute(premise) && (rewritten || by.some(debugs))) return true;
  // The line was written in the belief that its repair would run.
  const isFailedRepair = (use: Use) =>
    repairs?.(use, premise.name) && !actedIn(call.result).includes(use);
  return (
    before.some((use) => excuses?.(use, premise.name) || isFailedRepair(use)) ||
    by.every((use) => use.guarded || asks?.(use, premise.name))
  );
}

/** Why a use that did not work is taken to have failed for want of the thing, if it is. */
function reasonOf(
  { result }: Finished,
  premise: Premise,
  by: Use[],
  refuted: boolean,
): DebtReason | undefined {
  const { kind, installed, runner, view = '', userSpoke } = premise;
  if (!refuted && !(kind === 'command' && failedAsNotFound(result, by))) {
    if (result.outcome === 'failed')
      return failedWithoutWords(result, by) ? 'silent-failure' : undefined;
    if (installed || runner || !hidesMissingProgram(result, premise, by)) return undefined;
    return userSpoke ? 'user-stepped-in' : 'missing-thing';
  }
  if ((kind === 'endpoint' || kind === 'package') && wasBlockedIn(result)) return 'never-ran';
  // The same run through another filter is made to see more of the error.
  const looksAgain = by.every((use) => runnerOf(use) === runner && viewOf(result, use) !== view);
  if (looksAgain || mayBeProbe(result, premise, by)) return 'possible-probe';
  return userSpoke && kinds[kind].changesOutside ? 'user-stepped-in' : 'missing-thing';
}

/** Contradicts a premise, which is new unless `known`, and moves it to the end of the open ones. */
export function refute(
  { step, event, result, uses }: Finished,
  refutation: Refutation,
  known?: Premise,
): void {
  const { session } = step;
  const { kind, name } = known ?? refutation;
  const { excuses, repairs } = kinds[kind];
  const id = idOf({ kind, name });
  const held = hypotheses.get(session, id);
  if (!held && !hasRoom(session)) return;
  const hypothesis = held?.statement
    ? held
    : declare(step, id, statementOf({ kind, name }), { origin: 'inferred' });
  const scopes = new Set([
    ...(known?.scopes ?? []),
    ...refutation.by.flatMap((use) => scopeOf({ kind, name }, use)),
  ]);
  const premise: Premise = {
    kind,
    name,
    seq: known && hypothesis.standing === 'contradicted' && !known.excused ? known.seq : step.seq,
    timeMs: session.head.clockMs,
    scopes: [...scopes].slice(-limits.premiseScopes),
  };
  if (refutation.indirect) {
    premise.runner = runnerOf(refutation.by[0] as Use);
    premise.view = viewOf(result, refutation.by[0] as Use) || undefined;
  }
  contradict(step, hypothesis, cite(step, citable(step, event), refutation.line));

  // What follows the failed command ran too, unless the line stopped there.
  const failed = refutation.by.at(-1) as Use;
  const after =
    event.outcome === 'failed' && !failed.guarded ? [] : uses.slice(uses.indexOf(failed) + 1);
  if (after.some((use) => excuses?.(use, name))) premise.excused = true;
  if (after.some((use) => repairs?.(use, name))) repair(step, hypothesis);
  const state = premises.of(session);
  state.open = [...state.open.filter((other) => idOf(other) !== id), premise].slice(
    -limits.openPremises,
  );
}

function isRepaired(
  { result, uses }: Finished,
  premise: Premise,
  refutation: Refutation | undefined,
): boolean {
  const { kind, name, runner } = premise;
  if (
    movesShell(result.call) &&
    (runner !== undefined || dependsOnDirectory(premise, uses[0] as Use))
  )
    return true;
  // A command that failed for want of the thing did not make it, unless it is code that installs before it loads.
  const end = refutation
    ? uses.indexOf(refutation.by.at(-1) as Use) + Number(kind === 'module')
    : uses.length;
  const acted = actedIn(result);
  return uses.slice(0, end).some((use) => acted.includes(use) && kinds[kind].repairs?.(use, name));
}

/** Follows an open premise through one call. `refutation` is what the call's output says against it. */
export function follow(call: Finished, premise: Premise, refutation: Refutation | undefined): void {
  const { step, event, action, result, uses } = call;
  const { needs, excuses, confined } = kinds[premise.kind];
  const hypothesis = hypotheses.get(step.session, idOf(premise)) as Hypothesis;
  const isHere = (use: Use) => scopeOf(premise, use).every((it) => premise.scopes.includes(it));
  const isRerun = (use: Use) =>
    premise.runner !== undefined && !premise.edited && runnerOf(use) === premise.runner;
  const named = refutation?.by ?? uses.filter((use) => needs(use, premise.name) || isRerun(use));
  const by = confined ? named.filter(isHere) : named;
  const moved = by.length > 0 && !by.some(isHere);
  if (hypothesis.standing === 'contradicted' && (moved || isRepaired(call, premise, refutation)))
    repair(step, hypothesis);

  const used = by.length > 0 && action.seq > premise.seq && hypothesis.standing !== 'verified';
  const works =
    used &&
    !refutation &&
    by.some((use) => showsWorking(result, premise, use, hypothesis.standing === 'candidate'));
  const mayHaveFailed = refutation !== undefined || hypothesis.standing === 'contradicted';
  if (used && mayHaveFailed && !works && !moved) {
    const reason = reasonOf(call, premise, by, refutation !== undefined);
    if (reason && !isTest(call, premise, by, refutation?.indirect ?? false))
      restOnce(step, hypothesis, action, reason);
  }

  if (refutation) refute(call, refutation, premise);
  else if (works && isExternal(event)) verify(step, hypothesis, cite(step, citable(step, event)));
  else {
    const acted = actedIn(result);
    if (!premise.excused && acted.some((use) => !by.includes(use) && excuses?.(use, premise.name)))
      premise.excused = true;
    if (!premise.edited && acted.some((use) => mayRemoveNeed(premise, use))) premise.edited = true;
    if (!premise.installed && acted.some(installed)) premise.installed = true;
  }
}
