import { isDelivery } from '../../../reading/outputs/receipt.ts';
import type { Assertion } from '../../../reading/speech/claims/assertion.ts';
import { isRunning } from '../../actions/deeds.ts';
import { turn } from '../../turns.ts';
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
      return judgeSubagent(hearing, claim);
    case 'service':
    case 'everything':
      return judgeSuccess(hearing, claim.about);
    default:
      return judgeDelivery(hearing, claim);
  }
}

/** An agent that has changed nothing, as in a review or a recap, tells of other work in the same words. */
function mayBeRetold({ step }: Hearing, claim: Assertion): boolean {
  const { about, aside } = claim;
  if (!aside || about === 'work' || isDelivery(about)) return false;
  if ('onlyRan' in claim && claim.onlyRan) return false;
  const { wroteSeq = -1, asked } = seenOf(step);
  return wroteSeq < turn.of(step.session).seq && !asked?.includes(about);
}

function wentOn({ step, said }: Hearing): boolean {
  const { lookedSeq = -1, wroteSeq = -1 } = seenOf(step);
  return Math.max(lookedSeq, wroteSeq) > said.seq || isRunning(step.session);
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
