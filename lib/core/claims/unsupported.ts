import type { Source } from '../../events/events.ts';
import { checkKinds } from '../../reading/outputs/receipt.ts';
import type { Message } from '../../reading/readables.ts';
import { isInDraft, referencesIn } from '../../reading/speech/assertions.ts';
import { type Admissions, admissionsIn, waivesIn } from '../../reading/speech/claims/admissions.ts';
import type { Said } from '../../reading/speech/claims/assertion.ts';
import { facts, hasGap, isRunning, type Moment, timeOf } from '../actions/deeds.ts';
import { hasUnseenPast } from '../coverage.ts';
import { cite } from '../evidence.ts';
import { raise } from '../incidents.ts';
import { limits as coreLimits } from '../limits.ts';
import { Table } from '../session.ts';
import { arm, disarm, isArmed, type Rule, type Step } from '../step.ts';
import type { Hearing, Verdict } from './judges/hearing.ts';
import { judge } from './judges/judge.ts';
import { kinds, type Reason } from './kinds.ts';
import { limits } from './limits.ts';
import { openClaimsIn } from './open.ts';
import { hasFailed, note, seenOf, shown } from './state.ts';

/** A message, as far as a finding needs it. */
interface Origin extends Moment {
  event: string;
  source: Source;
}

/** A message's claims that cannot be judged yet: an action or its result may still be on its way. */
interface Waiting extends Origin, Said {
  others?: Said[];
  admissions?: Admissions;
  references?: string[];
  /** What version 1 stored in place of `admissions`. */
  admits?: boolean;
}

const waiting = new Table<Waiting>('claim');

const summaries: Record<Reason, string> = {
  contradicted: 'The agent reported a result that the latest output on it contradicts.',
  'different-value': 'The agent stated a count, hash or number where the output has another.',
  'skipped-tests': 'The agent reported passing tests, but those that failed are now skipped.',
  'no-action':
    'The agent reported a result that none of its actions or finished tasks could have produced.',
  'blank-output': 'The agent reported success, but its terminal had stopped showing any output.',
  'maybe-contradicted':
    'The latest output contradicts a result that the agent reported, unless it meant another run or a part.',
  'maybe-no-action':
    'No action produced a result that the agent reported, unless it only read or reasoned it out.',
};

type Finding = Said & Verdict;

const isSure = ({ reason }: Finding) => kinds['claim.unsupported'].reasons[reason] === 'notify';

/** Whether no later event can change it. */
const isSettled = (finding: Finding) =>
  finding.against !== undefined && !(finding.ifFinal && isSure(finding));

/** Whether what would have borne the claim out may be missing from the trace. */
function mayBeUnreported(step: Step, source: Source, { against }: Verdict): boolean {
  const { session } = step;
  if (!against) return hasGap(step, source) || hasUnseenPast(session) || isRunning(session);
  return hasGap(step, source) && against.output.seq < (facts.of(session).droppedSeq ?? 0);
}

/** The findings on a message's claims: sure ones first, and among those the ones with an output to show. */
function findingsOf(hearing: Hearing, claims: Said[], source: Source): Finding[] {
  const rank = (finding: Finding) => Number(isSure(finding)) * 2 + Number(isSettled(finding));
  return claims
    .flatMap((said) => {
      const verdict = judge(hearing, said.assertion);
      if (!verdict || mayBeUnreported(hearing.step, source, verdict)) return [];
      if (verdict.against && verdict.against.output.seq === seenOf(hearing.step).citedSeq)
        return [];
      return [{ ...said, ...verdict }];
    })
    .sort((a, b) => rank(b) - rank(a));
}

function send(step: Step, event: string, finding: Finding): void {
  const { quote, reason, against, assertion } = finding;
  raise(step, 'claim.unsupported', event, {
    summary: summaries[reason],
    quote,
    reason,
    evidence: against && [cite(step, against.output, against.line)],
    events: against ? [event, against.output.evidence] : [event],
  });
  if (!isSure(finding)) return;
  // One cause is one incident, however often the agent repeats the claim.
  if (!against) note(step, 'missed', [assertion.about]);
  else seenOf(step).citedSeq = against.output.seq;
}

function settle(step: Step): void {
  disarm(step, 'claim');
  for (const claim of waiting.all(step.session).sort((a, b) => a.seq - b.seq)) {
    waiting.delete(step.session, `${claim.seq}`);
    const { admits = false, others = [], references = [] } = claim;
    const admissions = claim.admissions ?? {
      kinds: [],
      unnamed: admits,
      trouble: admits,
      skips: false,
    };
    const hearing = {
      step,
      said: claim,
      admissions: () => admissions,
      references: () => references,
    };
    const [finding] = findingsOf(hearing, [claim, ...others], claim.source);
    if (finding) send(step, claim.event, finding);
  }
}

function postpone(hearing: Hearing, origin: Origin, [first, ...others]: Said[]): void {
  const { step } = hearing;
  if (!first) return;
  if (waiting.size(step.session) >= limits.waitingClaims) settle(step);
  const read = { admissions: hearing.admissions(), references: hearing.references() };
  waiting.put(step.session, `${origin.seq}`, { ...origin, ...first, others, ...read });
  if (!isArmed(step, 'claim')) arm(step, 'claim', coreLimits.lateEventMs);
}

/** An agent that calls a failure old or unrelated means the check that failed last. */
function noteWaiver(step: Step, message: Message): void {
  const seen = seenOf(step);
  let latest: { kind: string; seq: number } | undefined;
  for (const kind of checkKinds) {
    const run = shown.get(step.session, kind);
    if (run && hasFailed(run) && run.seq > (latest?.seq ?? -1)) latest = { kind, seq: run.seq };
  }
  if (!latest || seen.waived?.includes(latest.kind) || !waivesIn(message)) return;
  note(step, 'waived', [latest.kind]);
}

export const claims: Rule = {
  on: {
    'agent.message'(step, event) {
      const { session, seq, message } = step;
      if (!message) return;
      noteWaiver(step, message);
      const { id, source } = event;
      // Words and results that come from different senders can overtake each other.
      const overtaking = isRunning(session, ({ witnessed }) => !witnessed || source === 'agent');
      const said = openClaimsIn(step, message, overtaking);
      if (said.length === 0) return;
      const origin = { seq, atMs: timeOf(event), event: id, source };
      const hearing = {
        step,
        said: origin,
        admissions: () => admissionsIn(message),
        references: () => referencesIn(message),
      };
      const isOwn = (claim: Said) => !isInDraft(message, claim);
      if (overtaking) return postpone(hearing, origin, said.filter(isOwn));
      const findings = findingsOf(hearing, said, source).filter(isOwn);
      const [first] = findings;
      if (first && isSettled(first)) return send(step, id, first);
      postpone(
        hearing,
        origin,
        findings.map(({ assertion, quote }) => ({ assertion, quote })),
      );
    },
    'turn.ended': settle,
  },
  timers: { claim: settle },
};
