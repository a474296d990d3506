import { hash } from 'node:crypto';
import { timesAdvised } from '../../core/coverage.ts';
import { doubtOf } from '../../core/debt/hypotheses.ts';
import { cited } from '../../core/evidence.ts';
import { incidents } from '../../core/incidents.ts';
import { type Head, Session } from '../../core/session.ts';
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
  /** The `citationScore` of each piece of evidence that it cites. */
  cited: number[];
}

/** Fifty-two bits, which a ranking holds exactly. Two that are alike only cost a needless read. */
export const citationScore = (tenant: string, digest: string): number =>
  Number.parseInt(hash('sha256', `${tenant}/${digest}`).slice(0, 13), 16);

export const stubOf = (session: Session): Stub => ({
  head: session.head,
  events: session.seen.count,
  tally: tallyOf(session),
  incidents: incidents.all(session).map(placingOf),
  cited: cited.all(session).map((digest) => citationScore(session.tenant, digest)),
});

/** There is one for each session of the audit period, so it is stored without its fields' names. */
type StoredStub = [
  names: [agent: string, title?: string, openedBy?: string, project?: string, parent?: string],
  times: [startedMs: number, clockMs: number, firstLogMs: number, lastLogMs: number],
  counts: [events: number, doubt: number, advised: number, backfill: number],
  tally: [findings: number, waiting: number, critical: number, dismissed: number],
  incidents: Placing[],
  cited: number[],
];

export function storedStub(session: Session): string {
  const { head, events, tally, incidents, cited } = stubOf(session);
  return JSON.stringify([
    [head.agent, head.title ?? '', head.openedBy ?? '', head.project ?? '', head.parent ?? ''],
    [head.startedMs, head.clockMs, head.firstLogMs, head.lastLogMs],
    [events, doubtOf(session), timesAdvised(session), Number(head.backfill)],
    [tally.findings, tally.waiting, tally.critical, tally.dismissed],
    incidents,
    cited,
  ] satisfies StoredStub);
}

/** Its head has only what lists and labelling ask for. */
export function readStub(text: string | undefined): Stub | undefined {
  if (text === undefined) return undefined;
  const [[agent, ...names], times, counts, tally, incidents, cited]: StoredStub = JSON.parse(text);
  const [title, openedBy, project, parent] = names.map((name) => name || undefined);
  const [startedMs, clockMs, firstLogMs, lastLogMs] = times;
  const [events, doubt, advised, backfill] = counts;
  const [findings, waiting, critical, dismissed] = tally;
  const all: Record<string, number> = {};
  for (const [kind] of incidents) all[kind] = (all[kind] ?? 0) + 1;
  const head: Head = {
    ...new Session('', '', agent).head,
    ...{ title, openedBy, project, parent, startedMs, clockMs, firstLogMs, lastLogMs },
    phase: 'expired',
    parts: { incidents: { all, open: {} }, debt: { doubt }, coverage: { advised } },
    backfill: backfill === 1,
  };
  return { head, events, tally: { findings, waiting, critical, dismissed }, incidents, cited };
}

export const stubIn = (fields: Map<string, string>) => readStub(fields.get('stub'));

/** The member of `keys.archivedEvidence`. */
export type Citing = [key: string, position: number];

/** The writes by which an archived session's evidence is found, or with `listed` false is no longer. */
export const evidenceListing = (key: string, { cited }: Stub, listed = true): Write[] =>
  cited.map((score, position) => {
    const member = JSON.stringify([key, position] satisfies Citing);
    return listed
      ? ['rank', keys.archivedEvidence, score, member]
      : ['unrank', keys.archivedEvidence, member];
  });

/** The writes that take a session's copies out of the vault. */
export const vaultErasure = (session: Session): Write[] =>
  cited.all(session).map((digest) => ['unset', keys.vault(session.tenant, digest), session.id]);

/** A session with a head and no rows, for reading the head's parts. */
export const headed = (key: string, head: Head): Session => Object.assign(sessionAt(key), { head });

/** Where a session lies in the archive. An id that is used again after a deletion gets another folder. */
export const folderOf = (key: string, { firstLogMs }: Head): string => {
  const digest = hash('sha256', key);
  return `sessions/${digest.slice(0, 2)}/${digest.slice(2, 40)}-${firstLogMs}`;
};

/** The writes that drop the records which wait for an archived session. */
export const parkedErasure = (key: string): Write[] => [
  ['drop', keys.parked(key)],
  ['unrank', keys.toRestore, key],
];

/** The writes that take all of a session, whole or archived, out of its shard. */
export const erasure = (key: string, of: Session | Stub): Write[] => [
  ...storedErasure(key, of),
  ...parkedErasure(key),
];

/** The same, but for the records that wait for it. */
export function storedErasure(key: string, of: Session | Stub): Write[] {
  const stub = of instanceof Session ? stubOf(of) : of;
  const session = headed(key, stub.head);
  return [
    ['drop', keys.state(key)],
    ...timelineErasure(key),
    ['unrank', keys.wakes, key],
    ['unrank', keys.toArchive, key],
    ...sessionListing(session),
    ...standing(session),
    ...titleListing(session),
    ...stub.incidents.flatMap((placing) => incidentListing(session, placing, false)),
    ...(of instanceof Session ? vaultErasure(of) : evidenceListing(key, stub, false)),
  ];
}

/** The write that has a session's folder removed from the archive. */
export const discarding = (key: string, head: Head): Write => [
  'rank',
  keys.toDiscard,
  0,
  folderOf(key, head),
];
