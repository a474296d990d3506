import protobuf from 'protobufjs/minimal.js';
import type { Json } from '../common/json.ts';
import { limits as formatLimits } from '../limits.ts';
import { limits } from './limits.ts';

/** What OTLP carries, by the names in its paths. */
export const signals = ['traces', 'logs', 'metrics'] as const;
export type Signal = (typeof signals)[number];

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
  traces: { 1: ['resourceSpans', 'ResourceSpans', true] },
  logs: { 1: ['resourceLogs', 'ResourceLogs', true] },
  metrics: {},
  ResourceLogs: { 1: ['resource', 'Resource'], 2: ['scopeLogs', 'ScopeLogs', true] },
  ScopeLogs: { 1: ['scope', 'Scope'], 2: ['logRecords', 'LogRecord', true] },
  LogRecord: {
    1: ['timeUnixNano', 'fixed64'],
    5: ['body', 'AnyValue'],
    6: ['attributes', 'KeyValue', true],
    9: ['traceId', 'hex'],
    10: ['spanId', 'hex'],
    11: ['observedTimeUnixNano', 'fixed64'],
    12: ['eventName', 'text'],
  },
  Scope: { 1: ['name', 'text'] },
  ResourceSpans: { 1: ['resource', 'Resource'], 2: ['scopeSpans', 'ScopeSpans', true] },
  Resource: { 1: ['attributes', 'KeyValue', true] },
  ScopeSpans: { 1: ['scope', 'Scope'], 2: ['spans', 'Span', true] },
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

export const tooDeep = () =>
  new RangeError(`nested more than ${formatLimits.jsonDepth} levels deep`);

/** A protobuf request in OTLP's JSON form. Messages are counted as they are read, since two bytes make an object. */
export function fromProtobuf(bytes: Uint8Array, signal: Signal = 'traces'): Json {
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
  return read(signal, bytes.length, 0);
}

/** The response to an export, which is alike for every signal. With no message it is a plain success. */
export function protobufResponse(rejected: number, message?: string): Uint8Array {
  const writer = protobuf.Writer.create();
  if (message)
    writer.uint32(0x0a).fork().uint32(0x08).int64(rejected).uint32(0x12).string(message).ldelim();
  return writer.finish();
}

/** `google.rpc.Status`, in protobuf. OTLP leaves its code unused. */
export const protobufStatus = (message: string): Uint8Array =>
  protobuf.Writer.create().uint32(0x12).string(message).finish();
