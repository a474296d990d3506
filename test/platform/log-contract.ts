import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { limits } from '../../lib/platform/limits.ts';
import { Fatal } from '../../lib/platform/log/log.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import { until } from '../servers/index.ts';
import { open, readAll, record, texts, witness } from './fixture.ts';

const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));

/** What every Log and Registry does. `newEnv` gives the settings of an empty one with four partitions. */
export function logContract(newEnv) {
  test('a record comes back as written, on the partition of its key, with the time it was taken', async () => {
    const { log } = await open(newEnv());
    const written = {
      key: '租户/s1',
      value: Buffer.of(0, 255, 1),
      headers: { signature: 'é', empty: '' },
    };
    const before = Date.now();
    await log.append('events', [
      written,
      { key: written.key, value: null },
      { key: written.key, value: Buffer.alloc(0) },
    ]);
    const [first, tombstone, empty] = await readAll(log);
    expect(first).toMatchObject({
      ...written,
      key: Buffer.from(written.key),
      offset: 0,
      partition: partitionOf(written.key, 4),
    });
    expect(first.timeMs).toBeGreaterThan(before - 60_000);
    expect(first.timeMs).toBeLessThan(Date.now() + 60_000);
    expect([tombstone.value, tombstone.headers, empty.value]).toEqual([null, {}, Buffer.alloc(0)]);
    expect(await readAll(log, 'signals')).toEqual([]);
    expect([await log.partitions('events'), await log.partitions('directory')]).toEqual([4, 1]);
    await log.ping();
  });

  test('concurrent appends keep their order on a partition', async () => {
    const { log } = await open(newEnv());
    const appends = [];
    for (const text of numbers(500)) {
      appends.push(log.append('events', [record(text, 2)]));
      if (text.endsWith('7')) await new Promise(setImmediate);
    }
    await Promise.all(appends);
    expect(texts(await readAll(log))).toEqual(numbers(500));
    expect((await log.bounds('events')).map(({ first, end }) => [first, end])).toEqual([
      [0, 0],
      [0, 0],
      [0, 500],
      [0, 0],
    ]);
  });

  test('an append of many megabytes arrives whole, in bounded batches', async () => {
    const { log } = await open(newEnv());
    const all = [
      ...numbers(30_000),
      ...['a', 'b', 'c'].map((letter) => letter.repeat(limits.recordBytes - 33)),
    ];
    await log.append(
      'events',
      all.map((text) => record(text, 1)),
    );
    const batches = [];
    const { seen, claimant } = witness({
      handle: (_, records, end) => batches.push([records.length, end]),
    });
    await log.consume('events', 'g', claimant);
    await until(() => seen.records.length >= all.length);
    expect(texts(seen.records).join() === all.join()).toBe(true);
    expect(
      batches.filter(([size, end]) => size < 1 || size > limits.batchRecords || end !== all.length),
    ).toEqual([]);
  });

  test('an append with a record that is too large, or has no such partition, writes nothing', async () => {
    const { log } = await open(newEnv());
    await expect(
      log.append('events', [record('fine'), record('x'.repeat(limits.recordBytes))]),
    ).rejects.toThrow(/over the limit/);
    await expect(log.append('events', [record('fine'), record('lost', 4)])).rejects.toThrow(
      /no partition 4/,
    );
    expect(await readAll(log)).toEqual([]);
  });

  test('following gives what arrives, from the start only on request, until the abort', async () => {
    const { log } = await open(newEnv());
    await log.append('directory', [record('old')]);
    const abort = new AbortController();
    const follow = async (into, fromStart) => {
      for await (const { records } of log.read('directory', { signal: abort.signal, fromStart }))
        into.push(...texts(records));
    };
    const [all, fresh] = [[], []];
    const following = Promise.all([follow(all, true), follow(fresh, false)]);
    await until(
      async () =>
        (await log.append('directory', [record('new')])) ?? (fresh.length > 0 && all.length > 1),
    );
    abort.abort();
    await following;
    expect(all.slice(0, 2)).toEqual(['old', 'new']);
    expect(fresh).not.toContain('old');
  });

  test('idle partitions are claimed and get idle calls, and are released on stop', async () => {
    const { log } = await open(newEnv());
    const { seen, claimant } = witness();
    const consumer = await log.consume('events', 'g', claimant);
    await until(() => consumer.ready() && seen.idled.size === 4);
    await consumer.stop();
    await consumer.done;
    expect([seen.claims.length, seen.owned.size, consumer.ready()]).toEqual([4, 0, false]);
  });

  test('a group resumes after what it handled, and another group starts at the start', async () => {
    const { log } = await open(newEnv());
    await log.append('events', [record('a', 0), record('b', 0)]);
    const [first, second, other] = [witness(), witness(), witness()];
    const consumer = await log.consume('events', 'g', first.claimant);
    await until(() => first.seen.records.length === 2);
    await consumer.stop();
    expect(await log.committed('events', 'g')).toEqual([2, undefined, undefined, undefined]);
    await log.append('events', [record('c', 0)]);
    await Promise.all([
      log.consume('events', 'g', second.claimant),
      log.consume('events', 'h', other.claimant),
    ]);
    await until(() => second.seen.records.length >= 1 && other.seen.records.length >= 3);
    expect([texts(second.seen.records), texts(other.seen.records)]).toEqual([
      ['c'],
      ['a', 'b', 'c'],
    ]);
    await until(async () => (await log.committed('events', 'g'))[0] === 3);
  });

  test('reading starts at the claimed offset', async () => {
    const { log } = await open(newEnv());
    await log.append(
      'events',
      numbers(5).map((text) => record(text, 0)),
    );
    const { seen, claimant } = witness({ claim: (partition) => (partition === 0 ? 3 : 0) });
    await log.consume('events', 'g', claimant);
    await until(() => seen.records.length > 0);
    expect(texts(seen.records)).toEqual(['3', '4']);
  });

  test('after any error in a handler the partition is claimed anew and loses nothing, while the others go on', async () => {
    const { log } = await open(newEnv());
    await log.append('events', [record('stuck', 0)]);
    const errors = [];
    const { seen, claimant } = witness({
      handle(partition) {
        if (partition === 0 && seen.records.length === 0) throw new TypeError('broken');
      },
    });
    await log.consume('events', 'g', claimant, (error) => errors.push(error.message));
    await until(() => errors.includes('broken'));
    expect((await log.committed('events', 'g'))[0]).toBeUndefined();
    await log.append('events', [record('free', 1)]);
    await until(() => seen.records.length === 2);
    expect(texts(seen.records)).toEqual(['free', 'stuck']);
    expect(seen.claims.filter((partition) => partition === 0).length).toBeGreaterThan(1);
  });

  test.each([
    [
      'a Fatal error in a handler',
      { handle: () => Promise.reject(new Fatal('stop now')) },
      /stop now/,
    ],
    ['a claimed offset outside the log', { claim: () => 7 }, /from offset 7, but the log holds/],
  ])('%s ends the consumer', async (_, overrides, message) => {
    const { log } = await open(newEnv());
    await log.append('events', [record('a', 0)]);
    const { done } = await log.consume('events', 'g', witness(overrides).claimant);
    await expect(done).rejects.toThrow(message);
    await expect(done).rejects.toBeInstanceOf(Fatal);
  });

  test('calls for one partition never overlap, and stop finishes the batch in hand', async () => {
    const { log } = await open(newEnv());
    const steps = [];
    let stopped = null;
    const { claimant } = witness({
      async handle() {
        steps.push('begin');
        await sleep(3 * limits.idleMs);
        stopped = consumer.stop();
        await sleep(limits.idleMs);
        steps.push('end');
      },
      idle: (partition) => partition === 0 && steps.push('idle'),
    });
    const consumer = await log.consume('events', 'g', claimant);
    await log.append('events', [record('a', 0)]);
    await until(() => stopped !== null);
    await stopped;
    expect(steps.slice(-2)).toEqual(['begin', 'end']);
    expect((await log.committed('events', 'g'))[0]).toBe(1);
  });

  test('a partition that is slow holds up no other, and takes what arrived meanwhile as one batch', async () => {
    const { log } = await open(newEnv());
    const batches = [];
    let goOn;
    const held = new Promise((resolve) => {
      goOn = resolve;
    });
    const { seen, claimant } = witness({
      handle: (partition, records) => partition === 0 && batches.push(texts(records)) && held,
    });
    await log.append('events', [record('slow', 0)]);
    await log.consume('events', 'g', claimant);
    await until(() => batches.length === 1);
    try {
      for (const n of [1, 2]) {
        await log.append('events', [record(`later ${n}`, 0)]);
        // The second of these is fetched after the record above was appended, in whatever order a fetch looks.
        for (const count of [2 * n - 1, 2 * n]) {
          await log.append('events', [record('quick', 1)]);
          await until(() => seen.records.length === count);
        }
      }
    } finally {
      goOn();
    }
    await until(() => seen.records.length === 7);
    expect(batches).toEqual([['slow'], ['later 1', 'later 2']]);
  });

  test('two members never share a partition, and the one that stays takes over without a repeat', async () => {
    const { log } = await open(newEnv());
    const [a, b] = [witness(), witness()];
    const first = await log.consume('events', 'g', a.claimant);
    await until(() => first.ready());
    const second = await log.consume('events', 'g', b.claimant);
    await until(() => first.ready() && second.ready());
    expect([...a.seen.owned, ...b.seen.owned].sort()).toEqual([0, 1, 2, 3]);
    const handled = () => texts([...a.seen.records, ...b.seen.records]).sort();
    await log.append(
      'events',
      numbers(4).map((text) => record(text, Number(text))),
    );
    await until(() => handled().length >= 4);
    await first.stop();
    await log.append(
      'events',
      numbers(8)
        .slice(4)
        .map((text) => record(text, Number(text) % 4)),
    );
    await until(() => handled().length >= 8);
    expect(handled()).toEqual(numbers(8));
  });

  test('a schema keeps its id, and an unknown id has no schema', async () => {
    const env = newEnv();
    const [{ registry }, other] = await Promise.all([open(env), open(env)]);
    const schema = (name) => ({ type: 'record', name, fields: [{ name: 'id', type: 'string' }] });
    const [id, again] = await Promise.all([
      registry.register('events', schema('A')),
      other.registry.register('events', schema('A')),
    ]);
    expect(await other.registry.register('signals', schema('B'))).not.toBe(id);
    expect([await other.registry.schema(id), await registry.schema(again)]).toEqual([
      schema('A'),
      schema('A'),
    ]);
    expect(await registry.register('events', schema('A'))).toBe(
      await other.registry.register('events', schema('A')),
    );
    for (const unknown of [0, 987_654, 2 ** 32 - 1, -1])
      expect(await registry.schema(unknown)).toBeUndefined();
  });
}
