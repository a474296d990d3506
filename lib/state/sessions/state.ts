import { incidents } from '../../core/incidents.ts';
import { Session } from '../../core/session.ts';
import { Fatal } from '../../platform/log/log.ts';
import type { Write } from '../../platform/store/store.ts';
import { sessionKey } from '../wire/messages.ts';
import { compress, expand } from './compression.ts';
import { keys, sessionFormat } from './layout.ts';
import { limits } from './limits.ts';

/*
 * A session's map has a field `table:id` for each row. Most rows soon stop changing, so now and then
 * they are gathered into one compressed field, `packed`. A row's own field is newer than its copy
 * there, and an empty one marks a row that was deleted since.
 */

/** Only the last page of seen ids is ever written again. */
const pageIds = 24;
const page = Buffer.alloc(8 * pageIds);

function pushSeen({ seen: { fingerprints } }: Session, savedEvents: number, fields: unknown[]) {
  if (savedEvents === fingerprints.length) return;
  const first = savedEvents - (savedEvents % pageIds);
  for (let from = first; from < fingerprints.length; from += pageIds) {
    const count = Math.min(pageIds, fingerprints.length - from);
    for (let i = 0; i < count; i++) page.writeDoubleLE(fingerprints[from + i] as number, 8 * i);
    fields.push(`seen:${from}`, page.toString('base64', 0, 8 * count));
  }
}

const stateKey = ({ tenant, id }: Session) => keys.state(sessionKey(tenant, id));

/** Adds the writes that store what changed in a session since it had `savedEvents` events, and marks it saved. */
export function save(session: Session, savedEvents: number, writes: Write[]): void {
  const key = stateKey(session);
  const set: Write = [
    'set',
    key,
    'head',
    JSON.stringify(session.head),
    'format',
    `${sessionFormat}`,
  ];
  pushSeen(session, savedEvents, set);
  const gone: string[] = [];
  for (const [table, changed] of session.changed ?? []) {
    for (const [id, existed] of changed) {
      const row = session.tables[table]?.get(id);
      if (row !== undefined) set.push(`${table}:${id}`, JSON.stringify(row));
      else if (existed && session.packed?.get(table)?.has(id)) set.push(`${table}:${id}`, '');
      else if (existed) gone.push(`${table}:${id}`);
    }
  }
  session.changed = undefined;
  writes.push(set);
  if (gone.length > 0) writes.push(['unset', key, ...gone]);
}

/** Every field of a session, with nothing packed. */
export function fieldsOf(session: Session, tables = Object.keys(session.tables)): string[] {
  const fields = ['head', JSON.stringify(session.head), 'format', `${sessionFormat}`];
  pushSeen(session, 0, fields);
  for (const table of tables) {
    for (const [id, row] of session.tables[table] ?? [])
      fields.push(`${table}:${id}`, JSON.stringify(row));
  }
  return fields;
}

/** Packing rewrites the whole session, so a large one is left as it is. */
export function isDueForPacking(session: Session, savedEvents: number): boolean {
  const { count } = session.seen;
  const round = (events: number) => Math.floor(events / limits.packEveryEvents);
  if (round(count) === round(savedEvents) || count > limits.packedEvents) return false;
  const rows = Object.values(session.tables).reduce((sum, { size }) => sum + size, 0);
  return rows <= limits.packedRows;
}

type Packed = [table: string, rows: [id: string, row: unknown][]][];

const idsOf = (packed: Packed) =>
  new Map(packed.map(([table, rows]) => [table, new Set(rows.map(([id]) => id))]));

/** The writes that replace a session's map by a packed one. Lists read incidents one by one, so those stay apart. */
export function pack(session: Session, otherFields: string[]): Write[] {
  const packed: Packed = Object.entries(session.tables)
    .filter(([table]) => table !== incidents.name)
    .map(([table, rows]) => [table, [...rows]]);
  session.packed = idsOf(packed);
  session.changed = undefined;
  const fields = [...fieldsOf(session, [incidents.name]), ...otherFields];
  const bytes = compress(JSON.stringify(packed), 'tightly');
  return [
    ['drop', stateKey(session)],
    ['set', stateKey(session), ...fields, 'packed', bytes.toString('base64')],
  ];
}

function checkFormat(format: number): void {
  if (format > sessionFormat)
    throw new Fatal(
      `A session is stored in format ${format}, and this release reads up to ${sessionFormat}. Upgrade Debtwatch.`,
    );
}

/** An empty session for a key. */
export function sessionAt(key: string): Session {
  const slash = key.indexOf('/');
  return new Session(key.slice(0, slash), key.slice(slash + 1), '');
}

/** The session in a `keys.state` map, unless there is none or it is archived. */
export function load(key: string, fields: Map<string, string>): Session | undefined {
  const head = fields.get('head');
  if (!head) return undefined;
  checkFormat(Number(fields.get('format')));
  const session = sessionAt(key);
  session.head = JSON.parse(head);
  for (let from = 0; fields.has(`seen:${from}`); from += pageIds) {
    const bytes = page.write(fields.get(`seen:${from}`) as string, 'base64');
    for (let at = 0; at < bytes; at += 8) session.seen.fingerprints.push(page.readDoubleLE(at));
  }
  if (fields.has('packed')) {
    const packed: Packed = JSON.parse(expand(Buffer.from(`${fields.get('packed')}`, 'base64')));
    for (const [table, rows] of packed) session.tables[table] = new Map(rows);
    session.packed = idsOf(packed);
  }
  for (const [field, row] of fields) {
    const colon = field.indexOf(':');
    const table = field.slice(0, colon);
    if (colon < 0 || table === 'seen') continue;
    session.tables[table] ??= new Map();
    if (row) session.tables[table].set(field.slice(colon + 1), JSON.parse(row));
    else session.tables[table].delete(field.slice(colon + 1));
  }
  return session;
}
