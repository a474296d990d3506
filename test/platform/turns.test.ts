import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { queueOf } from '../../lib/platform/commit/turns.ts';

test('a queue runs only so much at once, in order, and work that fails gives up its place', async () => {
  const queue = queueOf(2);
  const started = [];
  let [running, most] = [0, 0];
  const work = async (n) => {
    started.push(n);
    most = Math.max(most, ++running);
    await setImmediate();
    running -= 1;
    if (n < 3) throw new Error('a fault');
    return n;
  };
  const results = await Promise.allSettled([0, 1, 2, 3, 4].map((n) => queue(() => work(n))));
  expect(results.map(({ value }) => value)).toEqual([undefined, undefined, undefined, 3, 4]);
  expect({ started, most }).toEqual({ started: [0, 1, 2, 3, 4], most: 2 });
});

test('work that hangs gives up its place after a while, and only once', async () => {
  const queue = queueOf(1, 1);
  let release;
  const hanging = queue(
    () =>
      new Promise((resolve) => {
        release = resolve;
      }),
  );
  expect(await queue(async () => 'next')).toBe('next');
  release();
  await hanging;
  const started = [];
  const both = [1, 2].map((n) => queue(async () => started.push(n)));
  expect(started).toEqual([1]);
  await Promise.all(both);
});
