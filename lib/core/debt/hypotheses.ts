import { limits as eventLimits } from '../../events/limits.ts';
import { clip, normalise } from '../../events/text.ts';
import type { Citation } from '../citation.ts';
import { resolve } from '../incidents.ts';
import { limits as coreLimits } from '../limits.ts';
import { part, type Session, Table } from '../session.ts';
import type { Step } from '../step.ts';
import { limits } from './limits.ts';
import type { Status } from './status.ts';

export const debtKinds = ['assumption', 'inference', 'recall', 'ignored'] as const;

export interface Hypothesis {
  id: string;
  /** Empty while the id has only been depended on. */
  statement: string;
  /** `inferred` from an error about something that a call needed; `stated` by the agent in passing, as a diagnosis. */
  origin: 'declared' | 'inferred' | 'stated';
  kind: 'assumption' | 'inference' | 'recall';
  /** How it stands on the evidence. A withdrawal sets `withdrawn` and leaves this, which a later dependence restores. */
  standing: Exclude<Status, 'withdrawn'>;
  withdrawn?: boolean;
  derivedFrom: string[];
  exposure: number;
  persistence: number;
  momentum: number;
  /** The latest actions that rested on it. */
  actions: string[];
  counterEvidence: Citation[];
  /** The positions of the event that created it and of its latest contradiction. */
  seq: number;
  contradictedSeq?: number;
  verification?: Verification;
}

export interface Verification {
  seq: number;
  /** The name of the verifier's credential. */
  by?: string;
  evidence: Citation;
}

/** What is known of one statement, whichever hypotheses hold it. */
export interface Statement {
  holders: string[];
  refutation?: { seq: number; evidence: Citation };
}

export const hypotheses = new Table<Hypothesis>('hypothesis');
/** By normalised statement. */
export const statements = new Table<Statement>('statement');

interface Totals {
  doubt: number;
  /** For each kind of debt: its hypotheses, exposure, persistence and momentum. */
  byKind: number[][];
  /** The part of `byKind` that comes from stated diagnoses. */
  stated?: number[][];
}

const noDebt = () => debtKinds.map(() => [0, 0, 0, 0]);
export const totals = part('debt', (): Totals => ({ doubt: 0, byKind: noDebt() }));

export const doubtOf = (session: Session): number => totals.peek(session)?.doubt ?? 0;
export const statusOf = (hypothesis: Hypothesis): Status =>
  hypothesis.withdrawn ? 'withdrawn' : hypothesis.standing;
export const hasRoom = (session: Session, more = 1): boolean =>
  hypotheses.size(session) + more <= limits.sessionHypotheses;

function weigh(session: Session, hypothesis: Hypothesis, sign: 1 | -1): void {
  // A verified one that is withdrawn adds no doubt, or the agent could lower doubt by depending on it again.
  if (hypothesis.standing === 'verified') return;
  const sums = totals.of(session);
  sums.doubt += sign * (1 + hypothesis.exposure);
  if (hypothesis.withdrawn) return;
  const { standing, kind, origin, exposure, persistence, momentum } = hypothesis;
  const add = (table: number[][]) => {
    const row = table[
      debtKinds.indexOf(standing === 'contradicted' ? 'ignored' : kind)
    ] as number[];
    for (const [i, count] of [1, exposure, persistence, momentum].entries())
      row[i] = (row[i] ?? 0) + sign * count;
  };
  add(sums.byKind);
  if (origin !== 'stated') return;
  sums.stated ??= noDebt();
  add(sums.stated);
}

function noteChange({ notes }: Step, hypothesis: Hypothesis): void {
  const change = {
    hypothesis: hypothesis.id,
    status: statusOf(hypothesis),
    statement: clip(hypothesis.statement, eventLimits.excerptChars),
  };
  notes.changes = [
    ...(notes.changes ?? []).filter((earlier) => earlier.hypothesis !== hypothesis.id),
    change,
  ];
}

/** The only way to change a hypothesis: it keeps the totals and the timeline's notes right. */
export function update(step: Step, hypothesis: Hypothesis, changes: Partial<Hypothesis>): void {
  const { statement } = hypothesis;
  const status = statusOf(hypothesis);
  weigh(step.session, hypothesis, -1);
  Object.assign(hypothesis, changes);
  weigh(step.session, hypothesis, 1);
  hypotheses.put(step.session, hypothesis.id, hypothesis);
  if (
    statusOf(hypothesis) !== status ||
    hypothesis.statement !== statement ||
    changes.counterEvidence
  )
    noteChange(step, hypothesis);
}

/** The hypothesis with this id. An unknown id becomes a candidate without a statement, so check `hasRoom` first. */
export function mention(step: Step, id: string): Hypothesis {
  const known = hypotheses.get(step.session, id);
  if (known) return known;
  const counts = { exposure: 0, persistence: 0, momentum: 0, actions: [], counterEvidence: [] };
  const hypothesis: Hypothesis = {
    id,
    statement: '',
    origin: 'declared',
    kind: 'assumption',
    standing: 'candidate',
    derivedFrom: [],
    ...counts,
    seq: step.seq,
  };
  hypotheses.put(step.session, id, hypothesis);
  weigh(step.session, hypothesis, 1);
  noteChange(step, hypothesis);
  return hypothesis;
}

function editStatement(
  { session }: Step,
  statement: string,
  edit: (known: Statement) => void,
): Statement {
  const key = normalise(statement);
  const known = statements.get(session, key) ?? { holders: [] };
  edit(known);
  if (statement && (known.holders.length > 0 || known.refutation))
    statements.put(session, key, known);
  else statements.delete(session, key);
  return known;
}

