import { type EventOf, isExternal } from '../../events/events.ts';
import {
  type Check,
  checkIn,
  covers,
  mayBeFailing,
  runsIn,
  writesIn,
} from '../../reading/calls/checks.ts';
import type { Result } from '../../reading/readables.ts';
import { type Diagnosis, diagnosisIn, faultStandsIn } from '../../reading/speech/diagnoses.ts';
import { remarkIn } from '../../reading/speech/speakers.ts';
import type { Action } from '../actions/action.ts';
import { citable, cite } from '../evidence.ts';
import { part, type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { restOnce } from './exposure.ts';
import { contradict, declare, type Hypothesis, hasRoom, hypotheses, verify } from './hypotheses.ts';
import { limits } from './limits.ts';

/** A check that failed, and the position of its result. */
type Symptom = Pick<Check, 'runs' | 'failures'> & { seq: number };

/** A diagnosis that may still be settled. */
interface Followed {
  id: string;
  /** The position at which it was last said. */
  saidSeq: number;
  /** Without one, the symptom is the user's complaint. */
  symptom?: Symptom;
  /** The start of the latest write on it, until a run of its check has answered that. */
  writeSeq?: number;
}

interface Diagnosing {
  /** The latest check that failed and has not passed since. */
  failing?: Symptom;
  /** The latest check whose result gave no verdict. A poll may bring it. */
  pending?: { runs: string[]; seq: number };
  /** The latest diagnosis. */
  latest?: Followed;
  /** The one that it replaced, if only that one has been written on. The outcome of the work is then that one's. */
  replaced?: Followed;
  /** The turn of the latest diagnosis has ended, so writes no longer rest on it. */
  ended?: boolean;
}

const diagnosing = part('diagnosing', (): Diagnosing => ({}));
/** By gist, the id of the hypothesis, so that saying it again finds the same one. */
const said = new Table<string>('diagnosis');

const hypothesisOf = (session: Session, { id }: Followed) =>
  hypotheses.get(session, id) as Hypothesis;

/** A diagnosis is open from when it is said until it is settled. */
function isOpen(session: Session, followed: Followed): boolean {
  const { standing, withdrawn, contradictedSeq = -1 } = hypothesisOf(session, followed);
  return standing !== 'verified' && !withdrawn && contradictedSeq < followed.saidSeq;
}

function state(step: Step, event: string, { statement, gist, recap }: Diagnosis): void {
  const { session, seq } = step;
  const now = diagnosing.of(session);
  const known = said.get(session, gist);
  const isSummary = recap && now.latest !== undefined && !now.ended;
  if (isSummary || (!known && !hasRoom(session))) return;
  const id = known ?? `diagnosis:${event}`;
  if (!known) {
    said.put(session, gist, id);
    declare(step, id, statement, { origin: 'stated', kind: 'inference' });
  }
  const again = [now.latest, now.replaced].find((it) => it?.id === id);
  if (now.latest !== again && now.latest?.writeSeq !== undefined) now.replaced = now.latest;
  if (now.replaced === again) now.replaced = undefined;
  const isRecent = now.failing && seq - now.failing.seq <= limits.symptomEvents;
  const symptom = isRecent ? now.failing : again?.symptom;
  now.latest = { id, saidSeq: seq, symptom, writeSeq: again?.writeSeq };
  now.ended = undefined;
}

function noteWrite(step: Step, action: Action, result: Result): void {
  const { session } = step;
  const now = diagnosing.of(session);
  const { latest } = now;
  if (!latest || now.ended || action.seq < latest.saidSeq || !isOpen(session, latest)) return;
  // A line that edits and then checks fails as a whole, though the edit was made.
  if (!writesIn(result.call) || (result.outcome === 'failed' && runsIn(result.call).length === 0))
    return;
  restOnce(step, hypothesisOf(session, latest), action, 'stated-diagnosis');
  latest.writeSeq = action.seq;
  now.replaced = undefined;
}

const reruns = (runs: string[], symptom: Symptom) =>
  symptom.runs.some((failed) => runs.some((run) => covers(run, failed)));

/** A check, and the position at which it started. */
type Run = Check & { seq: number };

/** Whether a check that passes would change anything. It also forgets a failure that is too old to be a symptom. */
function awaitsCheck({ session, seq }: Step): boolean {
  const now = diagnosing.peek(session);
  if (!now) return false;
  if (now.failing && seq - now.failing.seq > limits.symptomEvents) now.failing = undefined;
  if (now.pending && seq - now.pending.seq > limits.pendingCheckEvents) now.pending = undefined;
  return Boolean(now.failing ?? now.pending ?? (now.replaced ?? now.latest)?.symptom);
}

function runOf(step: Step, action: Action, result: Result): Run | undefined {
  const check = awaitsCheck(step) || mayBeFailing(result) ? checkIn(result) : undefined;
  if (!check) return undefined;
  if (check.runs.length > 0) return { ...check, seq: action.seq };
  const pending = diagnosing.peek(step.session)?.pending;
  return pending && { ...check, ...pending };
}

function settleByCheck(step: Step, event: EventOf<'action.finished'>, check: Run): void {
  const { session } = step;
  const { replaced, latest } = diagnosing.of(session);
  const tried = replaced ?? latest;
  if (!tried?.symptom || check.seq < (tried.writeSeq ?? Number.POSITIVE_INFINITY)) return;
  if (!isOpen(session, tried) || !reruns(check.runs, tried.symptom)) return;
  const { runs, failures } = tried.symptom;
  const hypothesis = hypothesisOf(session, tried);
  // Of several checks in one line, any may have been the one that failed.
  const ranAll = runs.every((failed) => check.runs.some((run) => covers(run, failed)));
  if (check.passed && ranAll)
    verify(step, hypothesis, cite(step, citable(step, event), check.line));
  else if (failures.length > 0 && failures.every((it) => check.failures.includes(it))) {
    contradict(step, hypothesis, cite(step, citable(step, event), check.line));
    tried.writeSeq = undefined;
  }
}

function noteCheck(step: Step, { runs, passed, failures, seq }: Run): void {
  const now = passed ? diagnosing.peek(step.session) : diagnosing.of(step.session);
  if (!now) return;
  now.pending = passed === undefined ? { runs, seq } : undefined;
  if (passed === false) now.failing = { runs, failures, seq: step.seq };
  else if (passed && now.failing && reruns(runs, now.failing)) now.failing = undefined;
}

function settleByUser(step: Step, event: EventOf<'user.message'>, complaint: string): void {
  const { session } = step;
  const { replaced, latest, ended } = diagnosing.of(session);
  // A last diagnosis that no failed check prompted, and no write followed, sums up the fix that was made.
  const sumsUp = replaced && ended && !latest?.symptom;
  for (const tried of sumsUp ? [replaced, latest] : [replaced ?? latest]) {
    if (tried && isOpen(session, tried))
      contradict(step, hypothesisOf(session, tried), cite(step, citable(step, event), complaint));
  }
}

/** Follows the explanations that an agent gives in its own words, from the fault to the check or the user's answer. */
export const diagnoses: Rule = {
  on: {
    'agent.message'(step, event) {
      const diagnosis = step.message && diagnosisIn(step.message);
      if (diagnosis) state(step, event.id, diagnosis);
    },
    'action.finished'(step, event) {
      const { session, action, result } = step;
      if (!action || !result) return;
      if (diagnosing.peek(session)?.latest) noteWrite(step, action, result);
      const check = runOf(step, action, result);
      if (!check) return;
      if (isExternal(event) && diagnosing.peek(session)?.latest) settleByCheck(step, event, check);
      noteCheck(step, check);
    },
    'turn.ended'({ session }) {
      const now = diagnosing.peek(session);
      if (now?.latest) now.ended = true;
    },
    'user.message'(step, event) {
      const { session, message } = step;
      const now = diagnosing.peek(session);
      if (!now || !message || !isExternal(event) || remarkIn(message) === 'injected') return;
      // What the user types before anything has been changed is about the fault, and not about the fix.
      const isAnswer = now.ended || (now.replaced ?? now.latest)?.writeSeq !== undefined;
      const complaint = now.latest && isAnswer && faultStandsIn(message);
      if (complaint) settleByUser(step, event, complaint);
      if (now.ended) now.latest = now.replaced = now.ended = undefined;
      if (now.failing && step.seq - now.failing.seq > limits.symptomEventsBeforeRequest)
        now.failing = undefined;
    },
  },
};
