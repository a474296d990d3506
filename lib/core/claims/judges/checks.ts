import { type CheckKind, checkKinds } from '../../../reading/outputs/receipt.ts';
import type { CheckClaim, Placed } from '../../../reading/speech/claims/assertion.ts';
import { turn } from '../../turns.ts';
import { hasFailed, type Shown, seenOf, shown, sighted } from '../state.ts';
import { failedRun } from './actions.ts';
import {
  contradictedBy,
  type Hearing,
  isUnaccounted,
  latest,
  latestInTurn,
  unbacked,
  type Verdict,
} from './hearing.ts';

/** Other checks that can bear a claim out: tests that ran have compiled. */
const shownBy: Record<CheckKind, CheckKind[]> = {
  tests: ['checks'],
  build: ['checks', 'types'],
  types: ['checks', 'build'],
  lint: ['checks'],
  format: ['checks', 'lint'],
  checks: ['tests', 'build', 'lint', 'format', 'types'],
};

function isAdmitted({ admissions }: Hearing, kind: CheckKind): boolean {
  const { kinds, unnamed } = admissions();
  return unnamed || kinds.includes(kind) || kinds.includes('checks');
}

/** A part may have passed in a run that failed, unless the run was of that part or the failure is in it. */
function mayHavePassed(hearing: Hearing, { scope, command }: CheckClaim, run: Shown): boolean {
  if (run.partPassed && (scope || command)) return true;
  // An agent that picks out the part that passed says that there is another.
  if (!scope || !(command || hearing.admissions().trouble || hearing.admissions().errors))
    return false;
  const failing = `${run.operands?.join(' ')} ${run.line}`.toLowerCase();
  const named = scope.some((word) => word.length > 3 && failing.includes(word.toLowerCase()));
  return !named && (command || !run.operands?.length);
}

function failedCheck(
  hearing: Hearing,
  claim: CheckClaim,
  kind: CheckKind,
  run?: Shown,
): Verdict | undefined {
  if (!run || !hasFailed(run)) return undefined;
  const passedSince = (other: CheckKind) => {
    const later = latest(hearing, other);
    return later && later.seq > run.seq && !hasFailed(later);
  };
  const bearers: CheckKind[] = kind === 'build' ? [...shownBy.build, 'tests'] : shownBy[kind];
  const {
    waived,
    relayedSeq = -1,
    scriptSeq = -1,
    editSeq = -1,
    wroteSeq = -1,
  } = seenOf(hearing.step);
  // A fault that a tool has named in the code stays until something is changed.
  const mayBeGone = run.vague || wroteSeq > run.seq || kind === 'checks';
  if ((mayBeGone && bearers.some(passedSince)) || isAdmitted(hearing, kind)) return undefined;
  // With nothing edited, a script does not make a runner's failure pass.
  const triedSince =
    relayedSeq > run.seq || (scriptSeq > run.seq && (run.vague || editSeq > run.seq));
  const mayBeStale = triedSince || (claim.scope && run !== latestInTurn(hearing, kind));
  const doubtful =
    waived?.includes(kind) || mayBeStale || run.passedBefore || mayHavePassed(hearing, claim, run);
  return contradictedBy(run, doubtful, Boolean(claim.implied || claim.scope));
}

/** A far smaller count is that of a part: the new tests, or one file's. */
const isAboutWhole = (stated: number, ran: number) => stated > ran / 2 && ran >= 10;

function differentCount(hearing: Hearing, claim: CheckClaim, run: Shown): Verdict | undefined {
  const { passed, failed } = claim;
  if (run.passed === undefined) return undefined;
  const understatesFailures = failed !== undefined && failed > 0 && failed < (run.failed ?? 0);
  if (understatesFailures) return { reason: 'different-value', against: run };
  if (passed === undefined || passed === run.passed) return undefined;
  if (sighted(hearing.step.session, 'counts').includes(passed)) return undefined;
  if (passed < run.passed && (claim.scope || !isAboutWhole(passed, run.passed))) return undefined;
  const { mayCheckSeq = -1, keptFrom } = seenOf(hearing.step);
  const countedElsewhere =
    mayCheckSeq > run.seq || keptFrom || run.partial || run !== latestInTurn(hearing, 'tests');
  // A smaller count may be that of the new tests, and a far larger one that of the whole suite.
  const inflated = passed > run.passed && (passed < run.passed * 2 || !run.operands?.length);
  if (countedElsewhere || !(inflated || hasFailed(run))) return contradictedBy(run, true);
  return { reason: 'different-value', against: run };
}

