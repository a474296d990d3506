import fc from 'fast-check';
import { expect, test } from 'vitest';
import { open } from './fixture.ts';

const long = '长'.repeat(1500);
const awkward = [
  '',
  'a',
  'a\0',
  'ab',
  '__proto__',
  '{x}*',
  '\ufeffa',
  '\uffff',
  '😀',
  `${long}a`,
  `${long}b`,
  `${long}c`,
  'x'.repeat(512),
  'x'.repeat(513),
];
const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** The Store's meaning, in plain collections. */
function applyTo(model, [op, key, ...rest]) {
  const entries = model.get(key) ?? new Map();
  model.set(key, entries);
  if (op === 'set') entries.set(rest[0], rest[1]);
  if (op === 'push') for (const value of rest) entries.set(entries.size, value);
  if (op === 'rank') entries.set(rest[1], rest[0]);
  if (op === 'unset' || op === 'unrank') for (const name of rest) entries.delete(name);
  if (op === 'drop') entries.clear();
}

/** What every Store does. */
export function storeContract(newEnv) {
  test('maps, lists and rankings hold any text and agree with a plain model', async () => {
    const { store } = await open(newEnv());
    const text = fc.constantFrom(...awkward);
    const keys = (kind) => [kind, `${long}${kind}`, `${kind}\0\x01`];
    const [map, list, ranking] = ['m', 'l', 'r'].map((kind) => fc.constantFrom(...keys(kind)));
    const score = fc.constantFrom(
      Number.NEGATIVE_INFINITY,
      -2.5,
      -1,
      0,
      0.1,
      1_798_000_000_123,
      Number.POSITIVE_INFINITY,
    );
    const op = fc.constant;
    const write = fc.oneof(
      { weight: 3, arbitrary: fc.tuple(op('set'), map, text, text) },
      { weight: 8, arbitrary: fc.tuple(op('rank'), ranking, score, text) },
      fc.tuple(op('unset'), map, text, text),
      fc.tuple(op('push'), list, text, text),
      fc.tuple(op('unrank'), ranking, text),
      fc.tuple(op('drop'), fc.oneof(map, list, ranking)),
    );
    const query = fc.record(
      { min: score, max: score, descending: fc.boolean(), skip: fc.nat(3), limit: fc.nat(12) },
      { requiredKeys: ['limit'] },
    );
    let runs = 0;
    const agrees = async (writes, asked) => {
      const shard = store.shard(`s-${runs++}`);
      const model = new Map();
      const entries = (key) => model.get(key) ?? new Map();
      for (const one of writes) applyTo(model, one);
      await shard.write(writes);
      const {
        min = Number.NEGATIVE_INFINITY,
        max = Number.POSITIVE_INFINITY,
        descending,
        skip = 0,
        limit,
      } = asked;
      expect(await shard.maps(keys('m'))).toEqual(keys('m').map(entries));
      for (const key of keys('m'))
        expect(await shard.fields(key, awkward)).toEqual(
          awkward.map((field) => entries(key).get(field)),
        );
      for (const key of keys('l'))
        expect(await shard.slice(key, skip, limit)).toEqual(
          [...entries(key).values()].slice(skip, skip + limit),
        );
      for (const key of keys('r')) {
        const ranked = [...entries(key)]
          .map(([member, value]) => ({ member, score: value }))
          .filter((one) => one.score >= min && one.score <= max);
        ranked.sort(
          (a, b) => (a.score - b.score || byBytes(a.member, b.member)) * (descending ? -1 : 1),
        );
        expect(await shard.ranking(key, asked)).toEqual(ranked.slice(skip, skip + limit));
        expect(await shard.count(key)).toBe(entries(key).size);
      }
    };
    await fc.assert(
      fc.asyncProperty(fc.array(write, { maxLength: 150, size: 'max' }), query, agrees),
      { seed: 7, numRuns: 80 },
    );
  });

  test("a zombie's commit is refused, and a resent one is not applied twice", async () => {
    const shard = (await open(newEnv())).store.shard('p-0');
    expect(await shard.commit('', 'r1', [['push', 'list', 'unclaimed']])).toBe(false);
    await shard.claim('r1');
    expect(await shard.commit('r1', 'r2', [['push', 'list', 'once']])).toBe(true);
    expect(await shard.commit('r1', 'r2', [['push', 'list', 'once']])).toBe(true);
    await shard.claim('other');
    expect(await shard.commit('r2', 'r3', [['push', 'list', 'zombie']])).toBe(false);
    await shard.write([['push', 'list', 'anyone']]);
    expect(await shard.commit('other', 'r4', [])).toBe(true);
    expect(await shard.slice('list', 0, 10)).toEqual(['once', 'anyone']);
  });

  test('a commit holds 20,000 writes, and a write 20,000 values', async () => {
    const shard = (await open(newEnv())).store.shard('p-0');
    const names = Array.from({ length: 20_000 }, (_, index) => `n${index}`);
    await shard.claim('r1');
    const wide = [
      ['set', 'map', ...names.flatMap((name) => [name, `${name}!`])],
      ['push', 'list', ...names],
      ['set', 'none'],
      ['push', 'none'],
    ];
    expect(
      await shard.commit('r1', 'r2', [
        ...names.map((name, index) => ['rank', 'ranking', index, name]),
        ...wide,
      ]),
    ).toBe(true);
    expect(await shard.fields('map', names)).toEqual(names.map((name) => `${name}!`));
    expect(await shard.slice('list', 0, Number.POSITIVE_INFINITY)).toEqual(names);
    expect(
      await shard.ranking('ranking', { min: 19_999, limit: Number.POSITIVE_INFINITY }),
    ).toEqual([{ member: 'n19999', score: 19_999 }]);
  });

  test.each([[['rank', 'ranking', Number.NaN, 'm']], [['set', 'map', 'lonely']]])(
    'a commit with the bad write %j changes nothing',
    async (bad) => {
      const shard = (await open(newEnv())).store.shard('p-0');
      await shard.claim('r1');
      await expect(shard.commit('r1', 'r2', [['push', 'list', 'half'], bad])).rejects.toThrow(
        RangeError,
      );
      expect(await shard.slice('list', 0, 1)).toEqual([]);
      expect(await shard.commit('r1', 'r3', [])).toBe(true);
    },
  );

  test('clearing a shard removes its keys and its revision, and leaves other shards alone', async () => {
    const { store } = await open(newEnv());
    const [shard, neighbour] = [store.shard('p-1'), store.shard('p-10')];
    const keys = Array.from({ length: 3000 }, (_, index) => `k${index}`);
    for (const one of [shard, neighbour]) {
      await one.claim('r1');
      await one.write(keys.map((key) => ['set', key, 'f', 'v']));
    }
    await shard.clear();
    const held = async (one) => (await one.maps(keys)).filter((found) => found.size > 0).length;
    expect([await held(shard), await held(neighbour)]).toEqual([0, 3000]);
    expect([await shard.commit('r1', 'r2', []), await neighbour.commit('r1', 'r2', [])]).toEqual([
      false,
      true,
    ]);
    await store.ping();
  });
}
