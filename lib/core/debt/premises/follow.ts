import { type EventOf, isExternal } from '../../../events/events.ts';
import { type Refutation, showsWorking } from '../../../reading/outputs/errors/refutations.ts';
import { kinds } from '../../../reading/premises/kinds.ts';
import { installed, isSystemProgram } from '../../../reading/shell/installs.ts';
import {
  editsCode,
  isMove,
  runsCode,
  textOf,
  type Use,
  waits,
} from '../../../reading/shell/uses.ts';
import { type Action, running } from '../../actions/running.ts';
import { citable, cite } from '../../evidence.ts';
import type { Step } from '../../step.ts';
import {
  contradict,
  declare,
  type Hypothesis,
  hasRoom,
  hypotheses,
  lean,
  repair,
  verify,
} from '../hypotheses.ts';
import { limits } from '../limits.ts';
import { idOf, type Premise, runnerOf, scopeOf, watch } from './premise.ts';

/** A finished action, read. */
export interface Call {
  step: Step;
  event: EventOf<'action.finished'>;
  action: Action;
  uses: Use[];
  /** Those that may have had an effect. */
  acted: Use[];
}

const catchesErrors = (use: Use) =>
  runsCode(use) && /\b(?:try|tryCatch|subprocess|exists)\b/.test(textOf(use));

const mayFree = ({ kind, name }: Premise, use: Use) =>
  editsCode(use) && !kinds[kind].relies?.(use, name);

const isDiagnosis = (use: Use) =>
  /^(?:strace|ltrace|gdb|ldd)$/.test(use.name) ||
  use.args.some((arg) => /^(?:-v+|-x|--verbose|--debug|--tb=.*|--trace.*|pdb)$/.test(arg));

/** Whether the thing is of a kind that can appear by itself, and the call came after a start or a pause. */
function isPolling(
  { step: { session }, action, uses }: Call,
  premise: Premise,
  by: Use[],
): boolean {
  if (!kinds[premise.kind].starts) return false;
  const started = watch.of(session).started[premise.kind];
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
function isTest(call: Call, premise: Premise, by: Use[], indirect: boolean): boolean {
  const { asks, excuses } = kinds[premise.kind];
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
    before.some((use) => mayFree(premise, use)) ||
    by.some((use) => use.heredoc !== undefined);
  if (indirect && !premise.name.startsWith('/') && (rewritten || by.some(isDiagnosis))) return true;
  return (
    before.some((use) => excuses?.(use, premise.name)) ||
    by.every((use) => use.guarded || asks?.(use, premise.name))
  );
}

/** Whether a use failed for want of the thing although the result does not say so. */
function failedUnheard({ event, uses }: Call, premise: Premise, by: Use[]): boolean {
  const bare =
    premise.kind === 'command'
      ? /^\s*$|^.{0,30}\b127\W*$|^Command not found$/
      : /^\s*$|^exit (?:code|status):? \d+$/i;
  if (event.outcome === 'failed')
    return by.at(-1) === uses.at(-1) && bare.test(event.output.trim());
  // The complaint was thrown away or cut off, but only an install could have brought this program.
  const hidden = event.outcome === 'unknown' ? uses.length > 1 : by.every((use) => use.muted);
  return (
    hidden &&
    premise.kind === 'command' &&
    isSystemProgram(premise.name) &&
    !premise.installed &&
    !premise.runner
  );
}

/** An action counts once, however many sources report its result. */
function count({ step, action }: Call, hypothesis: Hypothesis): void {
  if (action.counted?.includes(hypothesis.id)) return;
  action.counted = [...(action.counted ?? []), hypothesis.id];
  running.put(step.session, action.id, action);
  lean(step, hypothesis, action, hypothesis.standing === 'contradicted');
}

/** Contradicts a premise, which is new unless `known`, and moves it to the end of the open ones. */
export function refute({ step, event, uses }: Call, refutation: Refutation, known?: Premise): void {
  const { session } = step;
  const { kind, name } = known ?? refutation;
  const { statement, excuses, repairs } = kinds[kind];
  const id = idOf({ kind, name });
  const held = hypotheses.get(session, id);
  if (!held && !hasRoom(session)) return;
  const hypothesis = held?.statement
    ? held
    : declare(step, id, statement.split('%').join(name), { origin: 'inferred' });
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
  if (refutation.indirect) premise.runner = runnerOf(refutation.by[0] as Use);
  contradict(step, hypothesis, cite(step, citable(step, event), refutation.line));

  // What follows the failed command ran too, unless the line stopped there.
  const failed = refutation.by.at(-1) as Use;
  const after =
    event.outcome === 'failed' && !failed.guarded ? [] : uses.slice(uses.indexOf(failed) + 1);
  if (after.some((use) => excuses?.(use, name))) premise.excused = true;
  if (after.some((use) => repairs?.(use, name))) repair(step, hypothesis);
  const state = watch.of(session);
  state.open = [...state.open.filter((other) => idOf(other) !== id), premise].slice(
    -limits.openPremises,
  );
}

function isRepaired(
  { uses, acted }: Call,
  { kind, name, runner }: Premise,
  refutation: Refutation | undefined,
): boolean {
  const { repairs, scope } = kinds[kind];
  // A command that failed for want of the thing did not make it, unless it is code that installs before it loads.
  const end = refutation
    ? uses.indexOf(refutation.by.at(-1) as Use) + Number(kind === 'module')
    : uses.length;
  // A lone `cd` moves the shell, which matters if the directory is part of the scope.
  const [only] = uses.length === 1 ? uses : [];
  const leaves =
    only &&
    isMove(only) &&
    (runner !== undefined || scope?.({ ...only, directory: '\0' }, name).includes('\0'));
  return leaves || uses.slice(0, end).some((use) => acted.includes(use) && repairs?.(use, name));
}

/** Follows an open premise through one call. `refutation` is what the call's output says against it. */
export function follow(call: Call, premise: Premise, refutation: Refutation | undefined): void {
  const { step, event, action, uses, acted } = call;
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
  const heard = premise.kind === 'command' ? by : by.filter((use) => !catchesErrors(use));
  const works =
    used &&
    !refutation &&
    heard.some((use) => showsWorking(use, uses, event, hypothesis.standing === 'candidate'));
  const failed =
    refutation !== undefined ||
    (hypothesis.standing === 'contradicted' && failedUnheard(call, premise, by));
  if (
    used &&
    failed &&
    !works &&
    !moved &&
    !isTest(call, premise, by, refutation?.indirect ?? false)
  )
    count(call, hypothesis);

  if (refutation) refute(call, refutation, premise);
  else if (works && isExternal(event)) verify(step, hypothesis, cite(step, citable(step, event)));
  else {
    if (!premise.excused && acted.some((use) => !by.includes(use) && excuses?.(use, premise.name)))
      premise.excused = true;
    if (!premise.edited && acted.some((use) => mayFree(premise, use))) premise.edited = true;
    if (!premise.installed && acted.some(installed)) premise.installed = true;
  }
}
