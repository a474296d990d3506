import { afterEach, expect, test, vi } from 'vitest';
import { allRules } from '../../lib/core/rules/list.ts';
import { createLogger } from '../../lib/platform/logger.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { runtimeOf } from '../../lib/state/runtime.ts';
import { contracts } from '../../lib/state/wire/contracts.ts';
import { limits } from '../../services/projector/limits.ts';
import { projectorOf } from '../../services/projector/projector.ts';
import { MemoryLog } from '../faults/memory-log.ts';
import { MemoryStore } from '../faults/memory-store.ts';
import { publishedOn, stateOf } from '../faults/outcome.ts';

const broken = vi.hoisted(() => ({ timer: undefined }));
vi.mock('../../lib/core/rules/list.ts', async (original) => ({
  allRules: (await original()).allRules.map((rule) => ({
    ...rule,
    timers: Object.fromEntries(
      Object.entries(rule.timers ?? {}).map(([name, fire]) => [
        name,
        (step) => {
          fire(step);
          if (name === broken.timer) throw new Error('a fault in a timer');
        },
      ]),
    ),
  })),
}));

const usual = { ...limits };
afterEach(() => {
  broken.timer = undefined;
  Object.assign(limits, usual);
});

const schemas = Object.values(contracts);
const registry = {
  register: async (_, schema) => schemas.indexOf(schema),
  schema: async (id) => schemas[id],
};
const minuteMs = 60_000;

/** Folds what `traffic` sends in batches of one size. `sent` has the number of records of each append. */
async function project(traffic, size, env = {}) {
  const [log, store] = [new MemoryLog(1), new MemoryStore()];
  const logger = createLogger('silent');
  const runtime = runtimeOf({ log, store, registry, settings: readSettings(env), logger });
  let id = 0;
  await traffic(log, (session, event) =>
    runtime.publisher.publish('acme', [
      { id: `e${id++}`, session, agent: 'coder', source: 'hook', ...event },
    ]),
  );
  const owner = await projectorOf(runtime, () => log.clockMs);
  await owner.claim(0);
  const append = vi.spyOn(log, 'append');
  const [records] = log.records.events;
  for (let at = 0; at < records.length; at += size)
    await owner.handle(0, records.slice(at, at + size), records.length);
  const outcome = { ...(await stateOf(runtime)), ...(await publishedOn(runtime)) };
  return { outcome, runtime, sent: append.mock.calls.map(([, { length }]) => length) };
}

const question = { type: 'user.message', text: 'Please rotate the logs.' };

test.each([
  ['log time', () => ({})],
  ["an event's own time", (log) => ({ backfill: true, at: new Date(log.clockMs).toISOString() })],
])('a timer that throws when %s brings it costs no event, at any batch size', async (_, timed) => {
  broken.timer = 'unanswered';
  expect(allRules.some(({ timers }) => broken.timer in timers)).toBe(true);
  const traffic = async (log, send) => {
    await send('s', { ...question, ...timed(log) });
    for (let n = 0; n < 4; n++) {
      log.clockMs += 40 * minuteMs;
      await send('s', { type: 'evidence.recorded', content: `probe ${n}`, ...timed(log) });
    }
  };
  const { outcome } = await project(traffic, 1);
  expect(outcome['dead-letters']).toEqual([]);
  expect(outcome.sessions['acme/s'].timeline).toHaveLength(5);
  expect(outcome.signals.join()).not.toContain('silence.unanswered');
  for (const size of [2, 3, 5]) expect((await project(traffic, size)).outcome).toEqual(outcome);
});

test('a batch that causes much is committed in parts, with the same result', async () => {
  const traffic = async (log, send) => {
    for (let n = 0; n < 60; n++) await send(`mute${n}`, question);
    for (let n = 0; n < 60; n++)
      await send('s', { type: 'memory.requested', memory: `m${n}`, text: `Fact ${n}` });
    log.clockMs += 40 * minuteMs;
    await send('s', { type: 'turn.waiting' });
  };
  const whole = await project(traffic, 1000);
  expect(Math.max(...whole.sent)).toBeGreaterThanOrEqual(60);
  Object.assign(limits, { commitOutputs: 5 });
  const parts = await project(traffic, 1000);
  expect(Math.max(...parts.sent)).toBeLessThan(10);
  expect(parts.outcome).toEqual(whole.outcome);
});

test('a long batch lets timers and replies through while it is folded, with the same result', async () => {
  const traffic = async (_, send) => {
    for (let n = 0; n < 100; n++) await send(`s${n % 10}`, question);
  };
  const unbroken = await project(traffic, 1000);
  Object.assign(limits, { unbrokenRecords: 10 });
  let turns = 0;
  let next = setImmediate(function count() {
    turns += 1;
    next = setImmediate(count);
  });
  const paused = await project(traffic, 1000).finally(() => clearImmediate(next));
  expect(turns).toBeGreaterThanOrEqual(10);
  expect(paused.outcome).toEqual(unbroken.outcome);
});

test('agents past the limit on series are summed as they change, not at each scrape', async () => {
  const traffic = async (_, send) => {
    for (let n = 0; n < 50; n++) await send(`s${n}`, { type: 'turn.waiting', agent: `a${n}` });
  };
  const { metrics } = (await project(traffic, 7, { DEBTWATCH_METRIC_SERIES: '3' })).runtime;
  const series = vi.spyOn(metrics, 'series');
  const { text } = await metrics.exposition();
  expect(text).toContain('debtwatch_sessions{tenant="(other)",agent="(other)"} 47');
  expect(series).not.toHaveBeenCalled();
});
