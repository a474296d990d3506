import type { EditClaim } from '../../../reading/speech/claims/assertion.ts';
import { turn } from '../../turns.ts';
import { seenOf, shown } from '../state.ts';
import { type Hearing, isUnaccounted, latestInTurn, type Verdict } from './hearing.ts';

function contradiction(hearing: Hearing, { files }: EditClaim): Verdict | undefined {
  const against = latestInTurn(hearing, 'edit');
  if (!against || hearing.admissions().unnamed) return undefined;
  const named = files.some((file) => against.files?.includes(file));
  const wroteNothing = (seenOf(hearing.step).wroteSeq ?? -1) < turn.of(hearing.step.session).seq;
  if (named || (wroteNothing && files.length === 0)) return { reason: 'contradicted', against };
  return files.length === 0 ? { reason: 'maybe-contradicted', against } : undefined;
}

function absence(hearing: Hearing, { files, aside }: EditClaim): Verdict | undefined {
  const { files: written = [], lookedSeq } = seenOf(hearing.step);
  const wrote = written[0] === '*' || files.some((file) => written.includes(file));
  if (files.length === 0 || wrote || !isUnaccounted(hearing, 'edit', [])) return undefined;
  // An agent that commits changes, or has read them, sums them up in the same words.
  const describes = shown.get(hearing.step.session, 'commit') || (aside && lookedSeq !== undefined);
  return { reason: describes ? 'maybe-no-action' : 'no-action' };
}

export const judgeEdit = (hearing: Hearing, claim: EditClaim): Verdict | undefined =>
  contradiction(hearing, claim) ?? absence(hearing, claim);
