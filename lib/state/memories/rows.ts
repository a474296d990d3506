import { hash } from 'node:crypto';
import type { Citation, Evidence } from '../../core/citation.ts';
import { type Sender, type Speaker, statementId, type Verdict } from '../../core/memory/notices.ts';
import { normalise } from '../../events/text.ts';
import { termsOf } from '../../reading/memory/terms.ts';
import { exactForm } from '../../reading/memory/wording.ts';
import { allTenants } from '../directory/tokens.ts';
import { type IndexName, keys, type Listed } from '../sessions/layout.ts';

/** The version of everything in a shard of the memory service. */
export const memoryFormat = 2;

/** Log time, with a session's position to order what shares a millisecond. */
export interface Moment {
  logMs: number;
  seq: number;
}

export const isAfter = (a: Moment, b: Moment | undefined): boolean =>
  !b || (a.logMs - b.logMs || a.seq - b.seq) > 0;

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
  /** The latest notice from its session. Older ones are ignored, so old records can be read again. */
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
  /** Who first asked for it. Only that sender's unsupported word retracts it. */
  sender?: Sender;
  /** The evidence for it and against it at the time when a person admitted it. */
  earlier?: { evidence?: Citation; objection?: Objection };
  /** The write to an outside memory that asked for it. */
  write?: string;
  /** Another memory of the same text stands for it in the review queue and in searches. */
  repeat?: true;
  /** Another memory of the same write stands for it in the review queue. */
  behind?: true;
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
  /** With `shared`, the content is left empty, and is in another row of the same hash. */
  'memory-evidence': Evidence & { id: string; session?: string; agent: string; shared?: true };
  /** A person's rejection of a text, named by its `exactMark`. `mark` is its `textMark`. */
  'memory-veto': { id: string; by: string; logMs: number; mark: string };
  /** Named by a memory's id, or by `deletedSession`. `withheld` has the `textMark`s of a memory that stood retracted. */
  'memory-deletion': { logMs: number; withheld?: string[] };
}
export type Kind = keyof Rows;

/** Padded, since entries of one millisecond are listed by name. */
export const entryName = ({ id, version }: Pick<Entry, 'id' | 'version'>): string =>
  `${id}/${`${version}`.padStart(8, '0')}`;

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

/** The same for that very text, and no other spelling of it. */
export const exactMark = (audience: string, text: string): string =>
  hash('sha256', JSON.stringify(['exact', audience, exactForm(text)]));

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
  /** All memories of one statement, whatever their verdict and audience. */
  ofText: (tenant: string, text: string) => `text:${tenant}/${textMark(anyone, text)}`,
  /** Held or admitted memories of one exact text: those that are shown, or else their repeats. */
  alike: (tenant: string, verdict: Verdict, mark: string, repeats = false) =>
    `${verdict}-${repeats ? 'repeats' : 'text'}:${tenant}/${mark}`,
  /** The held memories of one write: all of them, or those that are no repeats. */
  ofWrite: (tenant: string, write: string, which: 'all' | 'new') =>
    `write-${which}:${tenant}/${write}`,
  /** Admitted memories that their session may count as fallen: a person admitted them, or they are in doubt. */
  upheld: (tenant: string, session: string) => `upheld:${tenant}/${session}`,
  vetoes: (tenant: string, mark: string) => `vetoes:${tenant}/${mark}`,
  withheld: (tenant: string, mark: string) => `withheld:${tenant}/${mark}`,
  derived: (tenant: string, id: string) => `derived:${tenant}/${id}`,
  /** The memories that derive from this statement, in whichever session it was made. */
  builtOn: (tenant: string, text: string): string =>
    memoryKeys.derived(tenant, statementId(tenant, normalise(text))),
  ofMemory: (kind: Kind, tenant: string, id: string) => `${kind}-of:${tenant}/${id}`,
  ofSession: (kind: Kind, tenant: string, session: string) => `${kind}-in:${tenant}/${session}`,
  vault: (tenant: string, digest: string) => `vault:${tenant}/${digest}`,
  sharing: (tenant: string, digest: string) => `sharing:${tenant}/${digest}`,
};

export type Posting = [key: string, score: number, member: string];

const listing = (index: IndexName, listed: Listed, score: number): Posting[] =>
  [allTenants, listed[0]].map((scope) => [keys.index(index, scope), score, JSON.stringify(listed)]);

function keysOfHeld(tenant: string, { text, write, repeat }: Memory): string[] {
  const names = [memoryKeys.alike(tenant, 'held', exactMark(everyone, text), repeat)];
  if (write) names.push(memoryKeys.ofWrite(tenant, write, 'all'));
  if (write && !repeat) names.push(memoryKeys.ofWrite(tenant, write, 'new'));
  return names;
}

function keysOfAdmitted(tenant: string, memory: Memory): string[] {
  const { text, session, repeat, admission, doubt } = memory;
  const audience = audienceOf(memory.said);
  const names = [audience, anyone].map((whom) =>
    memoryKeys.alike(tenant, 'admitted', exactMark(whom, text), repeat),
  );
  if (doubt || !admission?.evidence) names.push(memoryKeys.upheld(tenant, session));
  const terms = repeat ? [] : ['', ...termsOf(text)];
  return [...names, ...terms.map((term) => memoryKeys.term(tenant, audience, term))];
}

export const isQueued = ({ verdict, repeat, behind, doubt }: Memory): boolean =>
  doubt !== undefined || (verdict === 'held' && !repeat && !behind);

function postingsOfMemory(tenant: string, id: string, memory: Memory): Posting[] {
  const { session, agent, text, verdict, requestedMs, objection, doubt } = memory;
  const audience = audienceOf(memory.said);
  const listed: Listed = [tenant, session, agent, id];
  const under = (names: string[], score = requestedMs) =>
    names.map((key): Posting => [key, score, id]);
  const twins = (state: 'admitted' | 'retracted') =>
    [audience, anyone].map((whom) => memoryKeys.twins(state, tenant, whom, text));
  return [
    under([
      memoryKeys.ofSession('memory', tenant, session),
      memoryKeys.ofText(tenant, text),
      ...memory.derivedFrom.map((from) => memoryKeys.derived(tenant, from)),
    ]),
    verdict === 'held' ? under(keysOfHeld(tenant, memory)) : [],
    verdict === 'admitted' ? under(keysOfAdmitted(tenant, memory)) : [],
    verdict === 'admitted' || verdict === 'retracted' ? under(twins(verdict)) : [],
    objection?.refutes
      ? under([memoryKeys.twins('refuted', tenant, audience, text)], objection.logMs)
      : [],
    isQueued(memory) ? listing('review', listed, doubt?.logMs ?? requestedMs) : [],
    verdict === 'retracted' || verdict === 'rejected'
      ? listing(verdict, listed, objection?.logMs ?? requestedMs)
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
    'memory-evidence': (tenant, name, { id, hash: digest, shared }) => [
      [memoryKeys.ofMemory('memory-evidence', tenant, id), 0, name],
      [memoryKeys[shared ? 'sharing' : 'vault'](tenant, digest), 0, name],
    ],
    'memory-veto': (tenant, name, { mark, logMs }) => [
      [memoryKeys.vetoes(tenant, mark), logMs, name],
    ],
    'memory-deletion': (tenant, name, { logMs, withheld = [] }) =>
      withheld.map((mark) => [memoryKeys.withheld(tenant, mark), logMs, name]),
  };
