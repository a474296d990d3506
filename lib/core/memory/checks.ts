import { type Hypothesis, hypotheses, statements } from '../debt/hypotheses.ts';
import { type Session, Table } from '../session.ts';
import type { Rule } from '../step.ts';
import type { Support } from './notices.ts';

/**
 * By hypothesis, its latest `hypothesis.verified`. A premise that a tool's result bore out has none, and
 * neither has a diagnosis whose fix worked: nobody but the agent chose their words.
 */
const checks = new Table<{ seq: number; logMs: number; wording: string }>('check');

export function holdersOf(session: Session, statement: string): Hypothesis[] {
  return (statements.get(session, statement)?.holders ?? []).flatMap(
    (id) => hypotheses.get(session, id) ?? [],
  );
}

/** The latest standing verification of a normalised statement. */
export function checkOf(session: Session, statement: string): Support | undefined {
  let latest: Support | undefined;
  for (const { id, verification, derivedFrom } of holdersOf(session, statement)) {
    const check = checks.get(session, id);
    if (!verification || check?.seq !== verification.seq || check.seq < (latest?.proof.seq ?? 0))
      continue;
    latest = {
      proof: { ...verification, logMs: check.logMs },
      wording: check.wording,
      derivedFrom,
    };
  }
  return latest;
}

/** The statements that verifiers have checked, in their words. Some may have been contradicted since. */
export const wordingsChecked = (session: Session): string[] =>
  checks.all(session).map(({ wording }) => wording);

/** Keeps the verifications that may later admit a memory. */
export const checksRule: Rule = {
  on: {
    'hypothesis.verified'({ session, seq, logMs }, { hypothesis, statement }) {
      checks.put(session, hypothesis, { seq, logMs, wording: statement });
    },
  },
};
