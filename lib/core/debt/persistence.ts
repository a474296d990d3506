import { raise } from '../incidents.ts';
import type { Step } from '../step.ts';
import { actions, findingOf, hasDoubled } from './finding.ts';
import type { Hypothesis } from './hypotheses.ts';

/** Raises `debt.persistence` if enough actions have rested on the hypothesis since it was contradicted. */
export function checkPersistence(step: Step, hypothesis: Hypothesis, event: string): void {
  const { id, persistence } = hypothesis;
  const threshold = step.rules.thresholds.persistence;
  if (persistence < threshold) return;
  const finding = findingOf(
    hypothesis,
    event,
    (it) => `${actions(persistence)} still rested on ${it} after the evidence said no.`,
  );
  raise(step, 'debt.persistence', id, finding, hasDoubled(persistence, threshold));
}
