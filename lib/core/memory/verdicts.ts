import { type Event, type EventOf, isExternal } from '../../events/events.ts';
import { clip, normalise } from '../../events/text.ts';
import { limits as speechLimits } from '../../reading/speech/limits.ts';
import {
  ancestry,
  declare,
  type Hypothesis,
  hypotheses,
  overflow,
  statements,
  verify,
} from '../debt/hypotheses.ts';
import type { Citation } from '../evidence.ts';
import { limits as coreLimits } from '../limits.ts';
import { part, type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { limits } from './limits.ts';
import { type Proof, statementId, storedId, type Verdict, wayBack } from './notices.ts';
import { notify } from './notify.ts';
import { checkOf, holdersOf, sayingOf } from './proofs.ts';
import { recallPrefix, retractionPrefix } from './recalls.ts';

interface Memory {
  id: string;
  seq: number;
  /** As requested, and once admitted as verified. */
  text: string;
  /** The normalised statement that the verdict follows. */
  statement: string;
  hypothesis: string;
  derivedFrom: string[];
  verdict: Verdict;
  reason: string;
  /** Set once it has been admitted. */
  proof?: Proof;
  /** The latest contradiction of the statement or of anything that it derives from. */
  against?: { seq: number; evidence: Citation };
  forGood?: true;
}

export const memories = new Table<Memory>('memory');
/** The hypotheses that each memory derived from when it was requested, added up. */
const sourcesOfAll = part('memory', () => ({ count: 0 }));
const ownPrefix = 'memory:';

export const memoriesOf = (session: Session) =>
  memories
    .all(session)
    .sort((a, b) => a.seq - b.seq)
    .map(({ id, verdict, reason, text, hypothesis, statement, proof }) => {
      return {
        id,
        stored: storedId(session, statement),
        verdict,
        reason,
        text,
        hypothesis,
        said: proof?.said && true,
      };
    });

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

function reasonOf({ verdict, proof, against, forGood, hypothesis }: Memory): string {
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
  const excerpt = JSON.stringify(
    clip(against?.evidence.excerpt ?? '', speechLimits.shortMessageChars),
  );
  return `It, or something that it derives from, was contradicted by ${excerpt}. ${wayBack}`;
}

/** The memory as it stands now. The user's messages are searched from `saidFromSeq` on. */
function judged(step: Step, before: Memory, saidFromSeq: number): Memory {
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
  else
    memory.verdict = [own, ...ancestors].some(({ standing }) => standing === 'contradicted')
      ? 'rejected'
      : 'held';
  return memory;
}

function announce(step: Step, memory: Memory, request?: string): void {
  const { session } = step;
  const { text, hypothesis, verdict, reason, proof, statement } = memory;
  const id = storedId(session, statement);
  const sources = ancestry(session, [hypothesis, ...memory.derivedFrom]).map((source) => {
    if (source.id.startsWith(recallPrefix)) return [source.id.slice(recallPrefix.length)];
    const said = normalise(source.statement);
    return said === statement ? [] : [storedId(session, said), statementId(session.tenant, said)];
  });
  // What the hypothesis says after a revision is no source of what it said before.
  if (!hypothesis.startsWith(recallPrefix)) sources.shift();
  const derivedFrom = [...new Set(sources.flat())].filter((source) => source !== id);
  const counterEvidence =
    verdict === 'rejected' || verdict === 'retracted' ? memory.against?.evidence : undefined;
  const refutation = statements.get(session, statement)?.refutation;
  const outside =
    refutation !== undefined &&
    refutation.seq === memory.against?.seq &&
    isExternal(refutation.evidence) &&
    !refutation.evidence.evidence.startsWith(retractionPrefix);
  const judgment = {
    id,
    request,
    text,
    hypothesis,
    verdict,
    reason,
    proof,
    counterEvidence,
    outside,
    derivedFrom,
  };
  notify(step, { type: 'memory.judged', ...judgment });
}

function settle(step: Step, before: Memory, saidFromSeq: number, request?: string): void {
  const { session } = step;
  const memory = judged(step, before, saidFromSeq);
  const own = hypotheses.get(session, memory.hypothesis) as Hypothesis;
  // A request may not verify a hypothesis that was there before it: no event of an agent lowers doubt.
  const mayVerify = request ? own.seq === step.seq : memory.proof?.seq === step.seq;
  if (
    memory.verdict === 'admitted' &&
    memory.proof?.said &&
    own.id.startsWith(ownPrefix) &&
    mayVerify &&
    !own.verification
  ) {
    verify({ ...step, by: memory.proof.by }, own, memory.proof.evidence);
  }
  const news =
    memory.verdict !== before.verdict || memory.proof?.seq !== before.proof?.seq || memory.forGood;
  if (!request && !news && memory.against?.seq === before.against?.seq) return;
  memory.reason = reasonOf(memory);
  memories.put(session, memory.id, memory);
  announce(step, memory, request);
}

function refusal(step: Step, event: EventOf<'memory.requested'>): string | undefined {
  const { session } = step;
  const { memory: id, text, basis = [] } = event;
  if (memories.get(session, id)) return 'the memory id is already used in this session';
  if (memories.size(session) >= limits.sessionMemories)
    return `a session asks for at most ${limits.sessionMemories} memories`;
  if ((sourcesOfAll.peek(session)?.count ?? 0) >= limits.memorySources)
    return `a session's memories have at most ${limits.memorySources} sources between them`;
  if (!normalise(text)) return 'a memory needs more than punctuation';
  if (ancestry(session, basis).length >= coreLimits.ancestors)
    return `a memory derives from fewer than ${coreLimits.ancestors} hypotheses`;
  return overflow(session, [ownPrefix + id, ...basis]);
}

/** Whether the event may have changed a verdict. A hypothesis that it created is nobody's source yet. */
function bearsOnVerdicts({ session, notes, seq }: Step, { type }: Event): boolean {
  if (type === 'user.message' || type === 'hypothesis.verified') return true;
  return (
    notes.changes?.some(
      ({ hypothesis, status }) =>
        status === 'contradicted' || hypotheses.get(session, hypothesis)?.seq !== seq,
    ) ?? false
  );
}

/** A memory's verdict follows its statement. */
export const verdictsRule: Rule = {
  refuse: {
    'memory.requested'(step, event) {
      const reason = refusal(step, event);
      if (!reason) return undefined;
      // Whoever asked is waiting, and a retry under the same id deserves the verdict.
      const statement = normalise(event.text);
      const used = memories.get(step.session, event.memory);
      if (used?.statement === statement) announce(step, used, event.id);
      else
        notify(step, {
          type: 'memory.refused',
          id: storedId(step.session, statement),
          request: event.id,
          reason,
        });
      return reason;
    },
  },
  on: {
    'memory.requested'(step, { id: request, memory: id, text, basis = [] }) {
      const statement = normalise(text);
      const holders = holdersOf(step.session, statement);
      const present = holders.filter(({ withdrawn }) => !withdrawn);
      const own =
        present.find(({ standing }) => standing === 'verified') ??
        present[0] ??
        holders[0] ??
        declare(step, ownPrefix + id, text, {
          derivedFrom: basis,
          kind: basis.length > 0 ? 'inference' : 'assumption',
        });
      const derivedFrom = [...new Set([...own.derivedFrom, ...basis])].filter(
        (parent) => !holders.some((holder) => holder.id === parent),
      );
      sourcesOfAll.of(step.session).count += ancestry(step.session, derivedFrom).length;
      settle(
        step,
        {
          id,
          seq: step.seq,
          text,
          statement,
          hypothesis: own.id,
          derivedFrom,
          verdict: 'held',
          reason: '',
        },
        0,
        request,
      );
    },
  },
  after(step, event) {
    if (memories.size(step.session) === 0 || !bearsOnVerdicts(step, event)) return;
    const open = memories.all(step.session).filter(({ forGood }) => !forGood);
    for (const memory of open.sort((a, b) => a.seq - b.seq)) settle(step, memory, step.seq);
  },
};
