import { limits as platformLimits } from '../../lib/platform/limits.ts';
import { pause } from '../../lib/platform/log/reader.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import type { Counter } from '../../lib/platform/metrics.ts';
import type { Shard } from '../../lib/platform/store/store.ts';
import { type Alert, openAlerts } from './incidents.ts';
import { limits } from './limits.ts';
import { Queue } from './queue.ts';
import type { Routed } from './routes.ts';
import type { Result, Sink } from './sinks/sink.ts';

export interface Round {
  name: string;
  sink: Sink;
  routed(signal: Routed): boolean;
  shards: Shard[];
  retentionMs: number;
  deliveries: Counter;
  logger: Logger;
}

/** Carries one sink's alerts, one request at a time. Each sink has its own, so none waits for another. */
export class Courier {
  readonly round: Round;
  queue: Queue;
  /** Whether the latest request failed. */
  failing = false;
  private failures = 0;
  private notBeforeMs = 0;
  private loadAtMs = 0;
  private resendAtMs = 0;
  /** Sent, and still to be taken off the queue. It is not sent again merely because the Store was away. */
  private settled: Queue['waiting'] = [];

  constructor(round: Round) {
    this.round = round;
    this.queue = new Queue(round.name, round.shards);
  }

  /** A request in flight is finished first, since one that is cut off would have to be repeated. */
  async run(stopping: AbortSignal): Promise<void> {
    const { name, shards, logger } = this.round;
    this.queue = new Queue(name, shards);
    while (!stopping.aborted) {
      try {
        if (!(await this.step(stopping))) await pause(limits.queuePollMs, stopping);
      } catch (err) {
        logger.warn({ err, sink: name }, 'cannot work on the queue, will try again');
        await pause(platformLimits.retryPauseMs, stopping);
      }
    }
  }

  /** False when there is nothing to do for now. */
  private async step(stopping: AbortSignal): Promise<boolean> {
    const { name, sink, shards } = this.round;
    await this.settle(this.settled);
    if (Date.now() >= this.loadAtMs) await this.load();
    if (Date.now() < this.notBeforeMs) return false;
    if (sink.resendMs && Date.now() >= this.resendAtMs) await this.resend(sink.resendMs, stopping);
    if (Date.now() < this.notBeforeMs) return false;
    const batch = sink.next(this.queue.waiting, Date.now(), this.queue.full);
    if (!batch[0]) return false;
    if (!(await this.queue.holds(batch[0]))) this.queue = new Queue(name, shards);
    else if (!stopping.aborted && (await this.send(batch))) await this.settle(batch);
    return true;
  }

  private async settle(entries: Queue['waiting']): Promise<void> {
    this.settled = entries;
    await this.queue.remove(entries);
    this.settled = [];
  }

  /** A sink that stays dead must not fill the Store, so what is older than the log's retention is given up. */
  private async load(): Promise<void> {
    const { name, retentionMs, deliveries, logger } = this.round;
    await this.queue.load();
    this.loadAtMs = Date.now() + limits.queuePollMs / 2;
    const oldestMs = Date.now() - retentionMs;
    const expired = this.queue.waiting.filter(({ logMs }) => logMs < oldestMs);
    if (expired.length === 0) return;
    await this.queue.remove(expired);
    deliveries.inc({ sink: name, outcome: 'expired' }, expired.length);
    logger.error(
      { sink: name, alerts: expired.length },
      'gave up alerts that are older than the retention',
    );
  }

  private async resend(everyMs: number, stopping: AbortSignal): Promise<void> {
    const startedMs = Date.now();
    for (const shard of this.round.shards) {
      for await (const page of openAlerts(shard)) {
        const alerts = page.filter(({ signal }) => this.round.routed(signal));
        if (stopping.aborted || (alerts.length > 0 && !(await this.send(alerts)))) return;
      }
    }
    this.resendAtMs = startedMs + everyMs;
  }

  /** True when the alerts are done with, for better or worse. */
  private async send(alerts: Alert[]): Promise<boolean> {
    const { name, sink, deliveries, logger } = this.round;
    const { outcome, why, waitMs = 0 }: Result = await sink.send(alerts);
    const again = outcome === 'failed';
    this.failing = again;
    this.failures = again ? this.failures + 1 : 0;
    const backOffMs = again
      ? Math.min(platformLimits.retryPauseMs * 2 ** (this.failures - 1), limits.sinkPauseMs)
      : 0;
    this.notBeforeMs = Date.now() + Math.max(sink.spacingMs ?? 0, backOffMs, waitMs);
    deliveries.inc({ sink: name, outcome });
    if (outcome === 'rejected')
      logger.error(
        { sink: name, why, signal: alerts[0]?.signal.id },
        'a sink rejected a message for good',
      );
    else if (waitMs === Number.POSITIVE_INFINITY)
      logger.error({ sink: name, why }, 'a sink is gone; its alerts wait for a restart');
    else if (again) logger.warn({ sink: name, why }, 'a delivery failed, will try again');
    return !again;
  }
}
