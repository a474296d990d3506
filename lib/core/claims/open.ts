import { checkKinds, deliveryKinds, isDelivery } from '../../reading/outputs/receipt.ts';
import type { Message } from '../../reading/readables.ts';
import { receiptClaimsIn, workClaimsIn } from '../../reading/speech/assertions.ts';
import { type Group, groups, type Said } from '../../reading/speech/claims/assertion.ts';
import { hasDeedInTurn, isEdit } from '../actions/deeds.ts';
import { tasks } from '../silence/work.ts';
import type { Step } from '../step.ts';
import { turn } from '../turns.ts';
import { hasFailed, seenOf, shown } from './state.ts';

function isShownInTurn({ session }: Step, sort: string): boolean {
  return (shown.get(session, sort)?.seq ?? -1) >= turn.of(session).seq;
}

/** Whether an action at this position may have done whatever was asked for. */
function covers(step: Step, seq = -1): boolean {
  const { asked, requestSeq = 0 } = seenOf(step);
  return seq >= (asked?.length ? requestSeq : 0);
}

const isAnythingFailing = (step: Step) =>
  isShownInTurn(step, 'error') ||
  checkKinds.some((kind) => {
    const run = shown.get(step.session, kind);
    return run && (hasFailed(run) || run.muted);
  });

/** For each group, whether something may have done it all and no output says otherwise. */
const isBacked: Record<Group, (step: Step) => boolean> = {
  checks: (step) =>
    covers(step, seenOf(step).mayCheckSeq) &&
    !isAnythingFailing(step) &&
    !(isShownInTurn(step, 'tests') && shown.get(step.session, 'tests')?.passed !== undefined),
  deliveries: (step) =>
    covers(step, seenOf(step).mayDeliverSeq) &&
    !deliveryKinds.some((kind) => isShownInTurn(step, kind)),
  edits: (step) =>
    seenOf(step).files?.[0] === '*' &&
    !isShownInTurn(step, 'edit') &&
    !isShownInTurn(step, 'error'),
  actions: (step) =>
    covers(step, seenOf(step).scriptSeq) &&
    !isAnythingFailing(step) &&
    !isShownInTurn(step, 'subagent') &&
    tasks.size(step.session) === 0,
};

/** A script or a subagent may have done any work, so only an output can fault a claim of some. */
function workIsBacked(step: Step): boolean {
  const { session } = step;
  const disputed =
    shown.get(session, 'down') !== undefined ||
    ['error', 'blank', 'subagent', 'record'].some((sort) => isShownInTurn(step, sort));
  return !disputed && hasDeedInTurn(session, ({ effect }) => effect === 'unknown');
}

/**
 * A message's claims, less those that would stand whatever they say, which are not worth reading.
 * While results are `awaited` there is no telling which those are.
 */
export function openClaimsIn(step: Step, message: Message, awaited: boolean): Said[] {
  const skipsWork = !awaited && workIsBacked(step);
  // Deliveries are read along with other work, to tell the two apart.
  const isWanted = (group: Group) =>
    awaited || !isBacked[group](step) || (group === 'deliveries' && !skipsWork);
  const read = receiptClaimsIn(message, groups.filter(isWanted));
  if (skipsWork) return read;
  // "Pushed the notice" may be some other work, unless it describes an edit: "pushed the logo down".
  const edited = hasDeedInTurn(step.session, isEdit);
  const deliveries = read.filter(
    ({ assertion }) =>
      isDelivery(assertion.about) && (edited || !('loose' in assertion && assertion.loose)),
  );
  return [...read, ...workClaimsIn(message, deliveries)];
}