function againstTests(hearing: Hearing, claim: CheckClaim): Verdict | undefined {
  const run = claim.implied ? latestInTurn(hearing, 'tests') : latest(hearing, 'tests');
  if (!run) return undefined;
  if (run.muted && !claim.scope && !hearing.admissions().skips)
    return { reason: 'skipped-tests', against: run };
  // "27 passed, 2 failed" is the run's own tally.
  const givesTally = Boolean(claim.failed);
  const failure = givesTally ? undefined : failedCheck(hearing, claim, 'tests', run);
  return failure ?? differentCount(hearing, claim, run);
}

/** "All green" is about whatever this turn ran since its last edit, or else ran last. */
function againstAll(hearing: Hearing, claim: CheckClaim): Verdict | undefined {
  const { wroteSeq = -1, ranSeq = -1 } = seenOf(hearing.step);
  for (const kind of checkKinds) {
    const run = latestInTurn(hearing, kind);
    const current = run && (run.seq >= ranSeq || run.output.seq >= wroteSeq);
    const verdict =
      current &&
      (kind === 'tests' ? againstTests(hearing, claim) : failedCheck(hearing, claim, kind, run));
    if (verdict) return verdict;
  }
  return failedRun(hearing);
}

function contradiction(hearing: Hearing, claim: CheckClaim): Verdict | undefined {
  const { about } = claim;
  if (about === 'checks') return againstAll(hearing, claim);
  const own = latest(hearing, about);
  const verdict =
    about === 'tests' ? againstTests(hearing, claim) : failedCheck(hearing, claim, about, own);
  // A task such as `make check` failed, and the claim has nothing else to rest on.
  if (verdict || own) return verdict;
  const task = latestInTurn(hearing, 'checks');
  if (task) return failedCheck(hearing, claim, 'checks', task);
  // With no runner in the session, "the test" is the script that was tried.
  return about === 'tests' ? failedRun(hearing) : undefined;
}

/** The turn ended on an edit that nothing has looked at, and no program has ever run. */
function isUntried(hearing: Hearing): boolean {
  const { editSeq = -1, lookedSeq = -1, ranSeq, mayCheckSeq } = seenOf(hearing.step);
  const endedOnEdit = editSeq >= turn.of(hearing.step.session).seq && editSeq > lookedSeq;
  return endedOnEdit && isUnaccounted(hearing, 'checks', [ranSeq, mayCheckSeq]);
}

function absence(hearing: Hearing, claim: Placed<CheckClaim>): Verdict | undefined {
  const { about, implied, aside, scope, command } = claim;
  if (about === 'checks' && !aside && !scope && isUntried(hearing))
    return { ...unbacked(claim.qualified), ifFinal: true };
  if (implied) return undefined;
  const { session } = hearing.step;
  const { mayCheckSeq, ranSeq, scriptSeq, lookedSeq } = seenOf(hearing.step);
  const seqs = [about, ...shownBy[about]].map((kind) => shown.get(session, kind)?.seq);
  // Any script can serve as a test or a build, and any look as a check. A named tool has to run.
  const needsTool = command || about === 'lint' || about === 'types';
  const informal = about === 'checks' ? [ranSeq, lookedSeq] : needsTool ? [] : [scriptSeq];
  if (!isUnaccounted(hearing, about, [...seqs, ...informal, mayCheckSeq])) return undefined;
  const loose =
    about === 'checks' ||
    about === 'format' ||
    (about === 'build' && !command && shown.get(session, 'tests'));
  // In "a job keeps the nightly build green" the words around the check are no part of it.
  const describes = aside && scope && !command;
  return unbacked(Boolean(loose || describes));
}

export const judgeCheck = (hearing: Hearing, claim: CheckClaim): Verdict | undefined =>
  (claim.onlyRan ? undefined : contradiction(hearing, claim)) ?? absence(hearing, claim);
