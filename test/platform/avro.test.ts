import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readValue, typeOf } from '../../lib/platform/registry/avro.ts';

const long = (value) => typeOf('long').toBuffer(value);
const recordOf = (...fields) => typeOf({ type: 'record', name: 'Lists', fields });
const listOf = (items) => ({ name: 'list', type: { type: 'array', items } });
const readers = (items) => {
  const writer = recordOf(listOf(items));
  return [
    writer,
    recordOf().createResolver(writer),
    recordOf(listOf(items)).createResolver(writer),
  ];
};

test.each([
  ['billions of items', 'string', [2 ** 40]],
  ['billions of items that take no room', 'null', [2 ** 40, 0]],
  ['them in a second block', 'long', [1, 7, 2 ** 40]],
  ['a length that leads back to the start', 'string', [1, -2]],
])('an array that claims %s is refused, whether it is read or skipped', (_, items, longs) => {
  for (const reader of readers(items))
    expect(() => readValue(reader, Buffer.concat(longs.map(long)), 0)).toThrow('truncated');
});

test('an array in several blocks, with and without their sizes, is read whole', () => {
  const bytes = Buffer.concat([-2, 2, 5, 6, 1, 7, 0].map(long));
  expect(readers('long').map((reader) => readValue(reader, bytes, 0).list)).toEqual([
    [5, 6, 7],
    undefined,
    [5, 6, 7],
  ]);
});

test('any bytes are refused, or give no more items than they have bytes', () => {
  const [reader] = readers('string');
  const property = fc.property(fc.array(fc.integer({ min: -4, max: 6 })), (longs) => {
    let list = [];
    try {
      list = readValue(reader, Buffer.concat(longs.map(long)), 0).list;
    } catch (error) {
      expect(error.message).toMatch(/truncated|trailing/);
    }
    expect(list.length).toBeLessThanOrEqual(longs.length);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
