import type { Signal } from '../../lib/core/signals.ts';
import { Wakes } from '../../lib/platform/commit/wakes.ts';
import { limits as platformLimits } from '../../lib/platform/limits.ts';
import type { ShardReader, Write } from '../../lib/platform/store/store.ts';
import { limits } from './limits.ts';

/** The version of all that the alerter keeps in a partition's shard. */
export const alerterFormat = 1;

export const keys = {
  /** By incident, the latest `Place` seen. */
  ordinals: 'ordinals',
  /** By incident, the latest alert of each open one; and the same incidents ranked, to be read in pages. */
  open: 'open',
  openOrder: 'open-order',
  /** Incidents, by the time at which they are forgotten. */
  forgetting: 'forgetting',
  /** A sink's waiting alerts, by offset. */
  queue: (sink: string) => `queue ${sink}`,
};

/** A signal on its way to people. */
export interface Alert {
  signal: Signal;
  /** The signal's log time. */
  logMs: number;
}

/** What a signal does to its incident, as far as the alerter has heard. A notice begins one. */
export type Turn = 'begins' | 'continues' | 'ends';

export const isClosing = ({ change }: Signal): boolean =>
  change === 'resolved' || change === 'lapsed';

/** Orders an incident's signals. Ordinals alone do not, since they start again when a deleted session goes on. */
type Place = [ordinal: number, openedMs: number];
const placeOf = ({ ordinal, openedAt }: Signal): Place => [
  ordinal,
  openedAt ? Date.parse(openedAt) : 0,
];
const isLater = ([ordinal, openedMs]: Place, [latest, latestMs]: Place) =>
  (openedMs - latestMs || ordinal - latest) > 0;

/** Keeps the alerts that are news and are meant for people, and adds the writes that will make a repeat of them no news. */
export async function sift<A extends Alert>(
  shard: ShardReader,
  forgetting: Wakes,
  alerts: A[],
  retentionMs: number,
  writes: Write[],
): Promise<[A, Turn][]> {
  const meant = alerts.filter(({ signal }) => signal.mode === 'notify' && !signal.backfill);
  if (meant.length === 0) return [];
  const ids = [...new Set(meant.map(({ signal }) => signal.incident))];
  const [ordinals, opened] = await Promise.all([
    shard.fields(keys.ordinals, ids),
    shard.fields(keys.open, ids),
  ]);
  const known = new Map(
    ids.map((id, i) => [
      id,
      {
        place: (ordinals[i] ?? '0,0').split(',').map(Number) as Place,
        open: opened[i] !== undefined,
      },
    ]),
  );
  const news: [A, Turn][] = [];
  for (const alert of meant) {
    const { signal, logMs } = alert;
    const { incident } = signal;
    const place = placeOf(signal);
    const before = known.get(incident);
    if (before && !isLater(place, before.place)) continue;
    const open = signal.state === 'open';
    known.set(incident, { place, open });
    // A rebuild can publish a signal again for as long as the log keeps its events.
    const keptMs = Math.max(retentionMs, open ? limits.openAlertMs : 0);
    writes.push(
      ['set', keys.ordinals, incident, `${place}`],
      forgetting.set(incident, logMs + keptMs),
    );
    if (open)
      writes.push(
        ['set', keys.open, incident, JSON.stringify({ signal, logMs })],
        ['rank', keys.openOrder, 0, incident],
      );
    else writes.push(...closing(incident));
    if (isClosing(signal)) news.push([alert, before?.open ? 'ends' : 'continues']);
    else news.push([alert, before?.open ? 'continues' : 'begins']);
  }
  return news;
}

const closing = (incident: string): Write[] => [
  ['unset', keys.open, incident],
  ['unrank', keys.openOrder, incident],
];

/** When to forget each incident. Nothing depends on its being prompt, so an idle partition gets no ticks. */
export const forgettingOf = (shard: ShardReader): Wakes =>
  new Wakes(shard, { key: keys.forgetting, limit: platformLimits.batchRecords });

/** The writes that forget the next incidents whose time has come. Those of the alerts in hand wait for a later batch. */
export async function forgotten(forgetting: Wakes, inHand: Alert[]): Promise<Write[]> {
  const spared = new Set(inHand.map(({ signal }) => signal.incident));
  return (await forgetting.takeDue()).flatMap((incident): Write[] =>
    spared.has(incident)
      ? [forgetting.set(incident, forgetting.logMs)]
      : [['unset', keys.ordinals, incident], forgetting.cancel(incident), ...closing(incident)],
  );
}

/** The shard's open incidents, a page at a time. */
export async function* openAlerts(shard: ShardReader): AsyncGenerator<Alert[]> {
  for (let skip = 0; ; skip += limits.alertsPerPost) {
    const page = await shard.ranking(keys.openOrder, { skip, limit: limits.alertsPerPost });
    if (page.length === 0) return;
    const stored = await shard.fields(
      keys.open,
      page.map(({ member }) => member),
    );
    yield stored.flatMap((text) => (text ? [JSON.parse(text) as Alert] : []));
  }
}
