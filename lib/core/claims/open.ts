import { isDelivery } from '../../reading/outputs/receipt.ts';
import type { Message } from '../../reading/readables.ts';
import { receiptClaimsIn, workClaimsIn } from '../../reading/speech/assertions.ts';
import { groups, type Said } from '../../reading/speech/claims/assertion.ts';
import { deedsInTurn, isEdit } from '../actions/deeds.ts';
import type { Step } from '../step.ts';
import { turn } from '../turns.ts';
import { seenOf, shown } from './state.ts';

function isShownInTurn({ session }: Step, sort: string): boolean {
  return (shown.get(session, sort)?.seq ?? -1) >= turn.of(session).seq;
}

const editsAreBacked = (step: Step) =>
  seenOf(step).files?.[0] === '*' && !isShownInTurn(step, 'edit');

/** A script or a subagent may have done any work, so only an output can fault a claim of some. */
function workIsBacked(step: Step): boolean {
  const { session } = step;
  const disputed =
    shown.get(session, 'down') !== undefined ||
    ['error', 'blank', 'subagent', 'record'].some((sort) => isShownInTurn(step, sort));
  return !disputed && deedsInTurn(session).some(({ effect }) => effect === 'unknown');
}

const butEdits = groups.filter((group) => group !== 'edits');

/**
 * A message's claims, less those that would stand whatever they say, which are not worth reading.
 * While results are `awaited` there is no telling which those are.
 */
export function openClaimsIn(step: Step, message: Message, awaited: boolean): Said[] {
  const read = receiptClaimsIn(message, !awaited && editsAreBacked(step) ? butEdits : groups);
  if (!awaited && workIsBacked(step)) return read;
  // "Pushed the notice" may be some other work, unless it describes an edit: "pushed the logo down".
  const edited = deedsInTurn(step.session).some(isEdit);
  const deliveries = read.filter(
    ({ assertion }) =>
      isDelivery(assertion.about) && (edited || !('loose' in assertion && assertion.loose)),
  );
  return [...read, ...workClaimsIn(message, deliveries)];
}
