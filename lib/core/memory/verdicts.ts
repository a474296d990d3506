import type { Event, EventOf } from '../../events/events.ts';
import { normalise } from '../../events/text.ts';
import { openingOf } from '../../reading/memory/sentences.ts';
import {
  ancestry,
  declare,
  type Hypothesis,
  hypotheses,
  overflow,
  verify,
} from '../debt/hypotheses.ts';
import { limits as coreLimits } from '../limits.ts';
import { part } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { announce, announceContradictedSources } from './announce.ts';
import { holdersOf } from './checks.ts';
import { dependentsOf } from './dependents.ts';
import { judged, mayBeHeldAgain, reasonOf } from './judge.ts';
import { limits } from './limits.ts';
import { storedId } from './notices.ts';
import { notify } from './notify.ts';
import { type Memory, memories } from './records.ts';
import { openingsJustSaid } from './said.ts';

/** The hypotheses that each memory derived from when it was requested, added up. */
const sourcesOfAll = part('memory', () => ({ count: 0 }));
const ownPrefix = 'memory:';

/** With `mayVerify`, the user's words also settle the hypothesis that the request declared. */
function store(step: Step, memory: Memory, mayVerify: boolean): void {
  const { session } = step;
  const { proof, verdict } = memory;
  const own = hypotheses.get(session, memory.hypothesis) as Hypothesis;
  const isOpen = own.id.startsWith(ownPrefix) && !own.verification;
  if (mayVerify && isOpen && verdict === 'admitted' && proof?.said)
    verify({ ...step, by: proof.by }, own, proof.evidence);
  memory.reason = reasonOf(memory);
  memories.put(session, memory.id, memory);
  dependentsOf(session).add(memory);
}

const isNews = (before: Memory, now: Memory) =>
  now.verdict !== before.verdict ||
  now.forGood ||
  now.proof?.seq !== before.proof?.seq ||
  now.against?.seq !== before.against?.seq;

function refusal(step: Step, event: EventOf<'memory.requested'>): string | undefined {
  const { session } = step;
  const { memory: id, text, basis = [] } = event;
  const used = memories.get(session, id);
  if (used?.statement === normalise(text)) return undefined;
  if (used) return 'the memory id is already used in this session';
  if (memories.size(session) >= limits.sessionMemories)
    return `a session asks for at most ${limits.sessionMemories} memories`;
  if ((sourcesOfAll.peek(session)?.count ?? 0) >= limits.memorySources)
    return `a session's memories have at most ${limits.memorySources} sources between them`;
  if (!normalise(text)) return 'a memory needs more than punctuation';
  if (ancestry(session, basis).length >= coreLimits.ancestors)
    return `a memory derives from fewer than ${coreLimits.ancestors} hypotheses`;
  return overflow(session, [ownPrefix + id, ...basis]);
}

/** The memories whose verdict the event may have changed, oldest first. */
function concerned(step: Step, event: Event): Memory[] {
  const { session, notes, seq } = step;
  const dependents = dependentsOf(session);
  const found = new Set<Memory>();
  function take(ids: Iterable<string>, wanted = (_: Memory) => true): void {
    for (const id of ids) {
      const memory = memories.get(session, id) as Memory;
      if (!memory.forGood && wanted(memory)) found.add(memory);
    }
  }
  function takeStatement(text: string): void {
    const statement = normalise(text);
    take(dependents.byOpening.of(openingOf(statement)), (it) => it.statement === statement);
  }

  for (const opening of openingsJustSaid(step)) take(dependents.byOpening.of(opening));
  if (event.type === 'hypothesis.verified') takeStatement(event.statement);
  for (const { hypothesis: id, status } of notes.changes ?? []) {
    const hypothesis = hypotheses.get(session, id) as Hypothesis;
    // One that the event created bears on no memory yet, unless one has named it as a source.
    if (hypothesis.seq === seq && status !== 'contradicted' && !dependents.isSource(id)) continue;
    takeStatement(hypothesis.statement);
    take(dependents.byHypothesis.of(id));
    if (!dependents.isSource(id)) continue;
    // A source that is declared late can turn out to derive from a contradicted one.
    const mayFell =
      status === 'contradicted' ||
      event.type === 'hypothesis.declared' ||
      event.type === 'memory.requested';
    dependents.follow(id);
    const stands = ({ verdict }: Memory) => verdict === 'held' || verdict === 'admitted';
    take(dependents.builtOn(id), mayFell ? stands : mayBeHeldAgain);
  }
  return [...found].sort((a, b) => a.seq - b.seq);
}

/** A memory's verdict follows its statement. */
export const verdictsRule: Rule = {
  refuse: {
    'memory.requested'(step, event) {
      const reason = refusal(step, event);
      if (!reason) return undefined;
      // Whoever asked is waiting for an answer.
      const id = storedId(step.session, normalise(event.text));
      notify(step, { type: 'memory.refused', id, request: event.id, reason });
      return reason;
    },
  },
  on: {
    'memory.requested'(step, event) {
      const { memory: id, text, basis = [] } = event;
      const retried = memories.get(step.session, id);
      if (retried) return announce(step, event, retried, event.id);
      const statement = normalise(text);
      // A diagnosis ends with its turn, which would end the request too.
      const holders = holdersOf(step.session, statement).filter(
        ({ origin }) => origin !== 'stated',
      );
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
      const asked = { id, seq: step.seq, text, statement, hypothesis: own.id, derivedFrom };
      const memory = judged(step, { ...asked, verdict: 'held', reason: '' }, 0);
      // A request may not verify a hypothesis that was there before it: no event of an agent lowers doubt.
      store(step, memory, own.seq === step.seq);
      announce(step, event, memory, event.id);
    },
  },
  after(step, event) {
    if (memories.size(step.session) === 0) return;
    const announced = new Set<string>();
    for (const before of concerned(step, event)) {
      const memory = judged(step, before, step.seq);
      if (!isNews(before, memory)) continue;
      store(step, memory, memory.proof?.seq === step.seq);
      // Requests for one statement share a stored memory.
      if (!announced.has(memory.statement)) announce(step, event, memory);
      announced.add(memory.statement);
    }
    announceContradictedSources(step, event);
  },
};
