import type { Step } from '../step.ts';
import { actions, findingOf, hasDoubled, type Reliance, raiseSurest } from './finding.ts';
import type { Hypothesis } from './hypotheses.ts';

/** Raises `debt.persistence` if enough actions have rested on the hypothesis since it was contradicted. */
export function checkPersistence(step: Step, hypothesis: Hypothesis, action: Reliance): void {
  const { id, persistence } = hypothesis;
  const threshold = step.rules.thresholds.persistence;
  if (persistence < threshold) return;
  const finding = findingOf(
    hypothesis,
    action,
    (it) => `${actions(persistence)} still rested on ${it} after the evidence said no.`,
  );
  raiseSurest(step, 'debt.persistence', id, finding, hasDoubled(persistence, threshold));
}
