import { type Event, type EventOf, isExternal, type Source } from '../../events/events.ts';
import type { Traits } from '../../reading/calls/effects.ts';
import { isShell } from '../../reading/shell/tools.ts';
import { topicBit } from '../../reading/speech/roles.ts';
import type { Work } from '../../reading/speech/work.ts';
import { limits } from '../limits.ts';
import { part, type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import type { Action } from './action.ts';
import { running, traitsOf } from './running.ts';

/** A finished action, or a delegated task, as words are checked against it. */
export interface Deed extends Traits {
  action: string;
  tool: string;
  /** The id of the event that reported its result. */
  event: string;
  external: boolean;
  failed: boolean;
  /** When it started. */
  seq: number;
  atMs?: number;
}

/** Where an event stands in its turn. */
export interface Moment {
  seq: number;
  atMs?: number;
}

export const timeOf = (event: Event): number | undefined =>
  event.at ? Date.parse(event.at) : undefined;

/** By `at` where both have one and they differ, otherwise by arrival. */
export const follows = (a: Moment, b: Moment): boolean =>
  a.atMs && b.atMs && a.atMs !== b.atMs ? a.atMs > b.atMs : a.seq > b.seq;

/** The latest deed of each sort, for claims, and for promises that arrive after the actions that they announced. */
const latest = new Table<Deed>('deed');
const sortOf = ({ effect, topics = 0, local, chore, failed }: Deed) =>
  `${effect} ${chore ? 'chore' : local ? 'local' : topics}${failed ? ' failed' : ''}`;

export const facts = part(
  'deeds',
  (): {
    /** The sources that lost events in this turn. */
    dropped?: Source[];
    /** The position of the latest such loss. */
    droppedSeq?: number;
    /** The turn's latest calls, with an `x` for each that failed or was an empty command. */
    recent?: string;
    delegations?: number;
    /** The session has started something that went on after its call returned. */
    background?: boolean;
    /** The position of the latest call that left a job running in the background. */
    backgroundSeq?: number;
  } => ({}),
);

export const isStruggling = (session: Session): boolean =>
  (facts.peek(session)?.recent ?? '').replaceAll('.', '').length >= limits.fruitlessCalls;

export const deedsOf = (session: Session): Deed[] =>
  latest.all(session).sort((a, b) => a.seq - b.seq);

/** The turn's deeds that fit, oldest first. */
export function deedsInTurn(session: Session, fits?: (deed: Deed) => boolean): Deed[] {
  const { seq } = turn.of(session);
  const deeds = latest.all(session).filter((deed) => deed.seq >= seq && (!fits || fits(deed)));
  return deeds.sort((a, b) => a.seq - b.seq);
}

export function hasDeedInTurn(session: Session, fits: (deed: Deed) => boolean): boolean {
  const { seq } = turn.of(session);
  return latest.some(session, (deed) => deed.seq >= seq && fits(deed));
}

/** Whether the agent has done more in this turn than read, test and idle. */
export const hasChanged = (session: Session): boolean =>
  hasDeedInTurn(
    session,
    ({ effect, failed }) => !failed && effect !== 'noop' && effect !== 'read' && effect !== 'test',
  );

/** Whether a call, or one that fits, awaits its result. One that an earlier turn left without is taken to be dead. */
export function isRunning(session: Session, fits?: (action: Action) => boolean): boolean {
  if (running.size(session) === 0) return false;
  const { seq } = turn.of(session);
  return running.some(session, (it) => it.seq >= seq && !it.settled && (!fits || fits(it)));
}

/** A file can be about anything, so an editing tool's topic says less than another's. */
export const isEdit = ({ topics }: Traits): boolean => topics === topicBit('file');

/** Whether this source has lost events in this turn, so that nothing follows from what it did not report. */
export const hasGap = ({ session }: Step, source: Source): boolean =>
  facts.peek(session)?.dropped?.includes(source) === true;

/** Whether the deed is of a kind that could be this work. */
export function fits(traits: Traits, work: Work): boolean {
  const { effect, topics = 0 } = traits;
  if (effect === 'noop') return false;
  if (work.needs === 'look' || effect === 'delegation') return true;
  if (effect === 'read') return false;
  if (effect === 'test') return work.needs === 'run';
  if (isEdit(traits))
    return work.needs === 'change' && (!work.verbTopics || (work.verbTopics & topics) !== 0);
  if (traits.local) return (work.verbTopics & ~(topicBit('file') | topicBit('commit'))) === 0;
  // Anything can be called a record.
  const [did, said] = [topics, work.topics].map((bits) => bits & ~topicBit('record')) as [
    number,
    number,
  ];
  return !did || !said || (did & said) !== 0;
}

/** The action whose result is in hand. */
export function deedOf(step: Step, event: EventOf<'action.finished'>, action: Action): Deed {
  const { effect, outside, local, chore, remote, background, topics } = traitsOf(step, action);
  return {
    action: action.id,
    tool: action.tool,
    event: event.id,
    external: isExternal(event),
    failed: event.outcome === 'failed',
    seq: action.seq,
    atMs: action.atMs,
    effect,
    // What is undefined is not stored.
    outside: outside || undefined,
    local: local || undefined,
    chore: chore || undefined,
    remote: remote || undefined,
    background: background || undefined,
    topics,
  };
}

export const deedsRule: Rule = {
  on: {
    'action.started'({ session, action, seq }, event) {
      if (action?.seq !== seq) return;
      action.atMs = timeOf(event);
      running.put(session, action.id, action);
    },
    'action.finished'(step, event) {
      if (!step.action) return;
      const { session } = step;
      const deed = deedOf(step, event, step.action);
      const fruitless = deed.failed || (deed.effect === 'noop' && isShell(deed.tool));
      const state = facts.of(session);
      state.recent = `${state.recent ?? ''}${fruitless ? 'x' : '.'}`.slice(-limits.recentCalls);
      if (!deed.failed && (deed.background || deed.effect === 'delegation'))
        state.background = true;
      if (!deed.failed && deed.background) state.backgroundSeq = deed.seq;
      const sort = sortOf(deed);
      const known = latest.get(session, sort);
      if (known ? !follows(known, deed) : latest.size(session) < limits.deedSorts)
        latest.put(session, sort, deed);
    },
    'task.started'({ session }, { delegatedTo }) {
      if (delegatedTo) facts.of(session).delegations = (facts.of(session).delegations ?? 0) + 1;
    },
    'events.dropped'({ session, seq }, { source }) {
      facts.of(session).droppedSeq = seq;
      const { dropped = [] } = facts.of(session);
      if (!dropped.includes(source)) facts.of(session).dropped = [...dropped, source];
    },
  },
  after({ session }, { type }) {
    if (type !== 'turn.ended') return;
    const known = facts.peek(session);
    if (known) known.dropped = known.recent = undefined;
  },
};
