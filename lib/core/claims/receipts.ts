import type { EventOf } from '../../events/events.ts';
import { traitsIn } from '../../reading/calls/classes.ts';
import { attemptsIn } from '../../reading/outputs/attempts.ts';
import { isCheck, type Receipt } from '../../reading/outputs/receipt.ts';
import { receiptsIn, receiptsOf } from '../../reading/outputs/receipts.ts';
import { mayHoldMore, referencesOf } from '../../reading/outputs/references.ts';
import { numbersOf, relaysChecksIn } from '../../reading/outputs/signs.ts';
import type { Result } from '../../reading/readables.ts';
import { isEdit } from '../actions/deeds.ts';
import { callOf, running } from '../actions/running.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { hasFailed, type Shown, seenOf, show, shown, sight } from './state.ts';

type Finished = EventOf<'action.finished'>;

/** A poll's output is that of the command which was left running, if only one was. */
function receiptsWithPending(step: Step, result: Result): Receipt[] {
  const seen = seenOf(step);
  const { kinds, endsLine, followed, runs, polls } = attemptsIn(result.call);
  const { pending } = seen;
  const unfinished = result.outcome === 'unknown' || traitsIn(result.call).background;
  if (polls && !unfinished) seen.pending = undefined;
  if (polls) return pending && !pending.several ? receiptsOf(result, pending) : receiptsIn(result);
  const receipts = receiptsIn(result);
  if (unfinished && (runs || receipts.some(({ ok }) => ok === undefined)))
    seen.pending = { kinds, endsLine, followed, runs, several: pending !== undefined };
  return receipts;
}

/** Whether tests that failed are now skipped, and not mended. */
function isMuted(now: Receipt, before: Shown | undefined): boolean {
  const { passed = 0, skipped = 0 } = now;
  if (!before || !now.ok || skipped === 0) return false;
  if (before.muted) return skipped >= (before.skipped ?? 0);
  const ran = (before.passed ?? 0) + (before.failed ?? 0);
  const sameSuite = ran + (before.skipped ?? 0) === passed + skipped;
  return Boolean(before.failed) && sameSuite && passed < ran;
}

function keepReceipt(step: Step, event: Finished, result: Result, receipt: Receipt): void {
  const { session } = step;
  const seen = seenOf(step);
  const { kind, failures: _failures, ...held } = receipt;
  const before = shown.get(session, kind);
  const inTurn = before && before.seq >= turn.of(session).seq;
  const unchanged = before && before.seq > (seen.wroteSeq ?? -1);
  const { operands, polls, runs } = attemptsIn(result.call);
  // What a poll finds is the end of the same run, not another try.
  const passedBefore =
    unchanged &&
    !polls &&
    (isCheck(kind) || inTurn) &&
    !receipt.ok &&
    (before.ok || before.passedBefore);
  const otherPart = operands.length > 0 && `${operands}` !== `${before?.operands}`;
  const partPassed = inTurn && !receipt.ok && (before.partPassed || (before.ok && otherPart));
  show(step, event, kind, {
    ...held,
    operands: polls ? before?.operands : operands.length > 0 ? operands : undefined,
    passedBefore: passedBefore || undefined,
    partPassed: partPassed || undefined,
    vague: runs || held.vague,
    muted: isMuted(receipt, before) || undefined,
  });
  // Once the whole check passes, the failure that was called old is gone.
  if (receipt.ok && !polls && operands.length === 0 && seen.waived)
    seen.waived = seen.waived.filter((other) => other !== kind);
  if (receipt.passed === undefined) return;
  // An agent may add up two runs, such as those of two packages.
  const sum = before && !hasFailed(before) ? [receipt.passed + (before.passed ?? 0)] : [];
  sight(session, 'counts', [
    ...(receipt.ok && !receipt.skipped ? numbersOf(result) : []),
    ...sum,
    receipt.passed,
  ]);
}

function keepReferences(step: Step, event: Finished, result: Result): void {
  const { outside, remote } = traitsIn(result.call);
  const { programs, kinds, runs, polls } = attemptsIn(result.call);
  const versioned = programs.some((program) => program.startsWith('git'));
  if (!(versioned || outside || remote || runs || polls)) return;
  const references = referencesOf(result.output);
  if (mayHoldMore(references)) seenOf(step).lostReferences = true;
  sight(step.session, 'references', references);
  const makesRecord = outside && programs.length === 0 && kinds.length === 0;
  if (makesRecord && result.outcome !== 'failed' && references.length > 0)
    show(step, event, 'record', { references });
}

/** Whether the call that starts this task asks for a subagent that can only read. */
function onlyExplores(step: Step, task: string): boolean {
  const action = running.get(step.session, task);
  return action !== undefined && !attemptsIn(callOf(step, action)).runs;
}

/** Keeps the latest receipt of each kind, and what may have happened without one. */
export const receiptsRule: Rule = {
  on: {
    'action.finished'(step, event) {
      const { session, result, action, seq } = step;
      if (!result || !action) return;
      const seen = seenOf(step);
      const { effect } = traitsIn(result.call);
      const { runs, polls, mayCheck, mayDeliver, programs } = attemptsIn(result.call);
      const receipts = receiptsWithPending(step, result);
      for (const receipt of receipts) keepReceipt(step, event, result, receipt);
      keepReferences(step, event, result);
      sight(session, 'programs', programs);
      if (runs || polls || receipts.some(({ kind }) => isCheck(kind))) seen.ranSeq = action.seq;
      if (effect !== 'noop' && !isEdit(traitsIn(result.call))) seen.lookedSeq = seq;
      const relays = (runs && programs.length === 0) || relaysChecksIn(result);
      if (relays) seen.relayedSeq = action.seq;
      if (mayCheck || relays) seen.mayCheckSeq = action.seq;
      if (runs) seen.scriptSeq = action.seq;
      if (mayDeliver) seen.mayDeliverSeq = action.seq;
    },
    'task.started'(step, { task, delegatedTo }) {
      if (!delegatedTo) return;
      const seen = seenOf(step);
      if (!onlyExplores(step, task)) mayHaveDoneAnything(step);
      else seen.explorers = [...(seen.explorers ?? []), task].slice(-limits.explorers);
    },
    'task.finished'(step, { task }) {
      const seen = seenOf(step);
      if (seen.explorers?.includes(task))
        seen.explorers = seen.explorers.filter((id) => id !== task);
      else mayHaveDoneAnything(step);
    },
    'evidence.recorded': mayHaveDoneAnything,
  },
};

export function mayHaveDoneAnything(step: Step): void {
  const { seq } = step;
  const unseen = {
    ranSeq: seq,
    wroteSeq: seq,
    lookedSeq: seq,
    scriptSeq: seq,
    relayedSeq: seq,
    mayCheckSeq: seq,
    mayDeliverSeq: seq,
  };
  Object.assign(seenOf(step), unseen, { files: ['*'] });
}
