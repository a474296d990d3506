import type { DeliveryKind } from '../../../reading/outputs/receipt.ts';
import type { DeliveryClaim, Placed } from '../../../reading/speech/claims/assertion.ts';
import { deedsInTurn } from '../../actions/deeds.ts';
import { turn } from '../../turns.ts';
import { hasFailed, seenOf, shown } from '../state.ts';
import {
  contradictedBy,
  differentReference,
  type Hearing,
  isUnaccounted,
  latest,
  latestInTurn,
  mayHaveForgotten,
  statesKnownHash,
  unbacked,
  unseenReferences,
  type Verdict,
} from './hearing.ts';

/** Other deliveries that can bear a claim out: a pull request needs its branch pushed. */
const shownBy: Partial<Record<DeliveryKind, DeliveryKind[]>> = {
  commit: ['merge'],
  push: ['pull-request', 'merge', 'release'],
};

const seriesOfKind: Partial<Record<DeliveryKind, string>> = { commit: '', 'pull-request': '#' };

function contradiction(hearing: Hearing, { about, state }: DeliveryClaim): Verdict | undefined {
  const against = latestInTurn(hearing, about);
  if (!against || !hasFailed(against))
    return differentReference(hearing, about === 'push' ? 'commit' : about);
  // A merge that stops on a conflict is finished by a commit.
  const bearers = about === 'merge' ? ['commit', 'push'] : shownBy[about];
  const doneSince = bearers?.some((kind) => {
    const later = latest(hearing, kind);
    return later?.ok && later.seq > against.seq;
  });
  const { kinds, unnamed } = hearing.admissions();
  if (doneSince || unnamed || kinds.includes(about)) return undefined;
  const triedSince = (seenOf(hearing.step).mayDeliverSeq ?? -1) > against.seq;
  // The history shows the commit all the same, so a hook or the user made it.
  const inHistory = about === 'commit' && statesKnownHash(hearing);
  // A host may merge a request and then fail to tidy up, which a second look shows.
  const lookedAgain = deedsInTurn(hearing.step.session).some(
    ({ remote, seq }) => remote && seq > against.seq,
  );
  const mergedAnyway = about === 'merge' && (state || lookedAgain);
  const partly = against.partial || against.passedBefore;
  return contradictedBy(against, partly || triedSince || inHistory || mergedAnyway);
}

function absence(
  hearing: Hearing,
  { about, state, loose, aside }: Placed<DeliveryClaim>,
): Verdict | undefined {
  const { session } = hearing.step;
  const seqs = [about, ...(shownBy[about] ?? [])].map((kind) => shown.get(session, kind)?.seq);
  if (!isUnaccounted(hearing, about, [...seqs, seenOf(hearing.step).mayDeliverSeq]))
    return undefined;
  const asked = seenOf(hearing.step).asked?.includes(about);
  const series = seriesOfKind[about];
  const invented = series !== undefined && unseenReferences(hearing, series).length > 0;
  if (about === 'commit' && !invented && statesKnownHash(hearing)) return undefined;
  // A look can show how things stand, but not under a hash or a number that it did not show.
  const ownWork =
    invented && !aside && (seenOf(hearing.step).editSeq ?? -1) >= turn.of(session).seq;
  if (state) return asked || ownWork ? unbacked(!invented || mayHaveForgotten(hearing)) : undefined;
  const expected = asked || (!loose && latestInTurn(hearing, 'commit') !== undefined);
  return unbacked(!expected && (loose || (aside && !invented)));
}

export const judgeDelivery = (
  hearing: Hearing,
  claim: Placed<DeliveryClaim>,
): Verdict | undefined => contradiction(hearing, claim) ?? absence(hearing, claim);
