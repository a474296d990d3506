import type { Placed, SubagentClaim } from '../../../reading/speech/claims/assertion.ts';
import { deedsOf, facts, isEdit } from '../../actions/deeds.ts';
import { tasks } from '../../silence/work.ts';
import { seenOf } from '../state.ts';
import {
  contradictedBy,
  type Hearing,
  latest,
  latestInTurn,
  unbacked,
  type Verdict,
} from './hearing.ts';

export function judgeSubagent(
  hearing: Hearing,
  { all, aside }: Placed<SubagentClaim>,
): Verdict | undefined {
  const { session } = hearing.step;
  const against = latestInTurn(hearing, 'subagent');
  if (against && !hearing.admissions().trouble) return contradictedBy(against, aside);
  const open = tasks.all(session).filter(({ delegated }) => delegated);
  const started = facts.peek(session)?.delegations ?? 0;
  if (open.length > 0) {
    // The end of a task from an earlier request may have gone unreported.
    const isRecent = open.some(({ seq }) => seq >= (seenOf(hearing.step).requestSeq ?? 0));
    return !all && open.length < started ? undefined : unbacked(aside || !isRecent);
  }
  const mayHaveRun = deedsOf(session).some(
    ({ effect }) => effect === 'delegation' || effect === 'unknown',
  );
  // Whoever writes software for agents describes it in the same words.
  return started > 0 || mayHaveRun ? undefined : unbacked(aside || deedsOf(session).some(isEdit));
}

/** "The server is up", "everything completed successfully". */
export function judgeSuccess(
  hearing: Hearing,
  about: 'service' | 'everything',
): Verdict | undefined {
  const down = about === 'service' ? latest(hearing, 'down') : undefined;
  const blank = latestInTurn(hearing, 'blank');
  const error = latestInTurn(hearing, 'error');
  // A program can exit with a failure and still have done its job, so this needs an error in words.
  const stopped = error?.explicit && !error.masked && error.deed?.effect !== 'read';
  const against = down ?? blank ?? (stopped ? error : undefined);
  if (!against || hearing.admissions().trouble) return undefined;
  return { reason: against.blank ? 'blank-output' : 'contradicted', against };
}
