import { deedsOf, facts } from '../../actions/deeds.ts';
import { tasks } from '../../silence/work.ts';
import { type Hearing, latest, latestInTurn, type Verdict } from './hearing.ts';

/** "The subagent has finished", "both agents are done". */
export function judgeSubagent(hearing: Hearing, all = false): Verdict | undefined {
  const { session } = hearing.step;
  const against = latestInTurn(hearing, 'subagent');
  if (against && !hearing.admissions().trouble) return { reason: 'contradicted', against };
  const open = tasks.all(session).filter(({ delegated }) => delegated).length;
  const started = facts.peek(session)?.delegations ?? 0;
  const mayHaveRun = deedsOf(session).some(
    ({ effect }) => effect === 'delegation' || effect === 'unknown',
  );
  const backed = open > 0 ? !all && open < started : started > 0 || mayHaveRun;
  return backed ? undefined : { reason: 'no-action' };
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
