import { embedded, isObject, type Json, object, objects, string } from '../common/json.ts';
import { limits as formatLimits } from '../limits.ts';
import { limits } from './limits.ts';
import { tooDeep } from './schema.ts';

/** An event of a span, or a log record with its body's fields among the attributes. */
export interface WireEvent {
  name: string;
  attributes: Json;
}

/** A span as OTLP carries it. Ids are lower-case hex, and empty where absent or invalid. */
export interface WireSpan {
  trace: string;
  id: string;
  parent: string;
  /** Its parent is in another process. */
  remote: boolean;
  name: string;
  startMs: number;
  endMs: number;
  /** The status message, if the status is an error. */
  error?: string;
  attributes: Json;
  resource: Json;
  /** The instrumentation that made it. */
  scope: string;
  events: WireEvent[];
}

/** A log record, with the ids of the span in which it was written. */
export interface WireLog extends WireEvent {
  trace: string;
  span: string;
  timeMs: number;
  resource: Json;
}

function plain(any: unknown, depth: number): unknown {
  if (depth > formatLimits.jsonDepth) throw tooDeep();
  const { stringValue, boolValue, intValue, doubleValue, arrayValue, kvlistValue } = object(any);
  if (arrayValue) return objects(object(arrayValue).values).map((item) => plain(item, depth + 1));
  if (kvlistValue) return attributesOf(object(kvlistValue).values, depth + 1);
  if (typeof intValue === 'string') return Number.isSafeInteger(+intValue) ? +intValue : intValue;
  return stringValue ?? boolValue ?? intValue ?? doubleValue;
}

const attributesOf = (pairs: unknown, depth = 0): Json =>
  Object.fromEntries(
    objects(pairs).map(({ key, value }) => [string(key) ?? '', plain(value, depth)]),
  );

const hexOf = (id: unknown, digits: number) =>
  typeof id === 'string' && id.length === digits && /^[\da-f]+$/i.test(id) && /[^0]/.test(id)
    ? id.toLowerCase()
    : '';

export const numberOf = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? Number(value) : 0;

/** To the microsecond, which a double holds. */
function msOf(nanoseconds: unknown): number {
  const ms = Math.round(numberOf(nanoseconds) / 1000) / 1000;
  return ms > 0 && ms < Date.UTC(10_000, 0) ? ms : 0;
}

const remoteParentFlag = 0x200;

function spanOf(span: Json, resource: Json, scope: string): WireSpan {
  const { code, message } = object(span.status);
  const startMs = msOf(span.startTimeUnixNano) || msOf(span.endTimeUnixNano);
  return {
    trace: hexOf(span.traceId, 32),
    id: hexOf(span.spanId, 16),
    parent: hexOf(span.parentSpanId, 16),
    remote: (numberOf(span.flags) & remoteParentFlag) !== 0,
    name: string(span.name) ?? '',
    startMs,
    endMs: Math.max(startMs, msOf(span.endTimeUnixNano)),
    error:
      numberOf(code) === 2 || code === 'STATUS_CODE_ERROR' ? (string(message) ?? '') : undefined,
    attributes: attributesOf(span.attributes),
    resource,
    scope,
    events: objects(span.events).map(({ name, attributes }) => ({
      name: string(name) ?? '',
      attributes: attributesOf(attributes),
    })),
  };
}

export const invalidSpans = 'a span needs a trace id of 32 hex digits, a span id of 16, and a time';

function logOf(record: Json, resource: Json): WireLog {
  const attributes = attributesOf(record.attributes);
  const body = plain(record.body, 0);
  return {
    trace: hexOf(record.traceId, 32),
    span: hexOf(record.spanId, 16),
    timeMs: msOf(record.timeUnixNano) || msOf(record.observedTimeUnixNano),
    name: string(record.eventName) ?? string(attributes['event.name']) ?? '',
    attributes: { ...attributes, ...embedded(body) },
    resource,
  };
}

/** The items of a request, which nests them under resources and scopes in lists of these names. */
function itemsOf<Item>(
  request: unknown,
  [resources, scopes, items]: [string, string, string],
  read: (item: Json, resource: Json, scope: string) => Item,
): Item[] {
  if (
    !isObject(request) ||
    !(Array.isArray(request[resources]) || Object.keys(request).length === 0)
  )
    throw new Error(`${resources}: must be a list`);
  const listed = objects(request[resources]).flatMap((group) => {
    const resource = attributesOf(object(group.resource).attributes);
    return objects(group[scopes]).map((inner) => ({
      resource,
      scope: string(object(inner.scope).name) ?? '',
      items: objects(inner[items]),
    }));
  });
  if (listed.reduce((sum, group) => sum + group.items.length, 0) > limits.requestSpans)
    throw new RangeError(`holds more than ${limits.requestSpans} ${items}`);
  return listed.flatMap((group) => group.items.map((it) => read(it, group.resource, group.scope)));
}

/** The spans of a request, and how many others were `invalidSpans`. */
export function spansOf(request: unknown): { spans: WireSpan[]; rejected: number } {
  const all = itemsOf(request, ['resourceSpans', 'scopeSpans', 'spans'], spanOf);
  const spans = all.filter(({ trace, id, startMs }) => trace && id && startMs);
  return { spans, rejected: all.length - spans.length };
}

export const logsOf = (request: unknown): WireLog[] =>
  itemsOf(request, ['resourceLogs', 'scopeLogs', 'logRecords'], logOf);
