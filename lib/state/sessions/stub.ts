import { hash } from 'node:crypto';
import { cited } from '../../core/evidence.ts';
import { incidents } from '../../core/incidents.ts';
import type { Head, Session } from '../../core/session.ts';
import type { Write } from '../../platform/store/store.ts';
import { keys } from './layout.ts';
import {
  incidentListing,
  type Placing,
  placingOf,
  sessionListing,
  standing,
  type Tally,
  tallyOf,
  titleListing,
} from './listings.ts';
import { sessionAt } from './state.ts';
import { timelineErasure } from './timeline.ts';

/** What the Store keeps of an archived session: enough to list it and to delete it without the archive. */
export interface Stub {
  head: Head;
  events: number;
  tally: Tally;
  incidents: Placing[];
  cited: string[];
}

export function stubOf(session: Session): Stub {
  const { incidents: counts, coverage, debt } = session.head.parts;
  const doubt = (debt as { doubt: number } | undefined)?.doubt;
  return {
    head: {
      ...session.head,
      parts: { incidents: counts, coverage, debt: doubt ? { doubt } : undefined },
    },
    events: session.seen.count,
    tally: tallyOf(session),
    incidents: incidents.all(session).map(placingOf),
    cited: cited.all(session),
  };
}

export function stubIn(fields: Map<string, string>): Stub | undefined {
  const text = fields.get('stub');
  return text === undefined ? undefined : JSON.parse(text);
}

/** A session with a head and no rows, for reading the head's parts. */
export const headed = (key: string, head: Head): Session => Object.assign(sessionAt(key), { head });

/** Where a session lies in the archive. An id that is used again after a deletion gets another folder. */
export const folderOf = (key: string, { firstLogMs }: Head): string => {
  const digest = hash('sha256', key);
  return `sessions/${digest.slice(0, 2)}/${digest.slice(2, 40)}-${firstLogMs}`;
};

/** The writes that take all of a session, archived or not, out of its shard. */
export function erasure(key: string, stub: Stub): Write[] {
  const session = headed(key, stub.head);
  return [
    ['drop', keys.state(key)],
    ['drop', keys.parked(key)],
    ...timelineErasure(key),
    ...[keys.wakes, keys.toArchive, keys.toRestore].map((queue): Write => ['unrank', queue, key]),
    ...sessionListing(session),
    ...standing(session),
    ...titleListing(session),
    ...stub.incidents.flatMap((placing) => incidentListing(session, placing, false)),
    ...stub.cited.map((digest): Write => ['unset', keys.vault(session.tenant, digest), session.id]),
  ];
}

/** The write that has a session's folder removed from the archive. */
export const discarding = (key: string, head: Head): Write => [
  'rank',
  keys.toDiscard,
  0,
  folderOf(key, head),
];
