import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import avsc from 'avsc';
import { expect, test, vi } from 'vitest';
import { limits } from '../../lib/platform/limits.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import { sign, signatureHeader } from '../../lib/platform/log/signature.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { toAvro } from '../../lib/state/wire/messages.ts';
import { debtwatch, kafkaEnv, program, run, serve, tempDir } from '../servers/index.ts';
import { caughtUp, expectUndisturbed, metric, open, recordsOn } from './fleet.ts';

vi.setConfig({ testTimeout: 480_000 });

const kcat = await program('kcat');
const home = partitionOf('acme/s', 4);

/** A projector, and the means of a producer that writes to Kafka itself. */
async function producer(overrides = {}) {
  const env = kafkaEnv(overrides);
  const runtime = await open(env);
  const codec = new Codec(runtime.registry, 'events');
  await codec.register();
  const encoded = (id, more = {}) =>
    codec.encode(
      toAvro({
        tenant: 'acme',
        body: {
          id,
          session: 's',
          agent: 'coder',
          source: 'human',
          type: 'evidence.recorded',
          content: 'seen',
          ...more,
        },
      }),
    );
  const recordOf = (value, key = undefined) => ({
    key: 'acme/s',
    value,
    headers: key && { [signatureHeader]: sign(key, value) },
  });
  const sources = async () =>
    Object.fromEntries(
      (await runtime.sessions.timeline('acme', 's', 0, 100)).map(({ event }) => [
        event.id,
        event.source,
      ]),
    );
  const letters = async () =>
    (await debtwatch(['dead-letters', '--json'], env)).stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const observer = (tenant = 'acme') =>
    runtime.keys.create('probe', { tenant, source: 'observer' });
  const produce = (...args) =>
    run(kcat, [
      '-P',
      '-b',
      env.DEBTWATCH_KAFKA_BROKERS,
      '-t',
      `${env.DEBTWATCH_TOPIC_PREFIX}events`,
      '-p',
      `${home}`,
      ...args,
    ]);
  return {
    env,
    runtime,
    projector: await serve(['projector'], env),
    encoded,
    recordOf,
    sources,
    letters,
    observer,
    produce,
  };
}

function fileOf(content) {
  const file = join(tempDir(), 'value');
  writeFileSync(file, content);
  return file;
}

test('each unreadable record becomes a dead letter with its reason, and the partition keeps moving', async () => {
  const { env, runtime, encoded, recordOf, sources, letters } = await producer();
  const whole = encoded('whole');
  const listing = encoded('list', {
    type: 'hypothesis.declared',
    hypothesis: 'h',
    statement: 'x',
    derivedFrom: ['MARK'],
  });
  const hugeArray = Buffer.concat([
    listing.subarray(0, listing.indexOf('MARK') - 2),
    avsc.Type.forSchema('long').toBuffer(2 ** 40),
  ]);
  const poison = [
    [whole.subarray(0, 3), /wire format/],
    [whole.subarray(0, 12), /truncated/],
    [Buffer.concat([whole, whole]), /trailing/],
    [Buffer.from('{"type":"session.started"}'), /wire format/],
    [Buffer.concat([Buffer.from([0, 0x7f, 0, 0, 1]), whole.subarray(5)]), /no Avro schema/],
    [
      Buffer.concat([Buffer.from([0, 0xff, 0xff, 0xff, 0xff]), whole.subarray(5)]),
      /no Avro schema/,
    ],
    [encoded('future', { type: 'mood.changed' }), /type/],
    [hugeArray, /truncated/],
    [null, /no value/],
    [encoded('', { type: 'session.deleted', at: new Date().toISOString() }), /own key/],
  ];
  await runtime.log.append(
    'events',
    poison.flatMap(([value], n) => [recordOf(value), recordOf(encoded(`good${n}`))]),
  );
  await expectUndisturbed(runtime);
  expect(Object.keys(await sources())).toEqual(poison.map((_, n) => `good${n}`));
  expect(await letters()).toMatchObject(
    poison.map(([, reason], n) => ({
      id: `events/${home}/${2 * n}`,
      reason: expect.stringMatching(reason),
    })),
  );
  expect(await debtwatch(['dead-letters', 'resend', '--reason', 'truncated'], env)).toMatchObject({
    code: 1,
    stdout: 'Sent 0 letters.\n',
    stderr: expect.stringContaining('still cannot be read'),
  });
});

