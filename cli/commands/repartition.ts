import { Command } from 'commander';
import { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import type { Topic } from '../../lib/platform/log/log.ts';
import { merged } from '../../lib/platform/log/merge.ts';
import { Layout } from '../../lib/state/directory/layout.ts';
import { memoryFormat } from '../../lib/state/memories/rows.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { restoreAlerter } from '../../services/alerter/restore.ts';
import { restoreMemories } from '../../services/memory/restore.ts';
import {
  besideServices,
  type Consumer,
  consumers,
  interrupted,
  positionsOf,
  requireStopped,
  seek,
} from '../../services/recovery/consumers.ts';
import { staleKinds } from '../../services/recovery/directory.ts';
import { moveSessions } from '../../services/recovery/sessions/move.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { counter } from '../print/progress.ts';
import { counted } from '../print/terminal.ts';

/** For each topic whose unread records have been forwarded, where its partitions ended before that. */
type Plan = Partial<Record<Topic, number[]>>;

/**
 * Lays a service's state out anew, and appends what it had yet to read again, so that each key's records are in order on one
 * partition. The projector cannot do this, since an event's log time counts.
 */
async function forward(
  runtime: Runtime,
  consumer: Consumer,
  plan: Plan,
  restore: () => Promise<unknown>,
): Promise<string> {
  const { log } = runtime;
  const { topic } = consumer;
  const positions = await positionsOf(runtime, consumer);
  let forwarded = 0;
  if (plan[topic]?.length !== positions.length) {
    const from = positions.map(({ first, end, committed, stored = committed }) =>
      stored < first || stored > end ? first : stored,
    );
    const ends = positions.map(({ end }) => end);
    await restore();
    for await (const records of merged(log, topic, from, ends)) {
      await log.append(
        topic,
        records.map(({ key, value, headers }) => ({ key: `${key ?? ''}`, value, headers })),
      );
      forwarded += records.length;
    }
    plan[topic] = ends;
    await new Layout(runtime).setUnfinished({ command: 'repartition', plan });
  }
  for (const position of positions)
    await seek(position, plan[topic]?.[position.partition] as number);
  return `${counted(forwarded, 'unread record')} forwarded`;
}

const steps: Record<
  keyof typeof consumers,
  (runtime: Runtime, before: number, plan: Plan) => Promise<string>
> = {
  alerter: (runtime, _, plan) =>
    forward(runtime, consumers.alerter, plan, () => restoreAlerter(runtime)),
  memory: (runtime, _, plan) =>
    forward(runtime, consumers.memory, plan, async () => {
      // A claim sends any changes that the directory topic has yet to get.
      for (const { shard } of await positionsOf(runtime, consumers.memory))
        await new FencedShard(runtime.log, shard, memoryFormat).claim();
      await restoreMemories(runtime);
    }),
  async projector(runtime, before) {
    const moved = counter((count) => `${counted(count, 'session')} moved`);
    const folded = counter((count) => `${counted(count, 'record')} folded`);
    await moveSessions(runtime, before, { moved: moved.add, folded: folded.add }).finally(
      folded.clear,
    );
    return `${counted(moved.count(), 'session')} moved, ${counted(folded.count(), 'record')} folded`;
  },
};

async function repartition(runtime: Runtime, flags: { besideServices?: boolean }): Promise<void> {
  const layout = new Layout(runtime);
  const earlier = await interrupted<Plan>(runtime, 'repartition');
  const changed = [];
  for (const [name, { topic }] of Object.entries(consumers)) {
    const [before, count] = await Promise.all([layout.count(topic), runtime.log.partitions(topic)]);
    if (before !== undefined && before !== count)
      changed.push({ step: steps[name as keyof typeof steps], topic, before, count });
  }
  if (changed.length === 0 && !earlier)
    return console.log('The Store is laid out for the partitions that the topics have.');
  if (!flags.besideServices) await requireStopped(runtime);

  const plan = earlier ?? {};
  await layout.setUnfinished({ command: 'repartition', plan });
  for (const [kind, entries] of await staleKinds(runtime, await runtime.directory.fromLog()))
    await runtime.directory.restore(kind, entries);
  // The event topic comes last, so that what its fold publishes follows what was forwarded.
  for (const { step, topic, before, count } of changed) {
    console.log(
      `${topic}: from ${before} to ${count} partitions, ${await step(runtime, before, plan)}.`,
    );
    await layout.setCount(topic, count);
  }
  await layout.setUnfinished(undefined);
  console.log('Done. Start the services, and restart any that still run.');
}

export const repartitionCommand = () =>
  new Command('repartition')
    .description('lay the Store out anew after a topic has gained partitions')
    .option(...besideServices)
    .addOption(dataOption())
    .action((flags) => withRuntime(flags, (runtime) => repartition(runtime, flags)));
