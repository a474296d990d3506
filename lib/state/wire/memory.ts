import type { Notice, Speaker } from '../../core/memory/notices.ts';
import type { Entry } from '../memories/rows.ts';

export type Decision = 'approve' | 'reject' | 'restore' | 'delete';

/** What the memory service says to a request. A decision on a memory that has changed since gets `outdated`. */
export interface Answer {
  id: string;
  verdict: Entry['verdict'] | 'outdated';
  reason: string;
  /** The wording that is admitted. */
  text?: string;
}

/** One record of the memory topic. Its key is the tenant, so one owner decides all of a tenant's memories in order. */
export type MemoryRecord =
  | Notice
  | ({ tenant: string } & (
      | { type: 'session.deleted'; session: string; logMs: number }
      /** `version` is the one that the person saw. */
      | {
          type: 'memory.decided';
          id: string;
          version: number;
          decision: Decision;
          by: string;
          reason?: string;
          request: string;
        }
      /** A `Sweep` as JSON, with the rest of its work to do. */
      | { type: 'sweep.continued'; sweep: string }
      /** From format 1: a retraction has yet to reach the recalls from order `from` on. */
      | { type: 'retraction.continued'; id: string; version: number; from: number }
      | ({ type: 'answer'; request: string } & Answer)
      | ({ type: 'verdict'; text?: string; said?: Speaker } & Entry)
    ));

export type RecordOf<T extends MemoryRecord['type']> = Extract<MemoryRecord, { type: T }>;

const ofSession = ['id', 'session', 'agent', 'logMs', 'seq'];
/** Avro has every field optional. These are the ones that each type cannot do without. */
const required = new Map<string, string[]>(
  Object.entries({
    'memory.judged': [
      ...ofSession,
      'text',
      'hypothesis',
      'verdict',
      'reason',
      'derivedFrom',
      'outside',
    ],
    'memory.refused': ['id', 'request', 'reason'],
    'memory.recalled': ofSession,
    'recall.contradicted': [...ofSession, 'text', 'counterEvidence', 'outside'],
    'source.contradicted': [...ofSession, 'counterEvidence', 'sender'],
    'sweep.continued': ['sweep'],
    'session.deleted': ['session', 'logMs'],
    'memory.decided': ['id', 'version', 'decision', 'by', 'request'],
    'retraction.continued': ['id', 'version', 'from'],
    answer: [],
    verdict: [],
  } satisfies Record<MemoryRecord['type'], string[]>),
);

/** Throws for a record that the memory service cannot act on. */
export function checkMemoryRecord(record: MemoryRecord): void {
  const fields = required.get(record.type);
  if (!fields)
    throw new Error(`${JSON.stringify(record.type)} is not a known type of memory record`);
  const missing = fields.find((field) => !(field in record));
  if (missing) throw new Error(`${record.type} needs the field ${missing}`);
}

/** Marks what the service itself says, so that readers can pick or skip it undecoded. On an answer it holds the request's id. */
export const saysHeader = 'debtwatch-says';
