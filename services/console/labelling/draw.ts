import { randomInt } from 'node:crypto';
import { timesAdvised } from '../../../lib/core/coverage.ts';
import { type Head, Session } from '../../../lib/core/session.ts';
import { episodesOf } from '../../../lib/eval/episodes.ts';
import { refold } from '../../../lib/eval/flags.ts';
import { type Stratum, strata } from '../../../lib/eval/labels.ts';
import { currentRules } from '../../../lib/state/directory/applied-rules.ts';
import { limits as stateLimits } from '../../../lib/state/limits.ts';
import { type IndexName, keys, type Listed } from '../../../lib/state/sessions/layout.ts';
import { limits } from '../limits.ts';
import { digest, type Episode, type LabelStore } from './store.ts';

/** Half of a draw is flagged, however rare flags are. */
const quotas: Record<Stratum, number> = { flagged: 10, nearby: 5, quiet: 5 };

/** Advice changes what an agent does next, and repeats the signal. */
export const wasAdvised = (head: Head) =>
  timesAdvised(Object.assign(new Session('', '', head.agent), { head })) > 0;

/** Up to `count` of the items, each as likely as any other. */
function sample<Item>(items: Item[], count: number): Item[] {
  const rest = [...items];
  return Array.from({ length: Math.min(count, rest.length) }, () => {
    const at = randomInt(rest.length);
    const item = rest[at] as Item;
    rest[at] = rest.at(-1) as Item;
    rest.pop();
    return item;
  });
}

/** The sessions behind the newest entries of an index. */
async function sessionsIn({ runtime, tenant }: LabelStore, index: IndexName): Promise<Set<string>> {
  const shards = await runtime.sessions.shards();
  const query = { descending: true, limit: Math.ceil(stateLimits.scannedItems / shards.length) };
  const sessions = new Set<string>();
  for (const shard of shards) {
    for (const { member } of await shard.ranking(keys.index(index, tenant), query))
      sessions.add((JSON.parse(member) as Listed)[1]);
  }
  return sessions;
}

/** A random sample of the sessions that can be labelled, and how many sessions each stands for. */
async function eligible({ runtime, tenant }: LabelStore, sessions: string[]) {
  const found: { session: string; head: Head }[] = [];
  let tried = 0;
  for (const session of sample(sessions, limits.triedSessions)) {
    tried += 1;
    const head = await runtime.sessions.head(tenant, session);
    // Only sessions with incidents outlive their expiry, so counting expired ones would flatter recall.
    if (head && head.phase !== 'expired' && !wasAdvised(head)) found.push({ session, head });
    if (found.length === limits.drawnSessions) break;
  }
  return { found, weight: sessions.length / tried };
}

/** Draws episodes that are not among the `known` ones, and records how many episodes of the traffic each stratum has. */
export async function draw(store: LabelStore, known: Episode[]): Promise<Episode[]> {
  const rules = await currentRules(store.runtime.directory);
  const [all, troubled] = [
    await sessionsIn(store, 'sessions'),
    await sessionsIn(store, 'incidents'),
  ];
  const taken = new Set(known.map(({ episode }) => episode));
  const made = { id: new Date().toISOString(), population: { flagged: 0, nearby: 0, quiet: 0 } };
  const candidates: Episode[] = [];
  for (const hasIncidents of [true, false]) {
    const { found, weight } = await eligible(
      store,
      [...all].filter((session) => troubled.has(session) === hasIncidents),
    );
    for (const { session, head } of found) {
      const events = await store.events(session);
      const cutShort = events.length === limits.labelledEvents;
      const nowMs = cutShort ? 0 : head.backfill ? head.clockMs : Date.now() - head.logAheadMs;
      const spans = episodesOf(events, Math.max(nowMs, events.at(-1)?.timeMs ?? 0), head.backfill);
      const flags = hasIncidents ? refold(rules, store.tenant, events, spans).flags : undefined;
      const timeline = store.timelineId(session, head);
      for (const span of spans) {
        const stratum = flags ? (flags.get(span)?.length ? 'flagged' : 'nearby') : 'quiet';
        const episode = digest(timeline, span.from);
        made.population[stratum] += weight;
        if (!taken.has(episode))
          candidates.push({ episode, session, timeline, span, stratum, draw: made });
      }
    }
  }
  const drawn = strata.flatMap((stratum) =>
    sample(
      candidates.filter((it) => it.stratum === stratum),
      quotas[stratum],
    ),
  );
  await Promise.all(drawn.map((episode) => store.addEpisode(episode)));
  return drawn;
}
