import type { Line, LineOf } from '../../../lib/eval/labels.ts';
import { limits as stateLimits } from '../../../lib/state/limits.ts';
import { type Cursor, list } from '../../../lib/state/sessions/lists.ts';
import { limits } from '../limits.ts';
import type { LabelStore } from './store.ts';

type Dismissal = Pick<LineOf<'dismissal'>, 'kind' | 'subject' | 'reason' | 'by'> & {
  session: string;
};

async function* dismissalsIn({
  runtime: { sessions },
  tenant,
}: LabelStore): AsyncGenerator<Dismissal> {
  let after: Cursor | undefined;
  do {
    const { items, next } = await list<Dismissal>(await sessions.shards(), {
      index: 'incidents',
      scope: tenant,
      after,
      limit: stateLimits.pageItems,
      wanted: () => true,
      async fetch([, session, , kind = '', subject = '']) {
        if (await sessions.isArchivedUndismissed(tenant, session)) return undefined;
        const incident = await sessions.incident(tenant, session, kind, subject);
        return (
          incident?.dismissal && { session, kind: incident.kind, subject, ...incident.dismissal }
        );
      },
    });
    yield* items;
    after = next;
  } while (after);
}

/** The tenant's blind labels, its dismissals, and then the events of those of their sessions that still exist. */
export async function* exportLines(store: LabelStore): AsyncGenerator<Line> {
  const { tenant, runtime } = store;
  const common = { version: 1, tenant } as const;
  /** By timeline: how many of its events the labels need. */
  const needed = new Map<string, { session: string; to: number }>();
  const need = (timeline: string, session: string, to: number) =>
    needed.set(timeline, { session, to: Math.max(to, needed.get(timeline)?.to ?? 0) });

  const [labels, drawn] = [await store.labels(), await store.episodes()];
  const episodes = new Map(drawn.map((episode) => [episode.episode, episode]));
  for (const label of labels.sort((a, b) => a.at.localeCompare(b.at))) {
    const found = episodes.get(label.episode);
    if (!found) continue;
    const { session, ...episode } = found;
    need(episode.timeline, session, episode.span.to);
    yield { type: 'label', ...common, ...label, ...episode };
  }
  for await (const { session, ...dismissal } of dismissalsIn(store)) {
    const head = await runtime.sessions.head(tenant, session);
    if (!head) continue;
    const timeline = store.timelineId(session, head);
    need(timeline, session, limits.labelledEvents);
    yield { type: 'dismissal', ...common, timeline, ...dismissal };
  }
  for (const [timeline, { session, to }] of needed) {
    const head = await store.headOf({ session, timeline });
    if (head)
      yield {
        type: 'session',
        ...common,
        timeline,
        session,
        project: head.project,
        events: await store.events(session, 0, to),
      };
  }
}
