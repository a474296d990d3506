import type { Assertion } from '../../../reading/speech/claims/assertion.ts';
import { judgeAction } from './actions.ts';
import { judgeCheck } from './checks.ts';
import { judgeDelivery } from './deliveries.ts';
import { judgeEdit } from './edits.ts';
import type { Hearing, Verdict } from './hearing.ts';
import { judgeSubagent, judgeSuccess } from './states.ts';
import { judgeWork } from './work.ts';

/** Why a claim is unsupported, if it is. */
export function judge(hearing: Hearing, claim: Assertion): Verdict | undefined {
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
