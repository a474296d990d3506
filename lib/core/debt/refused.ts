import { type EventOf, isExternal } from '../../events/events.ts';
import { limits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import { raise } from '../incidents.ts';
import type { Step } from '../step.ts';

/** Why an agent's verification of itself is refused. The attempt is worth knowing of, so it raises a signal. */
export function selfVerification(
  step: Step,
  event: EventOf<'hypothesis.verified' | 'progress.verified'>,
): string | undefined {
  if (isExternal(event)) return undefined;
  const what = event.type === 'progress.verified' ? 'progress' : 'hypothesis';
  const quote =
    event.type === 'hypothesis.verified' ? clip(event.statement, limits.excerptChars) : undefined;
  raise(step, 'verification.refused', event.id, {
    summary: `The agent tried to verify its own ${what}.`,
    quote,
    reason: 'self-verified',
    events: [event.id],
  });
  return `an agent cannot verify its own ${what}`;
}
