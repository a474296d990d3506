import avsc from 'avsc';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { Analysis } from '../../lib/core/analysis.ts';
import { eventFields } from '../../lib/events/events.ts';
import { sign } from '../../lib/platform/log/signature.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { contracts } from '../../lib/state/wire/contracts.ts';
import { fromAvro, toAvro } from '../../lib/state/wire/messages.ts';
import { anySession } from '../core/events.ts';
import { embeddedEnv, openRuntime } from '../servers/index.ts';

const json = (value) => JSON.parse(JSON.stringify(value));
const seeded = { seed: 7, numRuns: 150 };
let registry, events, signals;

beforeAll(async () => {
  const runtime = await openRuntime(embeddedEnv());
  ({ registry } = runtime);
  [events, signals] = [new Codec(registry, 'events'), new Codec(registry, 'signals')];
  await Promise.all([events.register(), signals.register()]);
  return () => runtime.close();
});

test('the Avro schema has the fields of every event type, and no others', () => {
  for (const [type, fields] of Object.entries(eventFields)) {
    const details = contracts.events.fields.find(
      ({ name }) => name.toLowerCase() === type.replace('.', ''),
    );
    expect(details?.type[1].fields.map(({ name }) => name) ?? [], type).toEqual(
      Object.keys(fields),
    );
  }
});

test('any event, and any signal that it raises, comes back from Avro as it went in', () => {
  fc.assert(
    fc.property(anySession(), (session) => {
      const analysis = new Analysis();
      session.forEach((body, n) => {
        expect(
          fromAvro(events.decode(events.encode(toAvro({ tenant: 't', by: 'me', body })))),
        ).toEqual({
          tenant: 't',
          by: 'me',
          body,
        });
        analysis.add(body, { logMs: (n + 1) * 400_000 });
      });
      for (const signal of analysis.output.signals)
        expect(signals.decodePlain(signals.encode(signal))).toEqual(json(signal));
    }),
    seeded,
  );
});

test('a schema with a new event type breaks no older reader, which names the type that it does not know', async () => {
  const details = {
    type: 'record',
    name: 'PlanMade',
    fields: [{ name: 'steps', type: { type: 'array', items: 'string' } }],
  };
  const newer = {
    ...contracts.events,
    fields: [
      ...contracts.events.fields,
      { name: 'planMade', type: ['null', details], default: null },
    ],
  };
  const frame = Buffer.alloc(5);
  frame.writeInt32BE(await registry.register('events', newer), 1);
  const written = (fields) =>
    Buffer.concat([
      frame,
      avsc.Type.forSchema(newer).toBuffer({
        tenant: 't',
        session: 's',
        agent: 'a',
        id: 'e',
        ...fields,
      }),
    ]);
  const [known, unknown] = [
    written({ type: 'user.message', userMessage: { text: '你好' } }),
    written({ type: 'plan.made', planMade: { steps: ['go'] } }),
  ];
  await events.prepare([{ value: known }]);
  expect(fromAvro(events.decode(known)).body).toMatchObject({ type: 'user.message', text: '你好' });
  expect(() => fromAvro(events.decode(unknown))).toThrow('"plan.made" is not a known event type');
});

test('a record cut short anywhere is refused', () => {
  const body = {
    id: 'e',
    session: 's',
    agent: 'a',
    source: 'agent',
    type: 'memory.requested',
    memory: 'm',
    text: 'x',
    basis: ['h1', 'h2'],
  };
  const value = events.encode(toAvro({ tenant: 't', body }));
  for (let length = 0; length < value.length; length++)
    expect(() => events.decode(value.subarray(0, length))).toThrow();
});

test('the signature matches the vector in docs/kafka.md', () => {
  expect(
    sign(
      { id: '0123456789ab', secret: 'not-a-real-secret' },
      Buffer.from('00000000010861636d65', 'hex'),
    ),
  ).toBe('v1,0123456789ab,2nEquSMUBht1F318lNwHp5Ix3AdR4NkGF+G9GWDtGEM=');
});
