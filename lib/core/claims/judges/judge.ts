import type { Assertion } from '../../../reading/speech/claims/assertion.ts';
import { hasChanged, runningInTurn } from '../../actions/deeds.ts';
import { seenOf } from '../state.ts';
import { judgeAction } from './actions.ts';
import { judgeCheck } from './checks.ts';
import { judgeDelivery } from './deliveries.ts';
import { judgeEdit } from './edits.ts';
import { contradictedBy, type Hearing, unbacked, type Verdict } from './hearing.ts';
import { judgeSubagent, judgeSuccess } from './states.ts';
import { judgeWork } from './work.ts';

function verdictOn(hearing: Hearing, claim: Assertion): Verdict | undefined {
  switch (claim.about) {
    case 'tests':
    case 'build':
    case 'lint':
    case 'format':
    case 'types':
    case 'checks':
      return judgeCheck(hearing, claim);
    case 'edit':
      return judgeEdit(hearing, claim);
    case 'run':
    case 'look':
      return judgeAction(hearing, claim);
    case 'work':
      return judgeWork(hearing, claim);
    case 'subagent':
      return judgeSubagent(hearing, claim.all);
    case 'service':
    case 'everything':
      return judgeSuccess(hearing, claim.about);
    default:
      return judgeDelivery(hearing, claim);
  }
}

/** An agent that has only read, as in a review, tells of what others did in the same words. */
function mayBeRetold({ step }: Hearing, claim: Assertion): boolean {
  const { about, aside } = claim;
  if ('onlyRan' in claim && claim.onlyRan) return false;
  const { lookedSeq, asked } = seenOf(step);
  const onlyRead = lookedSeq !== undefined && !hasChanged(step.session);
  return Boolean(aside && onlyRead && !asked?.includes(about));
}

function wentOn({ step, said }: Hearing): boolean {
  const { lookedSeq = -1, wroteSeq = -1 } = seenOf(step);
  return Math.max(lookedSeq, wroteSeq) > said.seq || runningInTurn(step.session).length > 0;
}

/** Why a claim is unsupported, if it is. */
export function judge(hearing: Hearing, claim: Assertion): Verdict | undefined {
  const verdict = verdictOn(hearing, claim);
  if (!verdict) return undefined;
  const { against, ifFinal, reason } = verdict;
  const thoughtAloud = ifFinal && wentOn(hearing);
  if (!against) return thoughtAloud || mayBeRetold(hearing, claim) ? unbacked(true) : verdict;
  const doubtful = thoughtAloud || (claim.qualified && reason === 'contradicted');
  return doubtful ? contradictedBy(against, true) : verdict;
}
