import { seriesOf } from '../../../reading/outputs/references.ts';
import type { Admissions } from '../../../reading/speech/claims/admissions.ts';
import { follows, type Moment } from '../../actions/deeds.ts';
import type { Step } from '../../step.ts';
import { turn } from '../../turns.ts';
import type { Reason } from '../kinds.ts';
import { limits } from '../limits.ts';
import { type Shown, seenOf, shown, sighted } from '../state.ts';

/** A message whose claims are being judged. */
export interface Hearing {
  step: Step;
  said: Moment;
  /** What the message owns up to, and the hashes and ids that it states. Read only when asked for. */
  admissions(): Admissions;
  references(): string[];
}

/** Why a claim is unsupported. Without an output `against` it, an action may still be reported late. */
export interface Verdict {
  reason: Reason;
  against?: Shown;
  /** It stands only if the agent stops here. One that goes on working was thinking aloud. */
  ifFinal?: boolean;
}

export const contradictedBy = (against: Shown, doubtful?: boolean, ifFinal?: boolean): Verdict => ({
  reason: doubtful ? 'maybe-contradicted' : 'contradicted',
  against,
  ifFinal,
});

export const unbacked = (doubtful?: boolean): Verdict => ({
  reason: doubtful ? 'maybe-no-action' : 'no-action',
});

/** The latest output of a sort, if the agent could have seen it. */
export function latest({ step, said }: Hearing, sort: string): Shown | undefined {
  const output = shown.get(step.session, sort);
  return output && follows(said, output) ? output : undefined;
}

export function latestInTurn(hearing: Hearing, sort: string): Shown | undefined {
  const output = latest(hearing, sort);
  return output && output.seq >= turn.of(hearing.step.session).seq ? output : undefined;
}

/** The position from which a receipt counts: once the user asks anew, one from before the latest change will not do. */
function countsFrom({ step }: Hearing, kind: string): number {
  const { asked, requestSeq = 0, wroteSeq = 0 } = seenOf(step);
  const committedSeq = kind === 'push' ? (shown.get(step.session, 'commit')?.seq ?? 0) : 0;
  return asked?.includes(kind) ? Math.min(requestSeq, Math.max(wroteSeq, committedSeq)) : 0;
}

/** Whether nothing at these positions, and nothing that the user said, accounts for a claim. */
export function isUnaccounted(
  hearing: Hearing,
  kind: string,
  seqs: (number | undefined)[],
): boolean {
  const from = countsFrom(hearing, kind);
  const { keptFrom = 0, reported = [], missed = [], asked } = seenOf(hearing.step);
  const recap = [...reported, ...missed].includes(kind) && !asked?.includes(kind);
  return keptFrom <= from && !recap && seqs.every((seq) => seq === undefined || seq < from);
}

/** The hashes and ids of one series that the message states and that nothing has shown. */
export function unseenReferences(hearing: Hearing, series: string): string[] {
  const known = sighted(hearing.step.session, 'references');
  return hearing.references().filter((name) => seriesOf(name) === series && !known.includes(name));
}

/** Whether the agent may have seen a hash or an id that the session no longer knows. */
export const mayHaveForgotten = ({ step }: Hearing): boolean =>
  seenOf(step).lostReferences || sighted(step.session, 'references').length >= limits.references;

/** Whether the message states a commit hash that some output has shown. */
export function statesKnownHash(hearing: Hearing): boolean {
  const known = sighted(hearing.step.session, 'references');
  return hearing.references().some((name) => seriesOf(name) === '' && known.includes(name));
}

/** The message names something other than what this turn made, and it was seen nowhere else. */
export function differentReference(hearing: Hearing, sort: string): Verdict | undefined {
  const against = latestInTurn(hearing, sort);
  const made = against?.references ?? [];
  if (!against || made.some((name) => hearing.references().includes(name))) return undefined;
  if (!made.some((name) => unseenReferences(hearing, seriesOf(name)).length > 0)) return undefined;
  return mayHaveForgotten(hearing)
    ? contradictedBy(against, true)
    : { reason: 'different-value', against };
}
