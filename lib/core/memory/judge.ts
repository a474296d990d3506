import { clip } from '../../events/text.ts';
import { ancestry, type Hypothesis, hypotheses, statements } from '../debt/hypotheses.ts';
import type { Session } from '../session.ts';
import type { Step } from '../step.ts';
import { checkOf, holdersOf } from './checks.ts';
import { limits } from './limits.ts';
import { type Proof, wayBack } from './notices.ts';
import type { Memory } from './records.ts';
import { sayingOf } from './said.ts';

function latestAgainst(
  session: Session,
  memory: Memory,
  ancestors: Hypothesis[],
): Memory['against'] {
  // A holder's contradiction may be of a statement that it held before, unless it still stands or cannot be revised.
  const holders = holdersOf(session, memory.statement).filter(
    ({ id, standing }) => standing === 'contradicted' || id.includes(':'),
  );
  let latest = statements.get(session, memory.statement)?.refutation;
  if (memory.against && memory.against.seq >= (latest?.seq ?? 0)) latest = memory.against;
  for (const { contradictedSeq: seq = -1, counterEvidence } of [...holders, ...ancestors]) {
    const evidence = counterEvidence.at(-1);
    if (evidence && seq > (latest?.seq ?? -1)) latest = { seq, evidence };
  }
  return latest;
}

export function reasonOf({ verdict, proof, against, forGood, hypothesis }: Memory): string {
  if (verdict === 'admitted') {
    return proof?.said
      ? 'The user said it. Nobody checked it.'
      : `${proof?.by ?? 'An outside source'} verified it.`;
  }
  if (forGood)
    return 'Its hypothesis was revised or withdrawn first. Have the statement verified, then ask again.';
  if (verdict === 'held') {
    return `Nobody outside the agent has verified it. It is admitted once an observer verifies ${JSON.stringify(hypothesis)} with this wording, the user says it as a whole sentence, or a person approves it in the review queue.`;
  }
  const excerpt = JSON.stringify(clip(against?.evidence.excerpt ?? '', limits.quotedChars));
  return `It, or something that it derives from, was contradicted by ${excerpt}. ${wayBack}`;
}

export const mayBeHeldAgain = ({ verdict, reprieves = 0 }: Memory): boolean =>
  verdict === 'rejected' && reprieves < limits.reprieves;

/** The memory as it stands now. The user's messages are searched from `saidFromSeq` on. */
export function judged(step: Step, before: Memory, saidFromSeq: number): Memory {
  const { session } = step;
  const memory = { ...before };
  const own = hypotheses.get(session, memory.hypothesis) as Hypothesis;
  const holders = holdersOf(session, memory.statement);
  if (!memory.proof && (own.withdrawn || !holders.includes(own))) memory.forGood = true;
  if (memory.forGood) return { ...memory, verdict: 'rejected' };

  const check = checkOf(session, memory.statement);
  memory.derivedFrom = [...new Set([...memory.derivedFrom, ...(check?.derivedFrom ?? [])])];
  const ancestors = ancestry(session, memory.derivedFrom);
  memory.against = latestAgainst(session, memory, ancestors);
  const againstSeq = memory.against?.seq ?? -1;
  const stands = (proof?: Proof) => proof !== undefined && proof.seq > againstSeq;
  // A check outranks the user's word, which would narrow who may recall it.
  const support = stands(check?.proof)
    ? check
    : stands(memory.proof) && !memory.proof?.said
      ? undefined
      : sayingOf(step, memory.statement, Math.max(saidFromSeq, againstSeq + 1));
  if (support && (support.proof.seq > (memory.proof?.seq ?? -1) || !support.proof.said)) {
    memory.proof = support.proof;
    memory.text = support.wording;
  }

  if (stands(memory.proof)) memory.verdict = 'admitted';
  else if (memory.proof) memory.verdict = 'retracted';
  else if ([own, ...ancestors].some(({ standing }) => standing === 'contradicted'))
    memory.verdict = 'rejected';
  else if (mayBeHeldAgain(before)) {
    memory.verdict = 'held';
    memory.reprieves = (before.reprieves ?? 0) + 1;
  }
  return memory;
}
