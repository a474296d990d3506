import { setTimeout as sleep } from 'node:timers/promises';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { limits } from '../../lib/platform/limits.ts';
import type { Topic } from '../../lib/platform/log/log.ts';
import type { Shard } from '../../lib/platform/store/store.ts';
import { Layout, type Unfinished } from '../../lib/state/directory/layout.ts';
import type { Runtime } from '../../lib/state/runtime.ts';

export interface Consumer {
  service: string;
  topic: Topic;
}

/** Every service that keeps state by partition. */
export const consumers = {
  alerter: { service: 'alerter', topic: 'signals' },
  memory: { service: 'memory', topic: 'memory' },
  projector: { service: 'projector', topic: 'events' },
} satisfies Record<string, Consumer>;

/** Where a service stands on one partition. */
export interface Position {
  partition: number;
  shard: Shard;
  first: number;
  end: number;
  /** By the Store, and by the consumer group. */
  stored?: number;
  committed: number;
  /** `empty`: the Store has lost the shard. `behind`: it has an old copy. `gap`: the log has lost the next record. */
  fault?: 'empty' | 'behind' | 'gap';
}

export async function positionsOf(
  { log, store }: Runtime,
  { service, topic }: Consumer,
): Promise<Position[]> {
  const [bounds, offsets] = await Promise.all([log.bounds(topic), log.committed(topic, service)]);
  return Promise.all(
    bounds.map(async ({ first, end }, partition): Promise<Position> => {
      const shard = store.shard(shardName(service, partition));
      const [text] = await shard.fields('position', ['offset']);
      const committed = offsets[partition] ?? 0;
      const place = { partition, shard, first, end, committed };
      if (text === undefined) return { ...place, fault: committed > 0 ? 'empty' : undefined };
      const stored = Number(text);
      if (stored < first || stored > end) return { ...place, stored, fault: 'gap' };
      return {
        ...place,
        stored,
        fault: stored < committed && committed <= end ? 'behind' : undefined,
      };
    }),
  );
}

/** Moves a shard to an offset. Only while no service runs. */
export const seek = ({ shard }: Position, offset: number): Promise<void> =>
  shard.write([['set', 'position', 'offset', `${offset}`]]);

/** Throws while a service runs. One that was killed stays in its group for a while, so that long is waited first. */
export async function requireStopped({ log, settings }: Runtime): Promise<void> {
  const untilMs =
    performance.now() +
    (settings.embedded ? 0 : settings.kafkaSessionTimeoutMs + limits.retryPauseMs);
  for (let told = false; ; told = true) {
    const live: string[] = [];
    for (const { service, topic } of Object.values(consumers))
      if ((await log.members(topic, service)) > 0) live.push(service);
    if (live.length === 0) return;
    if (performance.now() >= untilMs)
      throw new Error(
        `these services are running: ${live.join(', ')}. Stop them first, or pass --beside-services`,
      );
    if (!told)
      console.error(`Waiting for these services to leave their groups: ${live.join(', ')}`);
    await sleep(limits.heartbeatMs);
  }
}

/** The plan of an interrupted run of this command. Throws if it was the other one. */
export async function interrupted<Plan>(
  runtime: Runtime,
  command: string,
): Promise<Plan | undefined> {
  const work: Unfinished<Plan> | undefined = await new Layout(runtime).unfinished();
  if (work && work.command !== command)
    throw new Error(`"debtwatch ${work.command}" has not finished. Run it again first`);
  return work?.plan;
}

export const besideServices = [
  '--beside-services',
  'go on although services seem to run; those that do will stop with an error',
] as const;
