import type { EventOf } from '../../events/events.ts';
import { normalise } from '../../events/text.ts';
import type { Citable } from '../citation.ts';
import { cite, findEvidence } from '../evidence.ts';
import { limits as coreLimits } from '../limits.ts';
import type { Rule, Step } from '../step.ts';
import {
  ancestry,
  contradict,
  declare,
  hypotheses,
  mention,
  overflow,
  revise,
  statements,
  verify,
  withdraw,
} from './hypotheses.ts';
import { limits } from './limits.ts';
import { selfVerification } from './refused.ts';

const reserved = (id: string) =>
  id.includes(':') ? "ids with a colon are Debtwatch's own" : undefined;
const unknown = ({ session }: Step, id: string) =>
  hypotheses.get(session, id) ? undefined : 'the session has no such hypothesis';
const noEvidence = (step: Step, id: string) =>
  findEvidence(step, id)
    ? undefined
    : 'evidence must be an earlier action.finished, evidence.recorded or user.message of this session';
const citation = (step: Step, id: string) => cite(step, findEvidence(step, id) as Citable);

function staleVerification(step: Step, event: EventOf<'hypothesis.verified'>): string | undefined {
  const { statement, standing, contradictedSeq = -1 } = mention(step, event.hypothesis);
  if (!statement || normalise(statement) !== normalise(event.statement))
    return "the statement that was checked is not the hypothesis's";
  const { seq } = findEvidence(step, event.evidence) as Citable;
  return standing === 'contradicted' && seq <= contradictedSeq
    ? 'the evidence is no newer than the standing contradiction'
    : undefined;
}

function tooDerived({ session }: Step, parents: string[]): string | undefined {
  return ancestry(session, parents).length < coreLimits.ancestors
    ? undefined
    : `a hypothesis derives from fewer than ${coreLimits.ancestors} others`;
}

/** What agents and observers say about hypotheses. */
export const declarations: Rule = {
  refuse: {
    'hypothesis.declared': (step, { hypothesis, derivedFrom = [] }) =>
      reserved(hypothesis) ??
      (hypotheses.get(step.session, hypothesis)?.statement
        ? 'the hypothesis is already declared'
        : undefined) ??
      overflow(step.session, [hypothesis, ...derivedFrom]) ??
      tooDerived(step, derivedFrom),
    'hypothesis.contradicted': (step, { hypothesis, evidence }) =>
      unknown(step, hypothesis) ?? noEvidence(step, evidence),
    'hypothesis.verified': (step, event) =>
      selfVerification(step, event) ??
      unknown(step, event.hypothesis) ??
      noEvidence(step, event.evidence) ??
      staleVerification(step, event),
    'hypothesis.revised': (step, { hypothesis, statement }) =>
      reserved(hypothesis) ??
      unknown(step, hypothesis) ??
      (normalise(mention(step, hypothesis).statement) === normalise(statement)
        ? 'a revision needs a different statement'
        : undefined) ??
      // Refuted statements are remembered after their hypothesis has moved on, so revisions need a bound of their own.
      (statements.size(step.session) > 2 * limits.sessionHypotheses
        ? 'the session has too many refuted statements'
        : undefined),
    'hypothesis.withdrawn': (step, { hypothesis }) => unknown(step, hypothesis),
    'progress.verified': (step, event) =>
      selfVerification(step, event) ?? noEvidence(step, event.evidence),
  },
  on: {
    'hypothesis.declared'(step, { hypothesis, statement, kind, derivedFrom }) {
      declare(step, hypothesis, statement, { kind, derivedFrom });
    },
    'hypothesis.contradicted': (step, event) =>
      contradict(step, mention(step, event.hypothesis), citation(step, event.evidence)),
    'hypothesis.verified': (step, event) =>
      verify(step, mention(step, event.hypothesis), citation(step, event.evidence)),
    'hypothesis.revised': (step, event) =>
      revise(step, mention(step, event.hypothesis), event.statement),
    'hypothesis.withdrawn': (step, event) => withdraw(step, mention(step, event.hypothesis)),
    'progress.verified'(step, event) {
      citation(step, event.evidence);
    },
  },
};
