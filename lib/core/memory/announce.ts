import { type Event, isExternal } from '../../events/events.ts';
import { normalise } from '../../events/text.ts';
import { ancestry, type Hypothesis, hypotheses, statements } from '../debt/hypotheses.ts';
import type { Session } from '../session.ts';
import type { Step } from '../step.ts';
import { dependentsOf } from './dependents.ts';
import { isStoredId, type Sender, statementId, storedId } from './notices.ts';
import { notify } from './notify.ts';
import { recallPrefix, retractionPrefix } from './recalls.ts';
import type { Memory } from './records.ts';

const senderOf = ({ by }: Step, { source, agent }: Event): Sender => ({ source, agent, by });

/** The ids under which the memory service knows a source. A recall of something that it never stored has none. */
function idsOf(session: Session, { id, statement }: Hypothesis): string[] {
  if (id.startsWith(recallPrefix)) return [id.slice(recallPrefix.length)].filter(isStoredId);
  const said = normalise(statement);
  return [storedId(session, said), statementId(session.tenant, said)];
}

function sourcesOf(session: Session, { hypothesis, derivedFrom, statement }: Memory): string[] {
  const sources = ancestry(session, [hypothesis, ...derivedFrom]);
  // What the hypothesis says after a revision is no source of what it said before.
  if (!hypothesis.startsWith(recallPrefix)) sources.shift();
  const own = [storedId(session, statement), statementId(session.tenant, statement)];
  const ids = new Set(sources.flatMap((source) => idsOf(session, source)));
  return [...ids].filter((id) => !own.includes(id));
}

/** Tells the memory service a verdict. `request` is the id of the event that waits for an answer. */
export function announce(step: Step, event: Event, memory: Memory, request?: string): void {
  const { session } = step;
  const { text, hypothesis, verdict, reason, proof, statement, against } = memory;
  const fallen = verdict === 'rejected' || verdict === 'retracted';
  const refutation = statements.get(session, statement)?.refutation;
  const outside =
    refutation !== undefined &&
    refutation.seq === against?.seq &&
    isExternal(refutation.evidence) &&
    !refutation.evidence.evidence.startsWith(retractionPrefix);
  notify(step, {
    type: 'memory.judged',
    id: storedId(session, statement),
    ...{ request, text, hypothesis, verdict, reason, proof, outside },
    sender: senderOf(step, event),
    counterEvidence: fallen ? against?.evidence : undefined,
    // The service keeps the sources that it has heard of, so thousands of falling memories need not list theirs again.
    derivedFrom: request || verdict === 'admitted' ? sourcesOf(session, memory) : [],
  });
}

/**
 * One notice for each source that the event contradicted. Memories that had already fallen here get none of
 * their own, though the memory service may have kept them, as when a person restored one.
 */
export function announceContradictedSources(step: Step, event: Event): void {
  const { session, notes, seq } = step;
  const announced = new Set<string>();
  for (const change of notes.changes ?? []) {
    const source = hypotheses.get(session, change.hypothesis) as Hypothesis;
    if (source.contradictedSeq !== seq || !dependentsOf(session).isSource(source.id)) continue;
    const [id] = idsOf(session, source);
    const counterEvidence = source.counterEvidence.at(-1);
    if (!id || !counterEvidence || announced.has(id)) continue;
    announced.add(id);
    notify(step, {
      type: 'source.contradicted',
      id,
      counterEvidence,
      sender: senderOf(step, event),
    });
  }
}
