import { limits as formatLimits } from '../limits.ts';

/** What OTLP carries, by the names in its paths. */
export const signals = ['traces', 'logs', 'metrics'] as const;
export type Signal = (typeof signals)[number];

export type Field = [name: string, type: string, repeated?: true];
/** The fields that are read, by their numbers in opentelemetry-proto, with the names that its JSON form gives them. */
export const messages: Record<string, Record<number, Field>> = {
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
