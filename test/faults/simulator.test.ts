import { expect, test } from 'vitest';
import { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { MemoryLog } from './memory-log.ts';
import { MemoryShard } from './memory-store.ts';
import { simulate } from './simulator.ts';

const [first, count] = [Number(process.env.FIRST_SEED ?? 1), Number(process.env.SEEDS ?? 200)];

test(`under ${count} seeds of faults, state, indexes, gauges and signals are those of an undisturbed fold`, {
  timeout: 0,
}, async () => {
  for (let seed = first; seed < first + count; seed++) {
    const { disturbed, undisturbed, agree } = await simulate(seed);
    if (!agree) expect(disturbed, `FIRST_SEED=${seed} SEEDS=1`).toStrictEqual(undisturbed);
  }
});

test('the seeds strike at every step of the protocol, and bring timers, expiry and dead letters', async () => {
  const runs = [];
  for (let seed = 1; seed <= 25; seed++) runs.push(await simulate(seed));
  const steps = ['claim', 'maps', 'ranking', 'commit', 'append', 'write'];
  const wanted = ['crash at', 'refusal of', 'lost reply of'].flatMap((fault) =>
    steps.map((step) => `${fault} ${step}`),
  );
  expect(runs.flatMap(({ faults }) => Object.keys(faults))).toEqual(
    expect.arrayContaining([
      ...wanted,
      'resend of commit',
      'zombie',
      'rollback',
      'change of rules',
    ]),
  );
  const published = JSON.stringify(runs.map(({ disturbed }) => disturbed.published));
  for (const text of ['silence.unanswered', 'the session expired', 'poison'])
    expect(published.includes(text), text).toBe(true);
});

test('a seed replays the same run', async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

test('without the fence, runs go wrong', async () => {
  let wrong = 0;
  for (let seed = 1; seed <= 20; seed++)
    if (!(await simulate(seed, { fenced: false })).agree) wrong += 1;
  expect(wrong).toBeGreaterThan(10);
});

test("a former owner cannot read its successor's state, which a rollback would let it commit", async () => {
  const shard = new MemoryShard();
  const [former, successor] = [1, 2].map(() => new FencedShard(new MemoryLog(1), shard, 1));
  await former.claim();
  await successor.claim();
  await successor.commit([['set', 'state', 'count', '1']], [], 1);
  await expect(former.read((it) => it.maps(['state']))).rejects.toThrow(
    'claimed by another replica',
  );
});
