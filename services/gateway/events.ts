import type { FastifyInstance } from 'fastify';
import { type Event, MalformedEvent, parseEvent } from '../../lib/events/events.ts';
import { parseJson } from '../../lib/formats/common/json.ts';
import { limits as otlpLimits } from '../../lib/formats/otlp/limits.ts';
import { callerOf, HttpError, tenantOf, textOf } from '../../lib/state/requests.ts';
import { senders } from '../../lib/state/roles.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { limits } from './limits.ts';

const tooMany = () => new HttpError(413, `a request has at most ${limits.requestEvents} events`);

function parse(text: string, place: string): unknown {
  try {
    return parseJson(text, otlpLimits.bodyContainers);
  } catch (error) {
    throw new HttpError(
      400,
      `${place} ${error instanceof RangeError ? 'is too complex:' : 'is not JSON:'} ${(error as Error).message}`,
    );
  }
}

/** One event, an array of them, or JSON Lines: a first line that closes an object, with another object after it. */
function valuesOf(body: string): unknown[] {
  if (!/^\s*\{[^\n]*\}[ \t\r]*\n\s*\S/.test(body) || /^\s*\{[^\n]*\n\s*[,}\]]/.test(body)) {
    const value = parse(body, 'the body');
    return Array.isArray(value) ? value : [value];
  }
  const values: unknown[] = [];
  for (const { 0: line } of body.matchAll(/\S[^\n]*/g)) {
    if (values.length >= limits.requestEvents) throw tooMany();
    const value = parse(line, `event ${values.length + 1}`);
    // Checked line by line, so that a body of junk is refused before all of it is in memory.
    values.push(
      typeof (value as Partial<Event> | null)?.type === 'string'
        ? value
        : eventOf(value, values.length),
    );
  }
  return values;
}

function eventOf(value: unknown, index: number): Event {
  try {
    return parseEvent(value);
  } catch (error) {
    if (!(error instanceof MalformedEvent)) throw error;
    throw new HttpError(400, `event ${index + 1}: ${error.message}`, { field: error.field, index });
  }
}

/** It names the field and not the message, which may quote what was sent. */
const refusalOf = ({ statusCode, details: { field } }: HttpError) =>
  `requests refused with ${statusCode}${field ? ` over the field "${field}"` : ''}`;

export function eventRoutes(
  { tokens, intake, sources, publisher }: Runtime,
  app: FastifyInstance,
): void {
  app.post('/v1/events', async (request, reply) => {
    const caller = await callerOf(tokens, request, ...senders);
    const tenant = tenantOf(caller, request);
    try {
      // Before the body is parsed, so that turning a request away costs little.
      publisher.checkRoom();
      intake.throttle(tenant, 0);
      const values = valuesOf(await textOf(request));
      if (values.length > limits.requestEvents) throw tooMany();
      await intake.accept(caller, tenant, values.map(eventOf));
      return reply.code(202).send({ accepted: values.length });
    } catch (error) {
      if (error instanceof HttpError) sources.note(caller, { ignored: { [refusalOf(error)]: 1 } });
      throw error;
    }
  });
}
