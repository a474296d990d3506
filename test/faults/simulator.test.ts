import { expect, test, vi } from 'vitest';
import { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { MemoryLog } from './memory-log.ts';
import { MemoryShard } from './memory-store.ts';
import { simulate } from './simulator/simulate.ts';

vi.setConfig({ testTimeout: 0 });

const [first, count] = [Number(process.env.FIRST_SEED ?? 1), Number(process.env.SEEDS ?? 60)];

test(`under ${count} seeds of faults, every worker gives what an undisturbed fold does, and nothing is searchable unless it stands admitted`, async () => {
  for (let seed = first; seed < first + count; seed++) {
    const { disturbed, undisturbed, agree, leftovers } = await simulate(seed);
    const replay = `FIRST_SEED=${seed} SEEDS=1`;
    if (!agree) expect(disturbed, replay).toStrictEqual(undisturbed);
    for (const [name, left] of Object.entries(leftovers))
      expect(left, `${name}: ${replay}`).toEqual([]);
  }
});

test('the seeds strike every worker at every step of the protocol, and bring each kind of work', async () => {
  const runs = [];
  for (let seed = 1; seed <= 25; seed++) runs.push(await simulate(seed));
  const struck = new Set(runs.flatMap(({ faults }) => Object.keys(faults)));
  const faults = ['crash at', 'refusal of', 'lost reply of'];
  const at = (...steps) => faults.flatMap((fault) => steps.map((step) => `${fault} ${step}`));
  const wanted = [
    ...['traces', 'projector', 'memory', 'alerter'].flatMap((service) =>
      [...at('claim', 'maps', 'commit'), 'resend of commit', 'zombie', 'rollback'].map(
        (fault) => `${service}: ${fault}`,
      ),
    ),
    ...['projector', 'memory'].flatMap((service) =>
      at('ranking', 'append', 'write').map((fault) => `${service}: ${fault}`),
    ),
  ];
  expect(wanted.filter((fault) => !struck.has(fault))).toEqual([]);

  const published = JSON.stringify(runs.map(({ disturbed }) => disturbed.published));
  const kinds = [
    ...['silence.unanswered', 'the session expired', 'poison', 'Mail is moving again.'],
    ...['sweep.continued', 'reviewer approved', 'reviewer rejected', 'reviewer deleted'],
    'The same statement was contradicted',
  ];
  expect(kinds.filter((text) => !published.includes(text))).toEqual([]);
  expect(runs.flatMap(({ found }) => found).length).toBeGreaterThan(runs.length);
  expect(runs.every(({ disturbed }) => disturbed.alerter.some((it) => it.has('queue pager')))).toBe(
    true,
  );
});

test('a seed replays the same run', async () => {
  expect(await simulate(7)).toEqual(await simulate(7));
});

test('without the fence, runs go wrong', async () => {
  let wrong = 0;
  for (let seed = 1; seed <= 10; seed++)
    if (!(await simulate(seed, { fenced: false })).agree) wrong += 1;
  expect(wrong).toBeGreaterThan(5);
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
