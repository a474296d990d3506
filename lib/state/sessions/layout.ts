import type { Write } from '../../platform/store/store.ts';
import { allTenants } from '../directory/tokens.ts';

/** The version of everything in a projector's shard. */
export const sessionFormat = 3;

/** The keys of a projector's shard. `key` is a session's, and `scope` a tenant or `*`. */
export const keys = {
  /** A map: `head`, `wake`, `tally`, seen ids and the rows of each table. Of an archived session, only `stub`. */
  state: (key: string) => `s:${key}`,
  /** A map of the timeline's compressed pages. `timeline.ts` says how they are numbered. */
  pages: (key: string) => `pages:${key}`,
  /** A list of the entries after those: one value for each commit. */
  tail: (key: string) => `tail:${key}`,
  /** A list of the entries that were stored in format 1, indexed by `seq`. */
  oldTimeline: (key: string) => `t:${key}`,
  /** A list of records for an archived session, which wait until it has been brought back. */
  parked: (key: string) => `parked:${key}`,
  /** A map from each session in the Store that cites this evidence to its copy. */
  vault: (tenant: string, hash: string) => `vault:${tenant}/${hash}`,
  /** A ranking of archived sessions by the `citationScore` of what they cite. */
  archivedEvidence: 'archived-evidence',
  /** Rankings of `Listed`. `listings.ts` says by what. */
  index: (name: IndexName, scope: string) => `${name}:${scope}`,
  /** A ranking of sessions' titles by the log time at which each was given. Search follows it. */
  titles: 'titles',
  /** Rankings by log time: sessions to archive, sessions to bring back, and folders of the archive to remove. */
  toArchive: 'to-archive',
  toRestore: 'to-restore',
  toDiscard: 'to-discard',
  /** A ranking of sessions by the log time at which to look at them next. */
  wakes: 'wakes',
  /** A map from tenant and agent to their gauges. */
  gauges: 'gauges',
  /** A map: the partition's log time, its rules, and how far its sessions have been upgraded. */
  partition: 'partition',
};

/** The last four are in the memory service's shards. */
export type IndexName =
  | 'sessions'
  | 'indebted'
  | 'worst'
  | 'incidents'
  | 'open'
  | 'inbox'
  | 'review'
  | 'audit'
  | 'retracted'
  | 'rejected';

/** An index entry carries what lists filter by, so that filtering needs no look-up. */
export type Listed = [
  tenant: string,
  session: string,
  agent: string,
  kind?: string,
  subject?: string,
  mode?: 'shadow',
];

/** Puts an entry in an index, or without a score takes it out. */
export function listing(name: IndexName, listed: Listed, score?: number): Write[] {
  const member = JSON.stringify(listed);
  return [allTenants, listed[0]].map((scope) =>
    score === undefined
      ? ['unrank', keys.index(name, scope), member]
      : ['rank', keys.index(name, scope), score, member],
  );
}
