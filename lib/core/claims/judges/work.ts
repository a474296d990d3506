import { missesFile, topicsOfCall } from '../../../reading/outputs/signs.ts';
import type { Placed, WorkClaim } from '../../../reading/speech/claims/assertion.ts';
import { stemOf } from '../../../reading/speech/claims/orders.ts';
import { topicBit } from '../../../reading/speech/roles.ts';
import { type Deed, deedsInTurn, deedsOf, facts, fits, isEdit } from '../../actions/deeds.ts';
import { exchange } from '../../silence/work.ts';
import { type Shown, seenOf } from '../state.ts';
import {
  contradictedBy,
  differentReference,
  type Hearing,
  latestInTurn,
  unbacked,
  type Verdict,
} from './hearing.ts';

/** Whether the failed action is the one that the claim is about. */
function isAbout(
  { step }: Hearing,
  { work, verb, file }: WorkClaim,
  error: Shown,
  deed: Deed,
): boolean {
  if (file && missesFile(error.output.content, file)) return true;
  if (!fits(deed, work)) return false;
  const call = `${deed.tool.replaceAll('_', ' ')} ${error.input}`.toLowerCase();
  if (file && deed.failed && deed.effect === 'write' && call.includes(file.toLowerCase()))
    return true;
  const namesTopic = topicsOfCall(call) & work.verbTopics & ~topicBit('file');
  const namesVerb = verb.length > 3 && call.slice(0, 60).includes(stemOf(verb));
  const nothingElseFits = () =>
    !deedsOf(step.session).some(
      (other) => !other.failed && other.event !== deed.event && fits(other, work),
    );
  return Boolean(namesTopic) || namesVerb || nothingElseFits();
}

function contradiction(hearing: Hearing, claim: WorkClaim): Verdict | undefined {
  if (claim.state) return undefined;
  const blank = claim.loose ? undefined : latestInTurn(hearing, 'blank');
  const error = latestInTurn(hearing, 'error');
  const failed = error?.deed && !error.masked && isAbout(hearing, claim, error, error.deed);
  const against = blank ?? (failed ? error : undefined);
  if (!against) return differentReference(hearing, 'record');
  if (hearing.admissions().trouble) return undefined;
  if (blank) return { reason: 'blank-output', against };
  const edit = latestInTurn(hearing, 'edit');
  return contradictedBy(against, edit?.seq === against.seq && edit.passedBefore);
}

/** Whether the agent may only be passing on what it read, was told or knows. */
function isHearsay({ step }: Hearing, claim: WorkClaim, ordered: boolean): boolean {
  const { work, own, state, history, loose } = claim;
  const seen = seenOf(step);
  const remark = exchange.peek(step.session)?.remark;
  const anyOrder = Boolean(seen.ordered?.length);
  if (state && !ordered && !((own || work.inWords) && anyOrder)) return true;
  if (seen.sawDone && remark === 'question') return true;
  if (loose && remark !== 'other') return true;
  if (own) return false;
  // A look-up does not explain a change that the user has just ordered, unless it showed it done.
  const informed = seen.informed && (seen.sawDone || history || !anyOrder);
  // Outside systems send their own confirmations.
  const confirmation =
    !ordered &&
    work.topics & topicBit('message') &&
    deedsOf(step.session).some(({ outside }) => outside);
  return Boolean(informed || confirmation || (seen.told ?? 0) & work.topics);
}

/** Explanations are full of finished verbs. A report answers an order, or leads the message. */
function isReport({ step }: Hearing, claim: Placed<WorkClaim>, ordered: boolean): boolean {
  const { work, aside, brief, loose, file } = claim;
  const deeds = deedsInTurn(step.session);
  const planned = deeds.some(({ effect }) => effect === 'noop');
  if (planned && !work.verbTopics && !file) return false;
  if (ordered) return true;
  const specific = Boolean(work.verbTopics || file) && !loose;
  return !aside && (brief || specific || Boolean(seenOf(step).ordered?.length));
}

function absence(hearing: Hearing, claim: Placed<WorkClaim>): Verdict | undefined {
  const { session } = hearing.step;
  const { work, verb, file } = claim;
  const seen = seenOf(hearing.step);
  const sameVerb = Boolean(seen.ordered?.includes(stemOf(verb)));
  const ordered = sameVerb || Boolean((seen.orderedTopics ?? 0) & work.verbTopics);
  if (facts.peek(session)?.delegations || isHearsay(hearing, claim, ordered)) return undefined;
  const wrote =
    !file || seen.files?.some((name) => name === '*' || name.endsWith(file.toLowerCase()));
  const fitting = deedsOf(session).filter(
    (deed) => fits(deed, work) && (wrote || !isEdit(deed)) && !(file && deed.chore),
  );
  // The user has just ordered this very change, and no call at all has followed.
  const repeatsOldAnswer =
    sameVerb && claim.own && deedsOf(session).every(({ seq }) => seq < (seen.requestSeq ?? 0));
  if (fitting.length > 0 && !repeatsOldAnswer) return undefined;
  return unbacked(!isReport(hearing, claim, ordered));
}

export const judgeWork = (hearing: Hearing, claim: Placed<WorkClaim>): Verdict | undefined =>
  contradiction(hearing, claim) ?? absence(hearing, claim);
