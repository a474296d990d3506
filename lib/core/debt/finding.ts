import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import { incidentOf, raise, resolve } from '../incidents.ts';
import type { Finding } from '../signals.ts';
import type { Step } from '../step.ts';
import { type Hypothesis, statusOf } from './hypotheses.ts';
import type { DebtReason } from './kinds.ts';

/** One action that rested on a hypothesis: its id, the event that started it, and how that is known. */
export interface Reliance {
  id: string;
  event: string;
  reason: DebtReason;
}

export function findingOf(
  hypothesis: Hypothesis,
  { event, reason }: Reliance,
  summary: (quoted: string) => string,
): Finding {
  const { id, exposure, persistence, momentum } = hypothesis;
  const statement = clip(hypothesis.statement, eventLimits.excerptChars);
  const evidence = hypothesis.counterEvidence.slice(-3);
  return {
    summary: summary(`"${statement || id}"`),
    reason,
    hypothesis: { id, statement, status: statusOf(hypothesis), exposure, persistence, momentum },
    evidence,
    events: [...evidence.map((citation) => citation.evidence), event],
  };
}

/**
 * An incident's mode is fixed when it opens. So that a guess does not hide the sure finding after it,
 * the shadow incident is closed for that one to open. A guess after a sure finding keeps the sure reason.
 */
export function raiseSurest(
  step: Step,
  kind: 'debt.exposure' | 'debt.persistence',
  subject: string,
  finding: Finding,
  newsworthy: boolean,
): void {
  const known = incidentOf(step.session, kind, subject);
  if (known?.state === 'open' && known.reason && known.reason !== finding.reason) {
    const isSure = step.rules.handling(kind, step.logMs, finding.reason).mode === 'notify';
    if (!isSure) finding.reason = known.reason;
    else if (known.mode === 'shadow') resolve(step, kind, subject, 'a surer finding replaced it');
  }
  raise(step, kind, subject, finding, newsworthy);
}

/** An open incident sends an update each time that its count doubles. */
export const hasDoubled = (count: number, threshold: number): boolean =>
  Number.isInteger(Math.log2(count / threshold));

export const actions = (count: number): string => (count === 1 ? '1 action' : `${count} actions`);
