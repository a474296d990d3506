import { hash } from 'node:crypto';
import type { Citation, Evidence } from '../../core/evidence.ts';
import { type Speaker, statementId, type Verdict } from '../../core/memory/notices.ts';
import { normalise } from '../../events/text.ts';
import { termsOf } from '../../reading/memory/terms.ts';
import { allTenants } from '../directory/tokens.ts';
import { keys, type Listed } from '../sessions/layout.ts';

/** The version of everything in a shard of the memory service. */
export const memoryFormat = 1;

/** Log time, with a session's position to order what shares a millisecond. */
export interface Moment {
  logMs: number;
  seq: number;
}

/** Evidence against a memory, and the session that cited it. A person's rejection has no session. */
export interface Objection extends Moment {
  session?: string;
  evidence: Citation;
}

export interface Memory {
  id: string;
  session: string;
  agent: string;
  hypothesis: string;
  text: string;
  verdict: Verdict;
  reason: string;
  /** Counts its entries in the audit. */
  version: number;
  requestedMs: number;
  derivedFrom: string[];
  /** Its session's latest word. Nothing older is heard, which makes folding old records again harmless. */
  heard: Moment;
  /** Its latest admission. A person's has no evidence. */
  admission?: Moment & { by?: string; evidence?: Citation };
  /** Set while it is said and not checked. */
  said?: Speaker;
  /** What retracted or rejected it. `refutes`: it also stands against the same statement from other sessions. */
  objection?: Objection & { refutes?: boolean };
  /** A contradiction that is not enough to retract it, and waits for a person. */
  doubt?: Objection;
  /** Objections that a person has overruled, which count no more. */
  overruled?: string[];
  /** A person rejected it, and only a person can undo that. */
  vetoed?: boolean;
}

export type Change =
  | 'judged'
  | 'contradicted'
  | 'followed'
  | 'doubted'
  | 'approved'
  | 'rejected'
  | 'restored'
  | 'deleted';

/** One entry of the audit, and of its memory's history. */
export interface Entry {
  id: string;
  version: number;
  session: string;
  agent: string;
  verdict: Verdict | 'deleted';
  change: Change;
  reason: string;
  by?: string;
  logMs: number;
}

/** All that the memory service keeps. Each row is also a directory record of the same kind, and the indexes follow from the rows. */
export interface Rows {
  memory: Memory;
  'memory-verdict': Entry;
  /** `order` is its record's offset, by which a retraction pages through many recalls. */
  'memory-recall': { id: string; session: string; agent: string; logMs: number; order: number };
  'memory-evidence': Evidence & { id: string; session?: string; agent: string };
  /** Named by a memory's id, or by `deletedSession`. `withheld` has the `textMark`s of a memory that stood retracted. */
  'memory-deletion': { logMs: number; withheld?: string[] };
}
export type Kind = keyof Rows;

export const deletedSession = (session: string): string => `session-${hash('sha256', session)}`;

/** Who may find a memory: everyone, or whoever said it. */
export const everyone = '';
export const audienceOf = (said: Speaker | undefined): string =>
  said
    ? JSON.stringify(said.user === undefined ? ['agent', said.agent] : ['user', said.user])
    : everyone;

export const audiencesOf = ({ user, agent }: Partial<Speaker>): string[] => [
  everyone,
  ...(user ? [audienceOf({ user, agent: '' })] : []),
  ...(agent ? [audienceOf({ agent })] : []),
];

/** For a look-up that names nobody. */
export const anyone = '*';

/** Recognises a text for one audience, and keeps neither. */
export const textMark = (audience: string, text: string): string =>
  hash('sha256', JSON.stringify([audience, normalise(text)]));

/** Keys of a shard. `rows` is a map, and the rest rank the names of rows. */
export const memoryKeys = {
  rows: (kind: Kind, tenant: string) => `${kind}:${tenant}`,
  /** Admitted memories. The empty term has them all. */
  term: (tenant: string, audience: string, term: string) => `term:${tenant}/${audience}/${term}`,
  /** Memories of one statement. */
  twins: (
    state: 'admitted' | 'retracted' | 'refuted',
    tenant: string,
    audience: string,
    text: string,
  ) => `${state}:${tenant}/${audience}/${hash('sha256', normalise(text))}`,
  withheld: (tenant: string, mark: string) => `withheld:${tenant}/${mark}`,
  derived: (tenant: string, id: string) => `derived:${tenant}/${id}`,
  /** The memories that derive from this statement, in whichever session it was made. */
  builtOn: (tenant: string, text: string): string =>
    memoryKeys.derived(tenant, statementId(tenant, normalise(text))),
  ofMemory: (kind: Kind, tenant: string, id: string) => `${kind}-of:${tenant}/${id}`,
  ofSession: (kind: Kind, tenant: string, session: string) => `${kind}-in:${tenant}/${session}`,
  vault: (tenant: string, digest: string) => `vault:${tenant}/${digest}`,
};

export type Posting = [key: string, score: number, member: string];

const listing = (index: 'review' | 'audit', listed: Listed, score: number): Posting[] =>
  [allTenants, listed[0]].map((scope) => [keys.index(index, scope), score, JSON.stringify(listed)]);

function postingsOfMemory(tenant: string, id: string, memory: Memory): Posting[] {
  const { session, agent, text, verdict, requestedMs, objection, doubt } = memory;
  const audience = audienceOf(memory.said);
  const under = (names: string[], score = requestedMs) =>
    names.map((key): Posting => [key, score, id]);
  const twins = (state: 'admitted' | 'retracted') =>
    [audience, anyone].map((whom) => memoryKeys.twins(state, tenant, whom, text));
  return [
    under([
      memoryKeys.ofSession('memory', tenant, session),
      ...memory.derivedFrom.map((from) => memoryKeys.derived(tenant, from)),
    ]),
    verdict === 'admitted'
      ? under(['', ...termsOf(text)].map((term) => memoryKeys.term(tenant, audience, term)))
      : [],
    verdict === 'admitted' || verdict === 'retracted' ? under(twins(verdict)) : [],
    objection?.refutes
      ? under([memoryKeys.twins('refuted', tenant, audience, text)], objection.logMs)
      : [],
    verdict === 'held' || doubt
      ? listing('review', [tenant, session, agent, id], doubt?.logMs ?? requestedMs)
      : [],
  ].flat();
}

/** The index entries of each kind of row. */
export const postings: { [K in Kind]: (tenant: string, name: string, row: Rows[K]) => Posting[] } =
  {
    memory: postingsOfMemory,
    'memory-verdict': (tenant, name, { id, version, agent, logMs }) => [
      [memoryKeys.ofMemory('memory-verdict', tenant, id), version, name],
      ...listing('audit', [tenant, '', agent, name], logMs),
    ],
    'memory-recall': (tenant, name, { id, session, order }) => [
      [memoryKeys.ofMemory('memory-recall', tenant, id), order, name],
      [memoryKeys.ofSession('memory-recall', tenant, session), order, name],
    ],
    'memory-evidence': (tenant, name, { id, hash: digest }) => [
      [memoryKeys.ofMemory('memory-evidence', tenant, id), 0, name],
      [memoryKeys.vault(tenant, digest), 0, name],
    ],
    'memory-deletion': (tenant, name, { logMs, withheld = [] }) =>
      withheld.map((mark) => [memoryKeys.withheld(tenant, mark), logMs, name]),
  };
