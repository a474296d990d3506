import { expect, test } from 'vitest';
import { Session } from '../../lib/core/session.ts';
import { Budget, SessionCache } from '../../services/projector/cache.ts';
import { limits } from '../../services/projector/limits.ts';

/** A cache with room for about a hundred sessions, over a Store that has none. A round gives how many it held. */
function smallCache(megabytes) {
  const budget = new Budget(megabytes);
  const cache = new SessionCache({ maps: async () => [] }, budget);
  Object.assign(limits, { cachedSessionBytes: 200_000 });
  async function visit(keys) {
    const found = await cache.take(keys);
    for (const key of keys)
      cache.put(
        key,
        found.get(key) ?? { session: new Session('t', key, 'a'), wakeMs: 0, bytes: 0 },
      );
    cache.trim();
    expect(budget.bytes).toBeLessThanOrEqual(budget.mostBytes);
    return found.size;
  }
  async function round(prefix, count) {
    let held = 0;
    for (let n = 0; n < count; n += 1) held += await visit([`${prefix}${n}`]);
    return held;
  }
  return round;
}

test('with more sessions taking turns than fit, the cache still serves some', async () => {
  const round = smallCache();
  await round('s', 200);
  expect(await round('s', 200)).toBeGreaterThan(50);
});

test('busy sessions get into a cache that is full of idle ones', async () => {
  const round = smallCache();
  await round('idle', 200);
  for (let n = 0; n < 10 * limits.cacheNewcomers; n += 1) await round('busy', 16);
  expect(await round('busy', 16)).toBe(16);
});

test('a cache whose size is set holds what the default one would not', async () => {
  const round = smallCache(1);
  await round('s', 400);
  expect(await round('s', 400)).toBe(400);
});
