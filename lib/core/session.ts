import { SeenIds } from './seen.ts';

/** The small part of a session, which every event changes. */
export interface Head {
  agent: string;
  parent?: string;
  project?: string;
  user?: string;
  /** The start of its first request. */
  title?: string;
  /** The name on the credential that sent its first event. */
  openedBy?: string;
  phase: 'live' | 'ended' | 'expired';
  /** Session time. Zero until an event brings a time. */
  clockMs: number;
  startedMs: number;
  /** Log time of the first and the latest event. Zero outside a log. */
  firstLogMs: number;
  lastLogMs: number;
  /** Log time less session time, as of the latest event. */
  logAheadMs: number;
  /** The latest event was history, so log time does not move the clock. */
  backfill: boolean;
  /** It was drawn for labelling, so it stays for the audit period even if nothing is wrong with it. */
  kept?: boolean;
  /** Session time at which each armed timer is due. */
  timers: Record<string, number>;
  parts: Record<string, unknown>;
}

/** All that the rules know about one session. It is plain JSON, apart from the seen ids. */
export class Session {
  readonly tenant: string;
  readonly id: string;
  head: Head;
  readonly seen = new SeenIds();
  readonly tables: Record<string, Map<string, unknown>> = {};
  /** Rows changed since the last save: for each table and id, whether the row existed then. */
  changed: Map<string, Map<string, boolean>> | undefined;

  /** For each table, the ids of the rows that the Store holds in packed form. */
  packed: Map<string, Set<string>> | undefined;

  constructor(tenant: string, id: string, agent: string) {
    this.tenant = tenant;
    this.id = id;
    this.head = {
      agent,
      phase: 'live',
      clockMs: 0,
      startedMs: 0,
      firstLogMs: 0,
      lastLogMs: 0,
      logAheadMs: 0,
      backfill: false,
      timers: {},
      parts: {},
    };
  }
}

/**
 * A rule's own piece of the head. It is stored again after every batch that touches the session, so keep it small.
 * `of` creates it when it is missing; `peek` does not, and is for readers.
 */
export function part<T>(name: string, initial: () => T) {
  return {
    of(session: Session): T {
      session.head.parts[name] ??= initial();
      return session.head.parts[name] as T;
    },
    peek: (session: Session) => session.head.parts[name] as T | undefined,
  };
}

/** Rows that are stored one by one, and only when they change. Their order does not survive a reload. */
export class Table<Row> {
  readonly name: string;

  /** The name prefixes the stored fields, so it is short and has no colon. */
  constructor(name: string) {
    this.name = name;
  }

  get(session: Session, id: string): Row | undefined {
    return session.tables[this.name]?.get(id) as Row | undefined;
  }

  size(session: Session): number {
    return session.tables[this.name]?.size ?? 0;
  }

  all(session: Session): Row[] {
    return [...(session.tables[this.name]?.values() ?? [])] as Row[];
  }

  /** Unlike `all`, it makes no list and stops at the first row that fits. */
  some(session: Session, fits: (row: Row) => unknown): boolean {
    const rows = session.tables[this.name];
    if (rows) for (const row of rows.values()) if (fits(row as Row)) return true;
    return false;
  }

  /** Also to be called after changing a row in place. */
  put(session: Session, id: string, row: Row): void {
    this.touch(session, id).set(id, row);
  }

  delete(session: Session, id: string): void {
    if (session.tables[this.name]?.has(id)) this.touch(session, id).delete(id);
  }

  private touch(session: Session, id: string): Map<string, unknown> {
    const rows = session.tables[this.name] ?? new Map<string, unknown>();
    session.tables[this.name] = rows;
    session.changed ??= new Map();
    const changed = session.changed.get(this.name) ?? new Map<string, boolean>();
    session.changed.set(this.name, changed);
    if (!changed.has(id)) changed.set(id, rows.has(id));
    return rows;
  }
}

/** An ISO time, or undefined for the zero of a session without times. */
export const isoTime = (timeMs: number): string | undefined =>
  timeMs ? new Date(timeMs).toISOString().replace('.000Z', 'Z') : undefined;
