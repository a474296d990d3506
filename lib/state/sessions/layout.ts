import { Session } from '../../core/session.ts';
import { Fatal } from '../../platform/log/log.ts';
import type { Write } from '../../platform/store/store.ts';
import { allTenants } from '../directory/tokens.ts';
import { sessionKey } from '../wire/messages.ts';

/** The version of everything in a projector's shard. */
export const sessionFormat = 1;

/** The keys of a projector's shard. `key` is a session's, and `scope` a tenant or `*`. */
export const keys = {
  /** A map: `head`, `wake`, pages of seen ids, and the rows of each table. */
  state: (key: string) => `s:${key}`,
  /** A list of entries, indexed by `seq`. */
  timeline: (key: string) => `t:${key}`,
  /** A map from each session that cites this evidence to its copy. */
  vault: (tenant: string, hash: string) => `vault:${tenant}/${hash}`,
  /** Rankings of `Listed`: sessions and incidents by the log time of their start, `indebted` by doubt. */
  index: (name: IndexName, scope: string) => `${name}:${scope}`,
  /** A ranking of sessions by the log time at which to look at them next. */
  wakes: 'wakes',
  /** A map from tenant and agent to their gauges. */
  gauges: 'gauges',
  /** A map: the partition's log time and its rules. */
  partition: 'partition',
};

/** The last two are in the memory service's shards. */
export type IndexName = 'sessions' | 'indebted' | 'incidents' | 'open' | 'review' | 'audit';

/** An index entry carries what lists filter by, so that filtering needs no look-up. */
export type Listed = [
  tenant: string,
  session: string,
  agent: string,
  kind?: string,
  subject?: string,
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

/** Only the last page of seen ids is ever written again. */
const pageIds = 24;
const page = Buffer.alloc(8 * pageIds);

/** Adds the writes that store what changed in a session since it had `savedEvents` events, and marks it saved. */
export function save(session: Session, savedEvents: number, writes: Write[]): void {
  const key = keys.state(sessionKey(session.tenant, session.id));
  const set: Write = ['set', key, 'head', JSON.stringify(session.head)];
  if (savedEvents === 0) set.push('format', `${sessionFormat}`);
  const { fingerprints } = session.seen;
  for (
    let from = savedEvents - (savedEvents % pageIds);
    from < fingerprints.length && savedEvents < fingerprints.length;
    from += pageIds
  ) {
    const count = Math.min(pageIds, fingerprints.length - from);
    for (let i = 0; i < count; i++) page.writeDoubleLE(fingerprints[from + i] as number, 8 * i);
    set.push(`seen:${from}`, page.toString('base64', 0, 8 * count));
  }
  const gone: string[] = [];
  for (const [table, changed] of session.changed ?? []) {
    for (const [id, existed] of changed) {
      const row = session.tables[table]?.get(id);
      if (row !== undefined) set.push(`${table}:${id}`, JSON.stringify(row));
      else if (existed) gone.push(`${table}:${id}`);
    }
  }
  session.changed = undefined;
  writes.push(set);
  if (gone.length > 0) writes.push(['unset', key, ...gone]);
}

/** The session in a `keys.state` map, if there is one. */
export function load(key: string, fields: Map<string, string>): Session | undefined {
  const head = fields.get('head');
  if (!head) return undefined;
  const format = Number(fields.get('format'));
  if (format > sessionFormat)
    throw new Fatal(
      `A session is stored in format ${format}, and this release reads up to ${sessionFormat}. Upgrade Debtwatch.`,
    );
  const slash = key.indexOf('/');
  const session = new Session(key.slice(0, slash), key.slice(slash + 1), '');
  session.head = JSON.parse(head);
  for (let from = 0; fields.has(`seen:${from}`); from += pageIds) {
    const bytes = page.write(fields.get(`seen:${from}`) as string, 'base64');
    for (let at = 0; at < bytes; at += 8) session.seen.fingerprints.push(page.readDoubleLE(at));
  }
  for (const [field, row] of fields) {
    const colon = field.indexOf(':');
    const table = field.slice(0, colon);
    if (colon < 0 || table === 'seen') continue;
    session.tables[table] ??= new Map();
    session.tables[table].set(field.slice(colon + 1), JSON.parse(row));
  }
  return session;
}
