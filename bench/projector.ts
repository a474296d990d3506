import { randomUUID } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { shardName } from '../lib/platform/commit/owner.ts';
import { type Child, type Env, listen } from './child.ts';
import { compared, type Figure, medians, number, stated } from './figure.ts';
import { fleet, usual } from './fleet.ts';
import { type Installation, withInstallation } from './installation.ts';

/** Time an event, from when `progress` has passed `warm` until it reaches `total`. */
async function pace(child: Child, progress: () => Promise<number>, warm: number, total: number) {
  async function reach(count: number) {
    for (;;) {
      const done = await progress();
      if (done >= count) return { done, ms: performance.now(), ...(await child.usage()) };
      await sleep(20);
    }
  }
  const [from, to] = [await reach(warm), await reach(total)];
  const events = to.done - from.done;
  return {
    ms: (to.ms - from.ms) / events,
    cpuMs: (to.cpuMs - from.cpuMs) / events,
    peakBytes: to.peakBytes,
  };
}

const newGroup = ({ env }: Installation) => ({
  ...env,
  DEBTWATCH_GROUP_PREFIX: `${randomUUID()}.`,
});
const sum = (values: number[]) => values.reduce((all, value) => all + value, 0);

/** One projector folds the log from its start into an empty Store, or goes on where the last one had `folded` it to. */
async function project(
  installation: Installation,
  warm: number,
  total: number,
  { env, folded = 0 }: { env?: Env; folded?: number } = {},
) {
  const { runtime, partitions } = installation;
  const shards = Array.from({ length: partitions }, (_, partition) =>
    runtime.store.shard(shardName('projector', partition)),
  );
  if (folded === 0) for (const shard of shards) await shard.clear();
  const redisBeforeMs = await installation.redisCpuMs();
  const projector = await listen('debtwatch', 'projector', { ...newGroup(installation), ...env });
  const offsets = () =>
    Promise.all(
      shards.map(async (shard) => Number((await shard.fields('position', ['offset']))[0] ?? 0)),
    );
  const result = await pace(projector, async () => sum(await offsets()), warm, total);
  const metrics = await (await fetch(`${projector.url}/metrics`)).text();
  await projector.stop();
  const counted = (name: string) =>
    sum(
      [...metrics.matchAll(new RegExp(`^debtwatch_${name}\\b.* (\\d+)$`, 'gm'))].map(([, n]) =>
        Number(n),
      ),
    );
  // A projector that turned records away, or distrusted them, would look fast.
  const faults =
    counted('dead_letters_total') +
    counted('events_demoted_total') +
    counted('consumer_failures_total');
  if (faults > 0 || counted('events_total') < (total - folded) * 0.99)
    throw new Error(`The projector did not fold the fleet:\n${metrics}`);
  const redisCpuMs = ((await installation.redisCpuMs()) - redisBeforeMs) / (total - folded);
  return {
    ...result,
    redisCpuMs,
    sessions: counted('sessions'),
    incidents: counted('incidents_total'),
  };
}

async function decode(installation: Installation, warm: number, total: number) {
  const consumer = await listen('bare', 'decode', newGroup(installation));
  await consumer.ready();
  return pace(
    consumer,
    async () => Number(await (await fetch(consumer.url)).text()),
    warm,
    total,
  ).finally(() => consumer.stop());
}

export const projector: Figure = () =>
  withInstallation(async (installation) => {
    const [warm, total] = [80_000, 400_000];
    await installation.fill(fleet(usual), total);
    const threads = Math.min(availableParallelism(), installation.partitions);
    const [bare, ours, threaded] = await medians(
      () => decode(installation, warm, total),
      () => project(installation, warm, total),
      () =>
        project(installation, warm, total, { env: { DEBTWATCH_PROJECTOR_THREADS: `${threads}` } }),
    );
    return {
      rows: [
        compared(
          'Projector, against a consumer that only decodes',
          'events/s',
          1000 / ours.ms,
          1000 / bare.ms,
          { least: 0.15 },
        ),
        {
          ...stated('Its processor time an event', `${number(1000 * ours.cpuMs)} µs`),
          baseline: `${number(1000 * bare.cpuMs)} µs`,
        },
        compared(`Projector on ${threads} threads`, 'events/s', 1000 / threaded.ms, 1000 / bare.ms),
        stated("Redis's processor time an event", `${number(1000 * ours.redisCpuMs)} µs`),
        stated('Incidents in 1,000 events', number((1000 * ours.incidents) / total, 2)),
      ],
    };
  });

