import { expect, test } from 'vitest';
import { threadsFor } from '../../services/projector/threads.ts';

const gigabyte = 2 ** 30;

test.each([
  ['one core', {}, 1, 8, 1],
  ['six cores', {}, 6, 8, 3],
  ['many cores', {}, 64, 256, 4],
  ['a small container on a large machine', {}, 64, 0.5, 1],
  ['a set number', { projectorThreads: 8 }, 2, 1, 8],
  ['the embedded log', { embedded: true, projectorThreads: 8 }, 64, 256, 1],
])('threads fit %s', (_, settings, cores, gigabytes, threads) => {
  expect(threadsFor(settings, cores, gigabytes * gigabyte)).toBe(threads);
});
