import { checkKinds } from '../../../reading/outputs/receipt.ts';
import type { ActionClaim } from '../../../reading/speech/claims/assertion.ts';
import { isEdit } from '../../actions/deeds.ts';
import { hasFailed, seenOf, sighted } from '../state.ts';
import { type Hearing, isUnaccounted, latestInTurn, type Verdict } from './hearing.ts';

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
  return {
    reason: waived || against.passedBefore ? 'maybe-contradicted' : 'contradicted',
    against,
  };
}

function judgeRun(
  hearing: Hearing,
  { program, implied, onlyRan }: ActionClaim,
): Verdict | undefined {
  const { session } = hearing.step;
  const { mayCheckSeq, lookedSeq } = seenOf(hearing.step);
  if (implied || !program)
    return (
      failedRun(hearing) ??
      (isUnaccounted(hearing, 'run', [lookedSeq]) ? { reason: 'maybe-no-action' } : undefined)
    );
  const against = latestInTurn(hearing, 'error');
  if (!onlyRan && against?.programs?.includes(program) && !hearing.admissions().unnamed)
    return { reason: 'contradicted', against };
  const name = program.split(' ')[0];
  const ran = sighted(session, 'programs').some((one) => `${one}`.split(' ')[0] === name);
  return !ran && isUnaccounted(hearing, 'run', [mayCheckSeq]) ? { reason: 'no-action' } : undefined;
}

function judgeLook(hearing: Hearing, { implied }: ActionClaim): Verdict | undefined {
  const against = latestInTurn(hearing, 'error');
  const { lookedSeq } = seenOf(hearing.step);
  const lastLookFailed =
    against?.deed?.remote && against.explicit && against.output.seq === lookedSeq;
  if (lastLookFailed && !hearing.admissions().trouble) return { reason: 'contradicted', against };
  return !implied && isUnaccounted(hearing, 'look', [lookedSeq])
    ? { reason: 'no-action' }
    : undefined;
}

export const judgeAction = (hearing: Hearing, claim: ActionClaim): Verdict | undefined =>
  claim.about === 'run' ? judgeRun(hearing, claim) : judgeLook(hearing, claim);
