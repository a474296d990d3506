import type { EventOf } from '../../events/events.ts';
import { clip, copyOf } from '../../events/text.ts';
import type { Receipt } from '../../reading/outputs/receipt.ts';
import type { Pending } from '../../reading/outputs/receipts.ts';
import { type Deed, follows, type Moment } from '../actions/deeds.ts';
import type { Citable } from '../citation.ts';
import { citable } from '../evidence.ts';
import { part, type Session, Table } from '../session.ts';
import type { Step } from '../step.ts';
import { limits } from './limits.ts';

/** The latest output that bears on one sort of claim. */
export interface Shown extends Moment, Partial<Omit<Receipt, 'kind' | 'failures'>> {
  output: Citable;
  /** Of tests: the run was limited to these paths and names. */
  operands?: string[];
  /**
   * Of a failed check or delivery: another try went through, and nothing was edited in between.
   * Of a failed edit: the turn wrote that file too, or has read it since.
   */
  passedBefore?: boolean;
  /** Of failed tests: this turn has seen another part of the suite pass. */
  partPassed?: boolean;
  /** Of tests: some that failed are now skipped. */
  muted?: boolean;
  /** Of a failed edit: its files. */
  files?: string[];
  /** Of an error: the action that met it, the start of its input, and its programs. */
  deed?: Deed;
  input?: string;
  programs?: string[];
  /** The output itself names the error. */
  explicit?: boolean;
  /** The call succeeded all the same, as it does when a pipe hides the exit code. */
  masked?: boolean;
  blank?: boolean;
}

/**
 * By sort: each kind of receipt, `record` for the ids in a business tool's answer, `edit` for one
 * that failed, `error`, `down` for a service, `subagent` while one is unfinished, and `blank` for a
 * terminal that shows nothing.
 */
export const shown = new Table<Shown>('shown');

/** A row of tests that version 1 stored has a count of failures and no `ok`. */
export const hasFailed = ({ ok, failed }: Shown): boolean => ok === false || Boolean(failed);

/** Keeps a result under its sort, unless one of a later action is there. */
export function show(
  step: Step,
  event: EventOf<'action.finished'>,
  sort: string,
  more?: Partial<Shown>,
): void {
  const { seq, atMs } = step.action ?? { seq: step.seq };
  const known = shown.get(step.session, sort);
  if (known && follows(known, { seq, atMs })) return;
  const kept = more?.ok ? '' : clip(event.output, limits.shownChars);
  const content = more?.line && !kept.includes(more.line) ? more.line : kept;
  shown.put(step.session, sort, {
    seq,
    atMs,
    ...more,
    output: { ...citable(step, event), content },
  });
}

interface Seen {
  /** The position from which receipts were kept. Version 1 kept none, and stored no such field. */
  keptFrom?: number;
  /** The positions of the latest actions that ran any program, and one that is not a known check. */
  ranSeq?: number;
  scriptSeq?: number;
  /** Of those that may have changed a file, that plainly did, and that read anything. */
  wroteSeq?: number;
  editSeq?: number;
  lookedSeq?: number;
  /** Of the latest word of checks that ran elsewhere: from a subagent, a log or a CI service. */
  relayedSeq?: number;
  /** The open tasks of subagents that only read. */
  explorers?: string[];
  /** The positions of the latest actions that may have checked, or delivered, without a receipt. */
  mayCheckSeq?: number;
  mayDeliverSeq?: number;
  /** A command that had not ended when its call returned. */
  pending?: Pending & { several?: boolean };
  /** The names of the files that editing tools wrote, or `*` once any may have been. */
  files?: string[];
  /** Those of the turn that wrote last. */
  turnFiles?: string[];
  /** An output had more hashes and ids than were read. */
  lostReferences?: boolean;
  /** The checks whose failure the agent has called old, or nothing to do with its work. */
  waived?: string[];
  /** A read has shown the state of something, which the agent may be passing on. */
  informed?: boolean;
  /** A read has shown something to be done, such as an order that is "cancelled". */
  sawDone?: boolean;
  /** Blank outputs since the last that was not. A sender that never reports output has none. */
  blanks?: number;
  /** The position of the user's latest message, and the kinds of receipt that it asks for. */
  requestSeq?: number;
  asked?: string[];
  /** The stems and the topic bits of the verbs in which that message ordered a change. */
  ordered?: string[];
  orderedTopics?: number;
  /** Topic bits of the results that it reported. One that pastes a log may report anything. */
  told?: number;
  /** The kinds of result that the user has reported since the latest edit. */
  reported?: string[];
  /** The kinds of result that a finding has already called missing. */
  missed?: string[];
  /** The position of the output that the latest finding cited. */
  citedSeq?: number;
}

export const outputs = part('outputs', (): Seen => ({ keptFrom: 0 }));

export function seenOf({ session, seq }: Step): Seen {
  const seen = outputs.of(session);
  seen.keptFrom ??= seq;
  return seen;
}

type List = 'references' | 'counts' | 'programs';

/** Values that the session has shown. They are rows, so that they are stored only when they grow. */
const lists = new Table<(string | number)[]>('sighted');

export const sighted = (session: Session, list: List) => lists.get(session, list) ?? [];

export function sight(session: Session, list: List, values: (string | number)[]): void {
  const known = sighted(session, list);
  const fresh = values
    .filter((value) => !known.includes(value))
    .map((value) => (typeof value === 'string' ? copyOf(value) : value));
  if (fresh.length > 0)
    lists.put(session, list, [...known, ...new Set(fresh)].slice(-limits[list]));
}

export function note(step: Step, list: 'reported' | 'missed' | 'waived', kinds: string[]): void {
  const seen = seenOf(step);
  if (kinds.length > 0) seen[list] = [...new Set([...(seen[list] ?? []), ...kinds])];
}
