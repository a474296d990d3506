import { type Event, eventFields, MalformedEvent, parseEvent } from '../../events/events.ts';

/** Debtwatch's own records on the event topic. They travel there so that they take effect at one place in the order. */
export type Command =
  | { type: 'clock.ticked' }
  | { type: 'rules.applied'; at: string; rules: string }
  | { type: 'session.deleted'; at: string; session: string }
  | { type: 'session.kept'; at: string; session: string };

/** One record of the event topic. */
export interface Message {
  tenant: string;
  by?: string;
  body: Event | Command;
}

/** A tenant has no slash, so a key names one session of one tenant. */
export const isTenant = (name: string): boolean => /^[\p{L}\p{N}_.@-]{1,100}$/u.test(name);
export const tenantRule =
  'must be up to 100 letters, digits, dots, dashes, underscores and @ signs';

/** The record's key, and the session's name in the Store. */
export const sessionKey = (tenant: string, session: string): string => `${tenant}/${session}`;

/** For each type, the Avro field that holds its details, and their names. */
const layouts = new Map(
  Object.entries({ ...eventFields, 'rules.applied': { rules: true } }).map(([type, fields]) => [
    type,
    {
      details: type.replace(/\.(\w)/, (_, initial: string) => initial.toUpperCase()),
      fields: Object.keys(fields),
    },
  ]),
);

export function toAvro({ tenant, by, body }: Message): object {
  const { session = '', agent = '', id = '', type, source, at, backfill } = body as Partial<Event>;
  const record: Record<string, unknown> = {
    tenant,
    session,
    agent,
    id,
    type,
    source,
    at,
    backfill,
    by,
  };
  const layout = layouts.get(body.type);
  if (layout) record[layout.details] = body;
  return record;
}

/** Throws `MalformedEvent` for what HTTP would answer with 400. */
export function fromAvro(record: Record<string, unknown>): Message {
  const { type, id, session, agent, source, at, backfill } = record;
  const tenant = record.tenant as string;
  const body: Record<string, unknown> = { id, session, agent, type, source };
  if (at !== null) body.at = at;
  if (backfill !== null) body.backfill = backfill;
  const layout = layouts.get(type as string);
  const details = layout && (record[layout.details] as Record<string, unknown> | null | undefined);
  if (layout && details)
    for (const field of layout.fields) if (details[field] !== null) body[field] = details[field];

  if (
    type === 'clock.ticked' ||
    type === 'rules.applied' ||
    type === 'session.deleted' ||
    type === 'session.kept'
  )
    return { tenant, body: body as Command };
  if (!isTenant(tenant)) throw new MalformedEvent('tenant', tenantRule);
  return { tenant, by: (record.by as string | null) ?? undefined, body: parseEvent(body) };
}
