import { z } from 'zod';
import { limits } from './limits.ts';

export const sources = ['agent', 'hook', 'observer', 'human'] as const;
export type Source = (typeof sources)[number];

const id = z.string().min(1).max(limits.idChars);
const ids = z.array(id).max(limits.references);
const text = z.string().max(limits.textChars);
const statement = z.string().max(limits.statementChars).regex(/\S/, 'must not be blank');
const whole = z.int().max(limits.wholeNumber);
const outcome = z.enum(['ok', 'failed', 'unknown']);

const common = {
  id,
  // It picks the partition, so it has to come through UTF-8 unchanged.
  session: id.regex(/^\P{Cs}*$/u, 'must not hold half of a surrogate pair'),
  agent: id,
  at: z.iso
    .datetime({
      offset: true,
      error: 'must be an ISO 8601 time with a zone, as in 2026-03-02T09:00:00Z',
    })
    .optional(),
  source: z.enum(sources).default('agent'),
  backfill: z.boolean().optional(),
};

/** The fields of each event type, besides the common ones. */
export const eventFields = {
  'session.started': {
    parent: id.optional(),
    project: id.optional(),
    user: id.optional(),
    /** What the sender knows that its record cannot show. The report repeats it. */
    gaps: z.array(z.string().max(limits.excerptChars)).max(10).optional(),
    /** The sender cannot see permission prompts, so a pending call may be waiting for a person. */
    hidesPrompts: z.boolean().optional(),
    /** The conversation had turns before this session's first, so the agent may recall work that is not in it. */
    continued: z.boolean().optional(),
  },
  'session.ended': {},
  'user.message': {
    text,
    /** It was said in a group chat, and not to the agent, so it needs no reply. */
    overheard: z.boolean().optional(),
  },
  'agent.message': { text },
  'turn.ended': { how: z.enum(['completed', 'cut', 'interrupted']) },
  'turn.waiting': {},
  'action.started': {
    action: id,
    tool: id,
    input: text,
    dependsOn: ids.optional(),
    risk: z.enum(['high']).optional(),
    tests: z.object({ hypothesis: id, expect: z.string().max(limits.statementChars) }).optional(),
  },
  'action.finished': { action: id, outcome, output: text },
  'evidence.recorded': {
    content: text,
    /** The content is a message of the user, told to the memory gate ahead of its turn. */
    fromUser: z.boolean().optional(),
  },
  'hypothesis.declared': {
    hypothesis: id,
    statement,
    kind: z.enum(['assumption', 'inference', 'recall']).optional(),
    derivedFrom: ids.optional(),
  },
  'hypothesis.contradicted': { hypothesis: id, evidence: id },
  'hypothesis.verified': { hypothesis: id, evidence: id, statement },
  'hypothesis.revised': { hypothesis: id, statement },
  'hypothesis.withdrawn': { hypothesis: id },
  'hypothesis.adopted': { hypothesis: id },
  'progress.verified': { evidence: id },
  'task.started': {
    task: id,
    estimateMs: whole.nonnegative().optional(),
    delegatedTo: id.optional(),
  },
  'task.finished': { task: id, outcome: outcome.optional() },
  'memory.requested': { memory: id, text: statement, basis: ids.optional() },
  'memory.recalled': { memory: id, text: statement },
  'events.dropped': { count: whole.positive() },
  'incident.dismissed': { kind: id, subject: id, reason: statement },
  'incident.restored': { kind: id, subject: id },
  'incident.seen': { kind: id, subject: id },
  'advice.given': { text: statement },
} as const;

type Fields = typeof eventFields;
export type EventType = keyof Fields;
type Output<Shape extends z.ZodRawShape> = keyof Shape extends never
  ? unknown
  : z.output<z.ZodObject<Shape>>;
/** An event without the fields that every event has. */
export type EventBody = { [T in EventType]: { type: T } & Output<Fields[T]> }[EventType];
export type Event = Output<typeof common> & EventBody;
export type EventOf<T extends EventType> = Extract<Event, { type: T }>;

const schemas = new Map<unknown, z.ZodType>(
  Object.entries(eventFields).map(([type, fields]) => [
    type,
    z.object({ ...common, type: z.literal(type), ...fields }),
  ]),
);

export class MalformedEvent extends Error {
  readonly field: string;

  constructor(field: string, problem: string) {
    super(`${field}: ${problem}`);
    this.field = field;
  }
}

/** Spellings that can only mean one thing: null for absent, another letter case, and other forms of an ISO time. */
function respell(given: object): Record<string, unknown> {
  const event = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  for (const field of ['type', 'source', 'how', 'outcome', 'risk', 'kind']) {
    if (typeof event[field] === 'string') event[field] = event[field].trim().toLowerCase();
  }
  if (typeof event.at === 'string' && event.at.length < 64) {
    event.at = event.at
      .trim()
      .toUpperCase()
      .replace(
        /^(\d{4})[-/]?(\d\d)[-/]?(\d\d)[T ](\d\d):?(\d\d):?(\d\d)?/,
        (_, y, mo, d, h, mi, s = '00') => `${y}-${mo}-${d}T${h}:${mi}:${s}`,
      )
      .replace(',', '.')
      .replace(/ ?(UTC|GMT)$/, 'Z')
      .replace(
        /(:[\d.]+) ?([+-]\d\d):?(\d\d)?$/,
        (_, seconds, h, mi = '00') => `${seconds}${h}:${mi}`,
      );
  }
  return event;
}

/** The event that a JSON value describes. Throws `MalformedEvent`, which names the field at fault. */
export function parseEvent(value: unknown): Event {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new MalformedEvent('event', 'must be an object');
  const asWritten = schemas.get((value as { type?: unknown }).type)?.safeParse(value);
  if (asWritten?.success) return asWritten.data as Event;

  const respelt = respell(value);
  const result = schemas.get(respelt.type)?.safeParse(respelt);
  if (!result) {
    const named = typeof respelt.type === 'string' && JSON.stringify(respelt.type.slice(0, 60));
    throw new MalformedEvent('type', named ? `${named} is not a known event type` : 'is required');
  }
  if (result.success) return result.data as Event;
  const [issue] = result.error.issues;
  throw new MalformedEvent(issue?.path.join('.') ?? 'event', issue?.message ?? 'is invalid');
}

export const isExternal = (event: { source: Source }): boolean => event.source !== 'agent';
