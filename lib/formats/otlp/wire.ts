import protobuf from 'protobufjs/minimal.js';
import { isObject, type Json, object, objects, string } from '../common/json.ts';
import { limits as formatLimits } from '../limits.ts';
import { limits } from './limits.ts';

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
  events: { name: string; attributes: Json }[];
}

const asText = (reader: protobuf.Reader) => reader.string();
const asHex = (reader: protobuf.Reader) => Buffer.from(reader.bytes()).toString('hex');
/** Each with its wire type. */
const scalars = {
  text: [2, asText],
  hex: [2, asHex],
  bool: [0, (reader) => reader.bool()],
  int: [0, (reader) => `${reader.int64()}`],
  double: [1, (reader) => reader.double()],
  fixed32: [5, (reader) => reader.fixed32()],
  fixed64: [1, (reader) => `${BigInt(reader.fixed32()) + (BigInt(reader.fixed32()) << 32n)}`],
} satisfies Record<string, [number, (reader: protobuf.Reader) => unknown]>;

type Field = [name: string, type: string, repeated?: true];
/** The fields that are read, by their numbers in opentelemetry-proto, with the names that its JSON form gives them. */
const messages: Record<string, Record<number, Field>> = {
  Request: { 1: ['resourceSpans', 'ResourceSpans', true] },
  ResourceSpans: { 1: ['resource', 'Resource'], 2: ['scopeSpans', 'ScopeSpans', true] },
  Resource: { 1: ['attributes', 'KeyValue', true] },
  ScopeSpans: { 2: ['spans', 'Span', true] },
  Span: {
    1: ['traceId', 'hex'],
    2: ['spanId', 'hex'],
    4: ['parentSpanId', 'hex'],
    5: ['name', 'text'],
    7: ['startTimeUnixNano', 'fixed64'],
    8: ['endTimeUnixNano', 'fixed64'],
    9: ['attributes', 'KeyValue', true],
    11: ['events', 'Event', true],
    15: ['status', 'Status'],
    16: ['flags', 'fixed32'],
  },
  Event: { 2: ['name', 'text'], 3: ['attributes', 'KeyValue', true] },
  Status: { 2: ['message', 'text'], 3: ['code', 'int'] },
  KeyValue: { 1: ['key', 'text'], 2: ['value', 'AnyValue'] },
  AnyValue: {
    1: ['stringValue', 'text'],
    2: ['boolValue', 'bool'],
    3: ['intValue', 'int'],
    4: ['doubleValue', 'double'],
    5: ['arrayValue', 'ArrayValue'],
    6: ['kvlistValue', 'KeyValueList'],
  },
  ArrayValue: { 1: ['values', 'AnyValue', true] },
  KeyValueList: { 1: ['values', 'KeyValue', true] },
};

const tooDeep = () => new RangeError(`nested more than ${formatLimits.jsonDepth} levels deep`);

/** A protobuf request in OTLP's JSON form. Messages are counted as they are read, since two bytes make an object. */
export function fromProtobuf(bytes: Uint8Array): Json {
  const reader = protobuf.Reader.create(bytes);
  let count = 0;
  function read(type: string, end: number, depth: number): Json {
    if (depth > formatLimits.jsonDepth) throw tooDeep();
    if (++count > limits.traceContainers)
      throw new RangeError(`holds more than ${limits.traceContainers} messages`);
    const message: Record<string, unknown> = {};
    while (reader.pos < end) {
      const tag = reader.uint32();
      const field = messages[type]?.[tag >>> 3];
      if (tag >>> 3 === 0 || (tag & 7) === 3)
        throw new Error(`an invalid tag before byte ${reader.pos}`);
      if (!field) {
        reader.skipType(tag & 7);
        continue;
      }
      const [name, inner, repeated] = field;
      const [wireType, scalar] = scalars[inner as keyof typeof scalars] ?? [2];
      if ((tag & 7) !== wireType) throw new Error(`${name} has the wrong wire type`);
      const value = scalar ? scalar(reader) : read(inner, reader.uint32() + reader.pos, depth + 1);
      message[name] ??= repeated && [];
      if (repeated) (message[name] as unknown[]).push(value);
      else message[name] = value;
    }
    if (reader.pos > end) throw new Error(`a field runs past the end of its ${type}`);
    return message;
  }
  return read('Request', bytes.length, 0);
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

const numberOf = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? Number(value) : 0;

/** To the microsecond, which a double holds. */
function msOf(nanoseconds: unknown): number {
  const ms = Math.round(numberOf(nanoseconds) / 1000) / 1000;
  return ms > 0 && ms < Date.UTC(10_000, 0) ? ms : 0;
}

const remoteParentFlag = 0x200;

function spanOf(span: Json, resource: Json): WireSpan {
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
    events: objects(span.events).map(({ name, attributes }) => ({
      name: string(name) ?? '',
      attributes: attributesOf(attributes),
    })),
  };
}

export const invalidSpans = 'a span needs a trace id of 32 hex digits, a span id of 16, and a time';

/** The spans of a request, and how many others were `invalidSpans`. */
export function spansOf(request: unknown): { spans: WireSpan[]; rejected: number } {
  if (
    !isObject(request) ||
    !(Array.isArray(request.resourceSpans) || Object.keys(request).length === 0)
  ) {
    throw new Error('resourceSpans: must be a list');
  }
  const listed = objects(request.resourceSpans).map(({ resource, scopeSpans }) => ({
    resource,
    spans: objects(scopeSpans).flatMap(({ spans }) => objects(spans)),
  }));
  const count = listed.reduce((sum, { spans }) => sum + spans.length, 0);
  if (count > limits.requestSpans)
    throw new RangeError(`holds more than ${limits.requestSpans} spans`);
  const spans = listed
    .flatMap(({ resource, spans }) => {
      const attributes = attributesOf(object(resource).attributes);
      return spans.map((span) => spanOf(span, attributes));
    })
    .filter(({ trace, id, startMs }) => trace && id && startMs);
  return { spans, rejected: count - spans.length };
}

/** `ExportTraceServiceResponse`, in protobuf. */
export function protobufResponse(rejected: number): Uint8Array {
  const writer = protobuf.Writer.create();
  if (rejected > 0)
    writer
      .uint32(0x0a)
      .fork()
      .uint32(0x08)
      .int64(rejected)
      .uint32(0x12)
      .string(invalidSpans)
      .ldelim();
  return writer.finish();
}

/** `google.rpc.Status`, in protobuf. OTLP leaves its code unused. */
export const protobufStatus = (message: string): Uint8Array =>
  protobuf.Writer.create().uint32(0x12).string(message).finish();
