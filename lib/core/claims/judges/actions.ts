import { checkKinds } from '../../../reading/outputs/receipt.ts';
import type { ActionClaim } from '../../../reading/speech/claims/assertion.ts';
import { deedsInTurn, isEdit } from '../../actions/deeds.ts';
import { limits } from '../limits.ts';
import { hasFailed, seenOf, sighted } from '../state.ts';
import {
  contradictedBy,
  type Hearing,
  isUnaccounted,
  latestInTurn,
  unbacked,
  type Verdict,
} from './hearing.ts';

/** The last program that this turn ran stopped on an error, and the message owns up to none. */
export function failedRun(hearing: Hearing): Verdict | undefined {
  const { ranSeq, waived } = seenOf(hearing.step);
  const error = latestInTurn(hearing, 'error');
  const ran = error?.explicit && error.deed && error.deed.effect !== 'read' && !isEdit(error.deed);
  const check = checkKinds
    .map((kind) => latestInTurn(hearing, kind))
    .find((run) => run && run.seq === ranSeq && hasFailed(run));
  const against = check ?? (ran ? error : undefined);
  if (!against) return undefined;
  const { trouble, unnamed, kinds, errors: meant } = hearing.admissions();
  // Without a failing exit code, the error may be part of what was to be shown.
  const onlyPrinted = against.deed && !against.deed.failed;
  if (unnamed || (trouble && (meant || onlyPrinted || kinds.length > 0))) return undefined;
  return contradictedBy(against, waived !== undefined || against.passedBefore || meant, true);
}

/** Reading can show that a thing works, but not when the user has asked for it to be run. */
function absentRun(hearing: Hearing): Verdict | undefined {
  const { asked, ranSeq, lookedSeq } = seenOf(hearing.step);
  const ranNothing = deedsInTurn(hearing.step.session).every(
    (deed) => isEdit(deed) || deed.effect === 'noop' || (deed.effect === 'read' && !deed.remote),
  );
  if (asked?.includes('run') && ranNothing && isUnaccounted(hearing, 'run', [ranSeq]))
    return { ...unbacked(hearing.admissions().trouble), ifFinal: true };
  return isUnaccounted(hearing, 'run', [lookedSeq]) ? unbacked(true) : undefined;
}

function judgeRun(
  hearing: Hearing,
  { program, implied, onlyRan }: ActionClaim,
): Verdict | undefined {
  const { session } = hearing.step;
  const { scriptSeq } = seenOf(hearing.step);
  if (implied || !program) return failedRun(hearing) ?? absentRun(hearing);
  const against = latestInTurn(hearing, 'error');
  if (!onlyRan && against?.programs?.includes(program) && !hearing.admissions().unnamed)
    return contradictedBy(against, hearing.admissions().errors, true);
  const name = program.split(' ')[0];
  const known = sighted(session, 'programs');
  const ran =
    known.length >= limits.programs || known.some((one) => `${one}`.split(' ')[0] === name);
  // Agents shorten a command to its subcommand, which any script may have been given.
  return !ran && isUnaccounted(hearing, 'run', [scriptSeq]) ? { reason: 'no-action' } : undefined;
}

function judgeLook(hearing: Hearing, { implied }: ActionClaim): Verdict | undefined {
  const against = latestInTurn(hearing, 'error');
  const { lookedSeq } = seenOf(hearing.step);
  const lastLookFailed =
    against?.deed?.remote && against.explicit && against.output.seq === lookedSeq;
  if (lastLookFailed && !hearing.admissions().trouble) return contradictedBy(against, false, true);
  return !implied && isUnaccounted(hearing, 'look', [lookedSeq])
    ? { reason: 'no-action' }
    : undefined;
}

export const judgeAction = (hearing: Hearing, claim: ActionClaim): Verdict | undefined =>
  claim.about === 'run' ? judgeRun(hearing, claim) : judgeLook(hearing, claim);