/**
 * As many sessions as a thread is sized for, each in the middle of its life. They do not fit the default
 * cache, so most events begin with loading their session. The sizing goes by this.
 */
export const crowd: Figure = () =>
  withInstallation(async (installation) => {
    const [live, cacheMb] = [10_000, 320];
    const [warm, folded, warmAgain, total] = [750_000, 900_000, 940_000, 1_050_000];
    const events = fleet({ live });
    await installation.fill(events, folded);
    const env = { DEBTWATCH_PROJECTOR_CACHE_MB: `${cacheMb}` };
    const cached = await project(installation, warm, folded, { env });
    await installation.fill(events, total - folded);
    const ours = await project(installation, warmAgain, total, { folded });
    const memory = ({ peakBytes }: typeof ours) => `${number(peakBytes / 1e6)} MB`;
    return {
      rows: [
        compared(
          `Projector among ${number(live)} sessions of 100 events, against one with a cache of ${cacheMb} MB`,
          'events/s',
          1000 / ours.ms,
          1000 / cached.ms,
        ),
        { ...stated('Its peak memory', memory(ours)), baseline: memory(cached) },
      ],
      costs: {
        projectorRate: 1000 / ours.ms,
        projectorCores: ours.cpuMs / ours.ms,
        redisCpuMsPerEvent: ours.redisCpuMs,
        recordBytes: installation.meanRecordBytes(),
      },
    };
  });

/** The same number of events, as one session or as ten in a row, on one partition and after the same warm-up. */
export const length: Figure = async () => {
  const [warm, events] = [30_000, 100_000];
  const ofLength = <T>(
    length: number,
    use: (run: () => ReturnType<typeof project>) => Promise<T>,
  ) =>
    withInstallation(async (installation) => {
      await installation.fill(fleet({ live: 1, length: 5000, seed: 2 }), warm);
      await installation.fill(fleet({ live: 1, length }), events);
      return use(() => project(installation, warm, warm + events));
    }, 1);
  const [short, long] = await ofLength(events / 10, (short) =>
    ofLength(events, (long) => medians(short, long)),
  );
  const figure = 'An event in a session of 100,000, against one of 10,000';
  return { rows: [compared(figure, 'µs', 1000 * long.ms, 1000 * short.ms, { most: 1.3 })] };
};

/** Sessions get their first events, and then the same number of further events is timed. */
export const sessions: Figure = async () => {
  const [eventsEach, timed] = [6, 150_000];
  const withLive = (live: number) =>
    withInstallation(async (installation) => {
      const total = live * eventsEach + timed;
      await installation.fill(fleet({ live }), total);
      const run = await project(installation, total - timed, total);
      if (run.sessions !== live)
        throw new Error(`The projector has ${run.sessions} live sessions, not ${live}`);
      return run;
    });
  const [few, many] = [await withLive(10_000), await withLive(100_000)];
  const peakMb = many.peakBytes / 1e6;
  return {
    rows: [
      compared(
        'An event among 100,000 new sessions, against 10,000',
        'µs',
        1000 * many.ms,
        1000 * few.ms,
        { most: 1.3 },
      ),
      {
        ...stated("Projector's peak memory with those", `${number(peakMb)} MB`),
        baseline: `${number(few.peakBytes / 1e6)} MB`,
        target: 'under 512 MB',
        met: peakMb < 512,
      },
    ],
  };
};
