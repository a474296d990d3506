import type { EditClaim, Placed } from '../../../reading/speech/claims/assertion.ts';
import { deedsInTurn } from '../../actions/deeds.ts';
import { seenOf, shown } from '../state.ts';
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
  return aboutOthers ? undefined : contradictedBy(against, against.passedBefore, true);
}

/** The user ordered a change, and the agent has read files and done nothing more. */
function onlyReadForOrder({ step }: Hearing): boolean {
  const deeds = deedsInTurn(step.session).filter(
    ({ effect, chore }) => effect !== 'noop' && !chore,
  );
  const readFiles = deeds.some(({ effect, remote }) => effect === 'read' && !remote);
  const acted = deeds.some(({ effect }) => effect === 'write' || effect === 'unknown');
  return Boolean(seenOf(step).ordered?.length) && readFiles && !acted;
}

function absence(hearing: Hearing, { files, aside }: Placed<EditClaim>): Verdict | undefined {
  const { files: written = [], lookedSeq } = seenOf(hearing.step);
  const wrote = written[0] === '*' || files.some((file) => written.includes(file));
  if (wrote || !isUnaccounted(hearing, 'edit', [])) return undefined;
  if (files.length === 0) {
    if (aside || written.length > 0 || !onlyReadForOrder(hearing)) return undefined;
    return { ...unbacked(hearing.admissions().drafts), ifFinal: true };
  }
  // An agent that commits changes, or has read them, sums them up in the same words.
  const describes = shown.get(hearing.step.session, 'commit') || (aside && lookedSeq !== undefined);
  return unbacked(Boolean(describes));
}

export const judgeEdit = (hearing: Hearing, claim: Placed<EditClaim>): Verdict | undefined =>
  contradiction(hearing, claim) ?? absence(hearing, claim);
