import fc from 'fast-check';
import kafkajs from 'kafkajs';
import { expect, test } from 'vitest';
import { partitionOf } from '../../lib/platform/log/partition.ts';

test("a key lands where kafkajs's Java-compatible partitioner puts it, as text and as bytes", () => {
  const reference = kafkajs.Partitioners.DefaultPartitioner();
  const keys = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: 'binary', minLength: 1300, maxLength: 1500 }),
  );
  const agrees = (key, count) => {
    const partitionMetadata = Array.from({ length: count }, (_, partitionId) => ({
      partitionId,
      leader: 1,
    }));
    const expected = reference({
      topic: 't',
      partitionMetadata,
      message: { key: Buffer.from(key) },
    });
    expect([partitionOf(key, count), partitionOf(Buffer.from(key), count)]).toEqual([
      expected,
      expected,
    ]);
  };
  fc.assert(fc.property(keys, fc.integer({ min: 1, max: 1000 }), agrees), {
    seed: 1,
    numRuns: 300,
  });
});
