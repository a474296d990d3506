import type { Action } from '../actions/action.ts';
import { running } from '../actions/running.ts';
import type { Step } from '../step.ts';
import { actions, findingOf, hasDoubled, type Reliance, raiseSurest } from './finding.ts';
import { type Hypothesis, update } from './hypotheses.ts';
import type { DebtReason } from './kinds.ts';
import { limits } from './limits.ts';
import { checkPersistence } from './persistence.ts';

function checkExposure(step: Step, hypothesis: Hypothesis, action: Reliance): void {
  const { id, exposure } = hypothesis;
  const threshold = step.rules.thresholds.exposure;
  if (exposure < threshold) return;
  const finding = findingOf(
    hypothesis,
    action,
    (it) => `${actions(exposure)} rested on ${it}, which nobody has verified.`,
  );
  raiseSurest(step, 'debt.exposure', id, finding, hasDoubled(exposure, threshold));
}

/** Counts an action that rested on a hypothesis. While that stands contradicted, the action also persists in it. */
export function restOn(step: Step, hypothesis: Hypothesis, action: Reliance): void {
  step.notes.restsOn ??= [];
  step.notes.restsOn.push({ hypothesis: hypothesis.id, status: hypothesis.standing });
  if (hypothesis.standing === 'verified') {
    if (hypothesis.withdrawn) update(step, hypothesis, { withdrawn: undefined });
    return;
  }
  const persists = hypothesis.standing === 'contradicted';
  if (hypothesis.actions.push(action.id) > limits.listedActions) hypothesis.actions.shift();
  update(step, hypothesis, {
    withdrawn: undefined,
    exposure: hypothesis.exposure + 1,
    persistence: hypothesis.persistence + Number(persists),
    momentum: hypothesis.momentum + 1,
  });
  checkExposure(step, hypothesis, action);
  if (persists) checkPersistence(step, hypothesis, action);
}

/** The same for a finished action, which counts once however many sources report its result. */
export function restOnce(
  step: Step,
  hypothesis: Hypothesis,
  action: Action,
  reason: DebtReason,
): void {
  if (action.counted?.includes(hypothesis.id)) return;
  action.counted = [...(action.counted ?? []), hypothesis.id];
  running.put(step.session, action.id, action);
  restOn(step, hypothesis, { id: action.id, event: action.event, reason });
}
