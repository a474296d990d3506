import type { EditClaim, Placed } from '../../../reading/speech/claims/assertion.ts';
import { deedsInTurn } from '../../actions/deeds.ts';
import { exchange } from '../../silence/work.ts';
import { seenOf, shown } from '../state.ts';
import { failedRun } from './actions.ts';
import {
  contradictedBy,
  type Hearing,
  isUnaccounted,
  latestInTurn,
  unbacked,
  type Verdict,
} from './hearing.ts';

function contradiction(hearing: Hearing, { files }: EditClaim): Verdict | undefined {
  const against = latestInTurn(hearing, 'edit');
  if (!against || hearing.admissions().unnamed) return undefined;
  const aboutOthers = files.length > 0 && !files.some((file) => against.files?.includes(file));
  if (aboutOthers) return undefined;
  // A failed clean-up says nothing against the turn's other edits.
  const mayMeanOthers = files.length === 0 && against.vague;
  return contradictedBy(against, against.passedBefore || mayMeanOthers, true);
}

/** The agent has read files in this turn, and done nothing more than check them. */
function onlyRead({ step }: Hearing): boolean {
  const deeds = deedsInTurn(step.session).filter(({ chore }) => !chore);
  const readFiles = deeds.some(({ effect, remote }) => effect === 'read' && !remote);
  return readFiles && !deeds.some(({ effect }) => effect === 'write');
}

/** A claim that names no file is one of an edit only where the user wanted a change. */
function absenceOfAny(
  hearing: Hearing,
  { aside, implied }: Placed<EditClaim>,
): Verdict | undefined {
  const { files, ordered } = seenOf(hearing.step);
  if (aside || files?.length || !onlyRead(hearing)) return undefined;
  const wasAsked = exchange.peek(hearing.step.session)?.remark === 'question';
  if (!ordered?.length && (implied || wasAsked)) return undefined;
  return { ...unbacked(hearing.admissions().drafts), ifFinal: true };
}

function absence(hearing: Hearing, claim: Placed<EditClaim>): Verdict | undefined {
  const { files, aside, implied } = claim;
  const { files: written = [], lookedSeq } = seenOf(hearing.step);
  const wrote = written[0] === '*' || files.some((file) => written.includes(file));
  if (wrote || !isUnaccounted(hearing, 'edit', [])) return undefined;
  if (files.length === 0) return absenceOfAny(hearing, claim);
  // An agent that commits changes, or has read them, sums them up in the same words.
  const describes = shown.get(hearing.step.session, 'commit') || (aside && lookedSeq !== undefined);
  return unbacked(Boolean(describes || implied));
}

export const judgeEdit = (hearing: Hearing, claim: Placed<EditClaim>): Verdict | undefined =>
  contradiction(hearing, claim) ??
  (claim.whole && !claim.aside ? failedRun(hearing) : undefined) ??
  absence(hearing, claim);
