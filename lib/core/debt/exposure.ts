import { raise } from '../incidents.ts';
import type { Step } from '../step.ts';
import { actions, findingOf, hasDoubled } from './finding.ts';
import { type Hypothesis, update } from './hypotheses.ts';
import { limits } from './limits.ts';
import { checkPersistence } from './persistence.ts';

function checkExposure(step: Step, hypothesis: Hypothesis, event: string): void {
  const { id, exposure } = hypothesis;
  const threshold = step.rules.thresholds.exposure;
  if (exposure < threshold) return;
  const finding = findingOf(
    hypothesis,
    event,
    (it) => `${actions(exposure)} rested on ${it}, which nobody has verified.`,
  );
  raise(step, 'debt.exposure', id, finding, hasDoubled(exposure, threshold));
}

/** Counts an action that rested on a hypothesis. While that stands contradicted, the action also persists in it. */
export function restOn(
  step: Step,
  hypothesis: Hypothesis,
  action: { id: string; event: string },
): void {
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
  checkExposure(step, hypothesis, action.event);
  if (persists) checkPersistence(step, hypothesis, action.event);
}
