import { Command } from 'commander';
import { applyRules, currentRules, rulesHistory } from '../../lib/state/directory/applied-rules.ts';
import { Layout } from '../../lib/state/directory/layout.ts';
import { allTenants } from '../../lib/state/directory/tokens.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { restoreAlerter } from '../../services/alerter/restore.ts';
import { restoreMemories } from '../../services/memory/restore.ts';
import {
  besideServices,
  consumers,
  interrupted,
  type Position,
  positionsOf,
  requireStopped,
  seek,
} from '../../services/recovery/consumers.ts';
import { staleKinds } from '../../services/recovery/directory.ts';
import { restoreSessions } from '../../services/recovery/sessions/restore.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { counter } from '../print/progress.ts';
import { counted } from '../print/terminal.ts';

/** What has to be restored. It is kept in the Store until all of it is done. */
interface Plan {
  /** Partitions of the event topic to fold from their start. */
  afresh: number[];
  memory: boolean;
  alerter: boolean;
}

const faulty = (positions: Position[]) => positions.some(({ fault }) => fault);
const sessionsIn = (positions: Position[]) =>
  Promise.all(positions.map(({ shard }) => shard.count(keys.index('sessions', allTenants))));

async function requireSameCounts(runtime: Runtime): Promise<void> {
  for (const { topic } of Object.values(consumers)) {
    const [stored, count] = await Promise.all([
      new Layout(runtime).count(topic),
      runtime.log.partitions(topic),
    ]);
    if ((stored ?? count) !== count)
      throw new Error(
        `the ${topic} topic went from ${stored} to ${count} partitions. Run "debtwatch repartition" first`,
      );
  }
}

async function rebuildSessions(
  runtime: Runtime,
  positions: Position[],
  afresh: number[],
): Promise<void> {
  let total = 0;
  for (const { partition, first, end, stored = 0, committed, fault } of positions) {
    const from = fault === 'gap' || afresh.includes(partition) ? first : stored;
    total += Math.max(Math.min(committed, end) - from, 0);
    if (afresh.includes(partition) && first > 0)
      console.log(
        `Partition ${partition} starts at offset ${first}. Sessions from before that are gone, or lack their start.`,
      );
    else if (fault === 'gap' && stored < first)
      console.log(
        `Partition ${partition} lost offsets ${stored} to ${first - 1}. Its sessions are kept, without those events.`,
      );
    else if (fault === 'gap')
      console.log(
        `Partition ${partition} was replaced. Its sessions are kept, and it is read from its start.`,
      );
  }
  const progress = counter(
    (records) => `${counted(records, 'record')} folded, of about ${total.toLocaleString('en')}`,
  );
  await restoreSessions(runtime, afresh, progress.add).finally(progress.clear);
  // A replaced topic can hide which rules were lost with it, so the latest are put on it again.
  if ((await rulesHistory(runtime.directory)).length > 0)
    await applyRules(runtime, await currentRules(runtime.directory));
  const count = (await sessionsIn(positions)).reduce((sum, some) => sum + some);
  console.log(
    `Sessions: ${count.toLocaleString('en')}, after folding ${counted(progress.count(), 'record')}.`,
  );
}

async function rebuildAlerter(runtime: Runtime, positions: Position[]): Promise<void> {
  // An old copy of a shard holds alerts that have been sent since.
  for (const { shard, stored = 0, committed, end } of positions)
    if (stored < committed && committed <= end) await shard.clear();
  console.log(
    `Alerter: ${counted(await restoreAlerter(runtime), 'signal')} taken in, and none sent.`,
  );
}

async function rebuild(
  runtime: Runtime,
  flags: { force?: boolean; besideServices?: boolean },
): Promise<void> {
  const { directory, log } = runtime;
  const layout = new Layout(runtime);
  const earlier = await interrupted<Plan>(runtime, 'rebuild');
  if (!flags.besideServices) await requireStopped(runtime);
  if (!earlier) await requireSameCounts(runtime);
  const logged = await directory.fromLog();
  const stale = await staleKinds(runtime, logged);
  const [events, memory, signals] = [
    await positionsOf(runtime, consumers.projector),
    await positionsOf(runtime, consumers.memory),
    await positionsOf(runtime, consumers.alerter),
  ];
  // The stage for traces starts over by itself on an empty shard, and needs help only across a gap.
  const traceGaps = (await positionsOf(runtime, { service: 'traces', topic: 'traces' })).filter(
    ({ fault }) => fault === 'gap',
  );
  if (
    !(
      earlier ||
      flags.force ||
      stale.length > 0 ||
      [events, memory, signals, traceGaps].some(faulty)
    )
  )
    throw new Error(
      'the Store agrees with the log, so there is nothing to rebuild. --force discards it all the same',
    );

  // A shard without sessions loses nothing by it, and may have lost them although its group has no offset to show for it.
  const sessions = await sessionsIn(events);
  const isLost = ({ partition, fault }: Position) => fault === 'empty' || sessions[partition] === 0;
  const plan: Plan = {
    afresh: events
      .filter((it) => flags.force || isLost(it) || earlier?.afresh.includes(it.partition))
      .map((it) => it.partition),
    memory: Boolean(
      flags.force ||
        earlier?.memory ||
        faulty(memory) ||
        memory.some(({ stored }) => stored === undefined),
    ),
    alerter: Boolean(
      flags.force ||
        earlier?.alerter ||
        faulty(signals) ||
        signals.some(({ stored }) => stored === undefined),
    ),
  };
  await layout.setUnfinished({ command: 'rebuild', plan });
  for (const [kind, entries] of stale) await directory.restore(kind, entries);
  const held = (kind: string, noun: string) => counted(logged.get(kind)?.size ?? 0, noun);
  console.log(
    `Directory: ${held('token', 'token')}, ${held('key', 'key')} and ${held('rules', 'rules file')}.`,
  );
  await rebuildSessions(runtime, events, plan.afresh);
  if (plan.memory)
    console.log(`Memories: ${(await restoreMemories(runtime, logged)).toLocaleString('en')}.`);
  if (plan.alerter) await rebuildAlerter(runtime, signals);
  for (const position of traceGaps) await seek(position, position.first);
  for (const { topic } of Object.values(consumers))
    await layout.setCount(topic, await log.partitions(topic));
  await layout.setUnfinished(undefined);
  console.log('Done. Start the services.');
}

export const rebuildCommand = () =>
  new Command('rebuild')
    .description('restore the Store from the log, after it was lost or has fallen out of step')
    .option('--force', 'also discard what is healthy; sessions older than the log are lost')
    .option(...besideServices)
    .addOption(dataOption())
    .action((flags) => withRuntime(flags, (runtime) => rebuild(runtime, flags)));