test.each([false, true])(
  'only a valid signature gives an external source (requireSigned: %s)',
  async (required) => {
    const { runtime, projector, encoded, recordOf, sources, observer } = await producer({
      DEBTWATCH_REQUIRE_SIGNED: `${required}`,
    });
    const [good, foreign, retired] = [await observer(), await observer('globex'), await observer()];
    await runtime.directory.put('key', retired.id, { ...retired, retiredMs: Date.now() - 60_000 });
    const untrusted = {
      unsigned: recordOf(encoded('unsigned')),
      forged: recordOf(encoded('forged'), { id: good.id, secret: 'a guess' }),
      unknown: recordOf(encoded('unknown'), { id: 'nobody', secret: 'a guess' }),
      altered: { ...recordOf(encoded('other'), good), value: encoded('altered') },
      foreign: recordOf(encoded('foreign'), foreign),
      retired: recordOf(encoded('retired'), retired),
    };
    await runtime.log.append('events', [
      ...Object.values(untrusted),
      recordOf(encoded('signed'), good),
    ]);
    await caughtUp(runtime);
    const demoted = Object.fromEntries(
      Object.keys(required ? {} : untrusted).map((id) => [id, 'agent']),
    );
    expect(await sources()).toEqual({ ...demoted, signed: 'observer' });
    expect(await metric(required ? 'dead_letters_total' : 'events_demoted_total', projector)).toBe(
      6,
    );
  },
);

test('a record on the wrong partition splits no session, and is sent again once, with its signature', async () => {
  const { env, runtime, encoded, recordOf, sources, letters, observer } = await producer();
  const partition = (home + 1) % 4;
  await runtime.log.append('events', [
    { ...recordOf(encoded('astray'), await observer()), key: 's', partition },
  ]);
  expect((await expectUndisturbed(runtime)).sessions).toEqual({});
  expect((await debtwatch(['dead-letters'], env)).stdout).toMatch(
    new RegExp(`events/${partition}/0 .* belongs on partition ${home}`),
  );

  expect(await debtwatch(['dead-letters', 'resend', 'events/9/9'], env)).toMatchObject({ code: 1 });
  expect(await debtwatch(['dead-letters', 'resend', `events/${partition}/0`], env)).toMatchObject({
    code: 0,
    stdout: 'Sent 1 letter.\n',
  });
  expect((await debtwatch(['dead-letters', 'resend', '--all'], env)).stdout).toContain(
    'Sent 0 letters.',
  );
  await caughtUp(runtime);
  expect(await sources()).toEqual({ astray: 'observer' });
  expect((await recordsOn(runtime, 'events'))[home]).toHaveLength(1);
  expect(await letters()).toMatchObject([{ resentAt: expect.any(String) }]);
});

test.skipIf(!kcat)(
  'in each codec that kcat writes, an event is folded and a batch that inflates past the limit is not',
  async () => {
    const { runtime, encoded, sources, letters, produce } = await producer();
    const codecs = ['gzip', 'snappy', 'lz4', 'zstd'];
    const bomb = fileOf(Buffer.alloc(limits.inflatedBytes + 1));
    // Snappy shrinks nothing enough for the broker to accept such a batch.
    const bombs = codecs.filter((codec) => codec !== 'snappy');
    for (const codec of codecs) {
      if (bombs.includes(codec))
        await produce('-z', codec, '-X', 'message.max.bytes=100000000', bomb);
      await produce('-z', codec, fileOf(encoded(codec, { content: 'compressible '.repeat(1000) })));
    }
    await caughtUp(runtime);
    expect(Object.keys(await sources())).toEqual(codecs);
    expect(await letters()).toMatchObject(
      bombs.map(() => ({ reason: expect.stringContaining(`${limits.inflatedBytes} bytes`) })),
    );
  },
);

test.skipIf(!kcat)('one batch of 200,000 records is read whole', async () => {
  const env = kafkaEnv();
  const runtime = await open(env);
  const settings = [
    'batch.num.messages=200000',
    'batch.size=9000000',
    'message.max.bytes=9000000',
    'linger.ms=5000',
    'queue.buffering.max.messages=200001',
  ];
  const target = [
    '-P',
    '-b',
    env.DEBTWATCH_KAFKA_BROKERS,
    '-t',
    `${env.DEBTWATCH_TOPIC_PREFIX}events`,
    '-p',
    '0',
    '-z',
    'zstd',
  ];
  await run(kcat, [
    ...target,
    ...settings.flatMap((setting) => ['-X', setting]),
    '-l',
    fileOf('x\n'.repeat(200_000)),
  ]);
  const [records] = await recordsOn(runtime, 'events');
  expect(new Set(records.map(({ timeMs }) => timeMs)).size, 'batches').toBe(1);
  expect([
    records.length,
    records.every(({ offset, value }, n) => offset === n && `${value}` === 'x'),
  ]).toEqual([200_000, true]);
});
