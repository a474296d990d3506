import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import type { Finding } from '../signals.ts';
import { type Hypothesis, statusOf } from './hypotheses.ts';

/** A finding about a hypothesis. `event` started the latest action that rested on it. */
export function findingOf(
  hypothesis: Hypothesis,
  event: string,
  summary: (quoted: string) => string,
): Finding {
  const { id, exposure, persistence, momentum } = hypothesis;
  const statement = clip(hypothesis.statement, eventLimits.excerptChars);
  const evidence = hypothesis.counterEvidence.slice(-3);
  return {
    summary: summary(`"${statement || id}"`),
    hypothesis: { id, statement, status: statusOf(hypothesis), exposure, persistence, momentum },
    evidence,
    events: [...evidence.map((citation) => citation.evidence), event],
  };
}

/** An open incident sends an update each time that its count doubles. */
export const hasDoubled = (count: number, threshold: number): boolean =>
  Number.isInteger(Math.log2(count / threshold));

export const actions = (count: number): string => (count === 1 ? '1 action' : `${count} actions`);
