import { z } from 'zod';
import { kindNames } from '../core/signals.ts';
import { MalformedEvent, parseEvent } from '../events/events.ts';
import { parseJson } from '../formats/common/json.ts';

/** Episodes are sampled at a different rate in each: flagged, unflagged in a session with incidents, or in one without. */
export const strata = ['flagged', 'nearby', 'quiet'] as const;
export type Stratum = (typeof strata)[number];

const count = z.int().nonnegative();
/** Data tools write a space for the T, and a zone without its colon. */
const time = z
  .string()
  .transform((text) => text.replace(/(?<=^.{10}) /, 'T').replace(/(?<=[+-]\d\d)(?=\d\d$)/, ':'))
  .pipe(
    z.iso.datetime({
      offset: true,
      error: 'must be an ISO 8601 time with a zone, as in 2026-03-02T09:00:00Z',
    }),
  );
const event = z.unknown().transform((value, context) => {
  try {
    return parseEvent(value);
  } catch (error) {
    if (!(error instanceof MalformedEvent)) throw error;
    context.addIssue(error.message);
    return z.NEVER;
  }
});

/** `timeline` ties the lines of one session together. */
const common = {
  version: z.literal(1, 'this release reads version 1, written as a number'),
  tenant: z.string(),
  timeline: z.string(),
};

const line = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('session'),
    ...common,
    session: z.string(),
    project: z.string().optional(),
    events: z.array(z.object({ timeMs: z.number().nonnegative(), event })),
  }),
  z.object({
    type: z.literal('label'),
    ...common,
    by: z.string(),
    at: time,
    episode: z.string(),
    span: z.object({ from: count, to: count, endMs: z.number().nonnegative() }),
    /** The faults that the labeller saw, or null for "cannot tell". */
    faults: z.array(z.enum(kindNames)).nullable(),
    stratum: z.enum(strata),
    /** The draw that picked the episode, and its estimate of the episodes in each stratum. */
    draw: z.object({
      id: z.string(),
      population: z.record(z.enum(strata), z.number().nonnegative()),
    }),
  }),
  z.object({
    type: z.literal('dismissal'),
    ...common,
    by: z.string().optional(),
    kind: z.enum(kindNames),
    subject: z.string(),
    reason: z.string(),
  }),
]);

/** One line of an export. */
export type Line = z.output<typeof line>;
export type LineOf<Type extends Line['type']> = Extract<Line, { type: Type }>;

/** The lines of one or more exports. Where exports overlap, each thing counts once, in its latest form. */
export class Labels {
  readonly sessions = new Map<string, LineOf<'session'>>();
  readonly blind = new Map<string, LineOf<'label'>>();
  readonly dismissals = new Map<string, LineOf<'dismissal'>>();

  /** Throws an error that names the field at fault. */
  read(text: string): void {
    if (!text.startsWith('{')) throw new Error('an export has one JSON object on each line');
    const result = line.safeParse(parseJson(text));
    if (result.success) this.add(result.data);
    else
      throw new Error(
        `${result.error.issues[0]?.path.join('.') || 'line'}: ${result.error.issues[0]?.message}`,
      );
  }

  add(given: Line): void {
    if (given.type === 'session') {
      const known = this.sessions.get(given.timeline);
      if (!known || known.events.length < given.events.length)
        this.sessions.set(given.timeline, given);
    } else if (given.type === 'label') {
      const key = JSON.stringify([given.episode, given.by]);
      const known = this.blind.get(key);
      if (!known || Date.parse(known.at) <= Date.parse(given.at)) this.blind.set(key, given);
    } else this.dismissals.set(JSON.stringify([given.timeline, given.kind, given.subject]), given);
  }
}
