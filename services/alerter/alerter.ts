import type { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { deadLettersTotal, Owner, type Worker } from '../../lib/platform/commit/owner.ts';
import type { Runtime, Service } from '../../lib/state/runtime.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { Courier, type Round } from './courier.ts';
import { alerterFormat, forgettingOf, forgotten, sift } from './incidents.ts';
import { alerterShards, readAlerts } from './log.ts';
import { enqueue } from './queue.ts';
import { leadsTo, type RoutesFile, readRoutes } from './routes.ts';
import { sinkOf } from './sinks/sinks.ts';

async function couriersOf(runtime: Runtime, routes: RoutesFile): Promise<Courier[]> {
  const { metrics, logger, settings } = runtime;
  const shards = await alerterShards(runtime);
  const deliveries = metrics.counter(
    'alert_deliveries_total',
    'Requests to a sink by outcome, and alerts that expired unsent.',
    ['sink', 'outcome'],
  );
  return Object.entries(routes.sinks).map(([name, sinkSettings]) => {
    for (const outcome of ['delivered', 'failed', 'rejected', 'expired'])
      deliveries.inc({ sink: name, outcome }, 0);
    const sink = sinkOf(sinkSettings, settings.publicUrl);
    const { retentionMs } = settings;
    return new Courier({
      name,
      sink,
      routed: (signal) => leadsTo(routes, name, signal),
      shards,
      retentionMs,
      deliveries,
      logger,
    });
  });
}

/**
 * Every replica queues the alerts of the partitions that it owns. The owner of partition 0 alone delivers, from all the queues,
 * which is what lets a sink's rate and a chat's bursts be judged in one place.
 */
export function alerterOf(
  runtime: Runtime,
  rounds: Pick<Round, 'name' | 'routed' | 'sink'>[],
  deliver: (untilReleased: AbortSignal) => void,
): Owner<Worker> {
  const { metrics, settings } = runtime;
  const codec = new Codec(runtime.registry, 'signals');
  const deadLetters = deadLettersTotal(metrics);

  async function open(shard: FencedShard, partition: number): Promise<Worker> {
    const forgetting = forgettingOf(shard);
    const term = new AbortController();
    if (partition === 0) deliver(term.signal);
    return {
      async handle(records) {
        const { alerts, unreadable } = await readAlerts(codec, partition, records);
        // By log time, so that a consumer which lags forgets nothing before its repeats have passed.
        forgetting.passTo(records[0]?.timeMs ?? 0);
        const writes = await forgotten(forgetting, alerts);
        for (const [alert, turn] of await sift(
          shard,
          forgetting,
          alerts,
          settings.retentionMs,
          writes,
        )) {
          for (const round of rounds) {
            if (round.routed(alert.signal) && round.sink.wants(turn))
              writes.push(enqueue(round.name, alert.offset, alert));
          }
        }
        await shard.commit(writes, unreadable, (records.at(-1)?.offset ?? 0) + 1, () =>
          deadLetters.inc(unreadable.length),
        );
      },
      close: () => term.abort(),
    };
  }

  return new Owner(runtime, { service: 'alerter', topic: 'signals', format: alerterFormat, open });
}

export async function startAlerter(runtime: Runtime): Promise<Service> {
  const { metrics, logger, settings } = runtime;
  const couriers = await couriersOf(runtime, await readRoutes(settings.routesFile));
  if (couriers.length === 0)
    logger.info('no sinks are set, so the alerter tells nobody; see DEBTWATCH_ROUTES_FILE');
  else if (!settings.publicUrl)
    logger.warn('alerts will have no link to the console until DEBTWATCH_PUBLIC_URL is set');
  const runs = new Map<Courier, Promise<void>>();
  const rounds = couriers.map(({ round }) => round);
  const owner = alerterOf(runtime, rounds, (untilReleased) => {
    for (const courier of couriers) {
      const before = Promise.resolve(runs.get(courier));
      runs.set(
        courier,
        before.then(() => courier.run(untilReleased)),
      );
    }
  });
  const gauge = (name: string, help: string, read: (courier: Courier) => number) =>
    metrics.gauge(name, help, ['sink'], () =>
      (owner.owned.has(0) ? couriers : []).map((courier) => [
        { sink: courier.round.name },
        read(courier),
      ]),
    );
  gauge(
    'alerts_waiting',
    'Alerts at the front of the queue of a sink.',
    ({ queue }) => queue.waiting.length,
  );
  gauge('alert_sink_failing', 'Whether the latest request to a sink failed.', ({ failing }) =>
    Number(failing),
  );

  const service = await owner.start();
  return {
    ...service,
    async stop() {
      await service.stop?.();
      await Promise.all(runs.values());
    },
  };
}
