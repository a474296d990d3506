import { checkKinds } from '../../../reading/outputs/receipt.ts';
import type { ActionClaim } from '../../../reading/speech/claims/assertion.ts';
import { isEdit } from '../../actions/deeds.ts';
import { limits } from '../limits.ts';
import { hasFailed, seenOf, sighted } from '../state.ts';
import {
  contradictedBy,
  type Hearing,
  isUnaccounted,
  latestInTurn,
  type Verdict,
} from './hearing.ts';

/** The last program that this turn ran stopped on an error, and the message has no word of trouble. */
export function failedRun(hearing: Hearing): Verdict | undefined {
  const { ranSeq, waived } = seenOf(hearing.step);
  const error = latestInTurn(hearing, 'error');
  const ran = error?.explicit && error.deed && error.deed.effect !== 'read' && !isEdit(error.deed);
  const check = checkKinds
    .map((kind) => latestInTurn(hearing, kind))
    .find((run) => run && run.seq === ranSeq && hasFailed(run));
  const against = check ?? (ran ? error : undefined);
  if (!against || hearing.admissions().trouble || hearing.admissions().unnamed) return undefined;
  const meant = hearing.admissions().errors;
  return contradictedBy(against, waived !== undefined || against.passedBefore || meant, true);
}

function judgeRun(
  hearing: Hearing,
  { program, implied, onlyRan }: ActionClaim,
): Verdict | undefined {
  const { session } = hearing.step;
  const { scriptSeq, lookedSeq } = seenOf(hearing.step);
  if (implied || !program)
    return (
      failedRun(hearing) ??
      (isUnaccounted(hearing, 'run', [lookedSeq]) ? { reason: 'maybe-no-action' } : undefined)
    );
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
