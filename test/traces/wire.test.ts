import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEvent } from '../../lib/events/events.ts';
import { eventsOf } from '../../lib/formats/otlp/events.ts';
import { fromJson } from '../../lib/formats/otlp/json.ts';
import { fromProtobuf, protobufResponse } from '../../lib/formats/otlp/protobuf.ts';
import { readSpan } from '../../lib/formats/otlp/read.ts';
import { spansOf } from '../../lib/formats/otlp/wire.ts';
import { assistant, keptTurn, request, user } from './spans.ts';

const attributes = {
  'gen_ai.operation.name': 'chat',
  'gen_ai.input.messages': JSON.stringify([user('邮件发不出去')]),
  'gen_ai.output.messages': JSON.stringify([assistant('我现在重启。', { c1: 'reboot' })]),
  numbers: [-7, 0, 2 ** 40, 0.5],
  flag: false,
};
const made = new BasicTracerProvider().getTracer('test').startSpan('chat', { attributes });
made.recordException(new TypeError('no route'));
made.setStatus({ code: 2, message: 'no route' }).end();
const bytes = ProtobufTraceSerializer.serializeRequest([made]);

function eventsIn({ spans }) {
  const distinct = new Map(spans.map((wire) => [wire.id, readSpan(wire)]));
  return eventsOf('t', JSON.parse(JSON.stringify([...distinct.values()])));
}

test("both of OpenTelemetry's own encodings give the same span", () => {
  const json = JSON.parse(Buffer.from(JsonTraceSerializer.serializeRequest([made])).toString());
  const { spans } = spansOf(fromProtobuf(bytes));
  expect(spans).toEqual(spansOf(json).spans);
  expect(spans).toMatchObject([
    { trace: made.spanContext().traceId, attributes, error: 'no route' },
  ]);
  expect(Math.floor(spans[0].startMs / 1000)).toBe(made.startTime[0]);
});

test.each([
  ['snake case', (key) => key.replace(/[A-Z]/g, '_$&').toLowerCase()],
  ['capitals', (key) => key.toUpperCase()],
])('JSON whose keys are in %s gives the same spans', (_, spelt) => {
  const clean = request('t', Object.values(keptTurn('s')));
  const text = JSON.stringify(clean).replace(/(?<=[{,])"(\w+)":/g, (_, key) => `"${spelt(key)}":`);
  expect(text).not.toContain('spanId');
  expect(spansOf(fromJson(JSON.parse(text), 'traces'))).toEqual(spansOf(clean));
});

test('parts of messages that name no type are known by their fields', () => {
  const clean = request('t', Object.values(keptTurn('s')));
  const text = JSON.stringify(clean).replaceAll(/"type(?=\\?")/g, '"kind');
  expect(text).not.toContain('"type');
  expect(eventsIn(spansOf(JSON.parse(text)))).toEqual(eventsIn(spansOf(clean)));
});

test('JSON with an object in place of a list is refused, not read as empty', () => {
  const body = { resourceSpans: [{ scopeSpans: [{ spans: keptTurn('s').root }] }] };
  expect(() => fromJson(body, 'traces')).toThrow('spans: must be a list');
});

test('OpenTelemetry reads a partial success', () => {
  expect(ProtobufTraceSerializer.deserializeResponse(protobufResponse(3, 'no id'))).toMatchObject({
    partialSuccess: { rejectedSpans: 3 },
  });
});

test('damaged protobuf is refused with a reason, or gives well-formed events', () => {
  const damage = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), {
    minLength: 1,
    maxLength: 4,
  });
  const outcomes = { refused: 0, read: 0 };
  fc.assert(
    fc.property(
      damage,
      fc.option(fc.nat(bytes.length), { freq: 2, nil: undefined }),
      (changes, length) => {
        const damaged = Buffer.from(bytes);
        for (const [at, byte] of changes) damaged[at] = byte;
        let decoded;
        try {
          decoded = spansOf(fromProtobuf(damaged.subarray(0, length)));
        } catch (error) {
          expect(error).not.toBeInstanceOf(TypeError);
          outcomes.refused += 1;
          return;
        }
        outcomes.read += eventsIn(decoded).map(parseEvent).length && 1;
      },
    ),
    { seed: 5, numRuns: 5000 },
  );
  expect(Math.min(outcomes.refused, outcomes.read)).toBeGreaterThan(500);
});

test('any value in any place of a JSON span gives well-formed events', () => {
  const whole = request('t', Object.values(keptTurn('s')));
  const pathsIn = (value, path) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [
          [...path, key],
          ...pathsIn(value[key], [...path, key]),
        ])
      : [];
  const paths = pathsIn(whole.resourceSpans, ['resourceSpans']);
  const ids = whole.resourceSpans[0].scopeSpans[0].spans.map(({ spanId }) => spanId);
  const odd = fc.constantFrom(
    ...ids,
    '__proto__',
    'x'.repeat(300_000),
    '['.repeat(50_000),
    '1e400',
    'invoke_agent',
    'execute_tool',
  );
  const change = fc.tuple(fc.constantFrom(...paths), fc.oneof(fc.jsonValue(), fc.json(), odd));
  fc.assert(
    fc.property(fc.array(change, { minLength: 1, maxLength: 6 }), (changes) => {
      const changed = structuredClone(whole);
      for (const [path, value] of changes) {
        const holder = path.slice(0, -1).reduce((inner, key) => inner?.[key], changed);
        if (holder && typeof holder === 'object') holder[path.at(-1)] = value;
      }
      for (const event of eventsIn(spansOf(changed))) expect(parseEvent(event)).toEqual(event);
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test('a chain of 40,000 spans is read without recursion', () => {
  const spans = Array.from({ length: 40_000 }, (_, n) => ({
    id: `${n + 1}`,
    parent: n ? `${n}` : undefined,
    startMs: 1e12,
    endMs: 1e12,
  }));
  const said = { ...spans.pop(), kind: 'model', reply: 'Hello.' };
  expect(
    eventsOf('t', [...spans, said]).filter(({ type }) => type === 'agent.message'),
  ).toHaveLength(1);
});