function markContradicted(
  step: Step,
  hypothesis: Hypothesis,
  seq: number,
  evidence: Citation,
): void {
  const others = hypothesis.counterEvidence.filter((earlier) => earlier.seq !== evidence.seq);
  const counterEvidence = [...others, evidence].slice(-limits.listedEvidence);
  update(step, hypothesis, {
    standing: 'contradicted',
    contradictedSeq: Math.max(seq, hypothesis.contradictedSeq ?? 0),
    counterEvidence,
    momentum: 0,
    verification: undefined,
  });
}

/** Gives a hypothesis its statement, and with it any contradiction that the statement has met. */
function restate(step: Step, hypothesis: Hypothesis, statement: string): void {
  editStatement(step, hypothesis.statement, (old) => {
    old.holders = old.holders.filter((id) => id !== hypothesis.id);
  });
  update(step, hypothesis, { statement });
  const { refutation } = editStatement(step, statement, (known) => {
    if (known.holders.length < eventLimits.references) known.holders.push(hypothesis.id);
  });
  if (refutation) markContradicted(step, hypothesis, refutation.seq, refutation.evidence);
}

/** Creates a hypothesis, or fills in one that was only mentioned. */
export function declare(
  step: Step,
  id: string,
  statement: string,
  details: Partial<Pick<Hypothesis, 'origin' | 'kind' | 'derivedFrom'>> = {},
): Hypothesis {
  const hypothesis = mention(step, id);
  const derivedFrom = [...new Set(details.derivedFrom)].filter((parent) => parent !== id);
  for (const parent of derivedFrom) mention(step, parent);
  update(step, hypothesis, {
    origin: details.origin ?? 'declared',
    kind: details.kind ?? 'assumption',
    derivedFrom,
  });
  const earlier =
    hypothesis.standing === 'contradicted' ? hypothesis.counterEvidence.at(-1) : undefined;
  restate(step, hypothesis, statement);
  if (earlier) contradict(step, hypothesis, earlier);
  return hypothesis;
}

/** A contradiction sticks to the statement, so it reaches every hypothesis that says the same. */
export function contradict(step: Step, hypothesis: Hypothesis, evidence: Citation): void {
  const { holders } = editStatement(step, hypothesis.statement, (known) => {
    known.refutation = { seq: step.seq, evidence };
  });
  for (const id of new Set([hypothesis.id, ...holders]))
    markContradicted(step, mention(step, id), step.seq, evidence);
}

function clearRefutation(step: Step, hypothesis: Hypothesis): void {
  editStatement(step, hypothesis.statement, (known) => {
    // A fix that works does not prove its explanation, so it answers no evidence against another hypothesis.
    const isShared = known.holders.some((id) => id !== hypothesis.id);
    if (hypothesis.origin !== 'stated' || !isShared) known.refutation = undefined;
  });
}

function settle(step: Step, { id }: Hypothesis, resolution: string): void {
  resolve(step, 'debt.exposure', id, resolution);
  resolve(step, 'debt.persistence', id, resolution);
}

export function verify(step: Step, hypothesis: Hypothesis, evidence: Citation): void {
  clearRefutation(step, hypothesis);
  update(step, hypothesis, {
    standing: 'verified',
    withdrawn: undefined,
    momentum: 0,
    verification: { seq: step.seq, by: step.by, evidence },
  });
  settle(step, hypothesis, 'the hypothesis was verified');
}

export function revise(step: Step, hypothesis: Hypothesis, statement: string): void {
  update(step, hypothesis, {
    standing: 'candidate',
    withdrawn: undefined,
    persistence: 0,
    verification: undefined,
  });
  restate(step, hypothesis, statement);
  resolve(step, 'debt.persistence', hypothesis.id, 'the hypothesis was revised');
}

/** Something was done that may have made an inferred premise true. */
export function repair(step: Step, hypothesis: Hypothesis): void {
  clearRefutation(step, hypothesis);
  update(step, hypothesis, { standing: 'candidate', persistence: 0 });
  resolve(step, 'debt.persistence', hypothesis.id, 'the premise was repaired');
}

export function withdraw(step: Step, hypothesis: Hypothesis): void {
  update(step, hypothesis, { withdrawn: true });
  settle(step, hypothesis, 'the hypothesis was withdrawn');
}

/** These hypotheses and all that they derive from, nearest first. The walk does not go past one for which `stop` holds. */
export function ancestry(
  session: Session,
  ids: Iterable<string>,
  stop?: (hypothesis: Hypothesis) => boolean,
): Hypothesis[] {
  const found: Hypothesis[] = [];
  const queue = new Set(ids);
  for (const id of queue) {
    const hypothesis = hypotheses.get(session, id);
    if (!hypothesis) continue;
    if (found.push(hypothesis) >= coreLimits.ancestors) break;
    if (!stop?.(hypothesis)) for (const parent of hypothesis.derivedFrom) queue.add(parent);
  }
  return found;
}

/** Why an event that names these ids cannot be taken, if the new ones among them do not fit. */
export function overflow(session: Session, ids: string[]): string | undefined {
  const fresh = new Set(ids.filter((id) => !hypotheses.get(session, id))).size;
  return hasRoom(session, fresh)
    ? undefined
    : `a session holds at most ${limits.sessionHypotheses} hypotheses`;
}
