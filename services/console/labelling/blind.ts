import { isoTime } from '../../../lib/core/session.ts';
import type { Recorded, Span } from '../../../lib/eval/episodes.ts';
import type { Event } from '../../../lib/events/events.ts';

/** What a labeller is sent. */
export interface BlindEpisode {
  episode: string;
  /** The episode, after what led up to it. */
  timeline: { seq: number; at?: string; event: Event }[];
  /** The `seq` at which the episode begins. */
  from: number;
  endAt?: string;
}

/**
 * The events that end with a span, without what gives away a signal or the run's outcome: dismissals, ids to look the
 * session up by, how the agent's own tasks came out, and what others reported once the last turn had ended.
 */
export function blinded(episode: string, events: Recorded[], span: Span): BlindEpisode {
  const aliases = new Map<string, string>();
  const alias = (id: string) =>
    aliases.get(id) ?? (aliases.set(id, `${aliases.size + 1}`).get(id) as string);
  const delegated = new Set(
    events.flatMap(({ event }) =>
      event.type === 'task.started' && event.delegatedTo ? [event.task] : [],
    ),
  );
  const timeline: BlindEpisode['timeline'] = [];
  let over = false;
  for (const [n, { event: original, timeMs }] of events.entries()) {
    const seq = span.to - events.length + n;
    const hidden =
      original.type.startsWith('incident.') ||
      original.type === 'session.started' ||
      (over && original.source !== 'agent');
    if (hidden) continue;
    over ||=
      seq >= span.from && (original.type === 'turn.ended' || original.type === 'session.ended');
    const event = {
      ...original,
      id: alias(original.id),
      session: '',
      agent: '',
      at: undefined,
      backfill: undefined,
    };
    if ('action' in event) event.action = alias(event.action);
    if ('evidence' in event) event.evidence = alias(event.evidence);
    if (event.type === 'task.started' && event.delegatedTo) event.delegatedTo = 'another session';
    if (event.type === 'task.finished' && !delegated.has(event.task)) event.outcome = undefined;
    timeline.push({ seq, at: isoTime(timeMs), event });
  }
  return { episode, timeline, from: span.from, endAt: isoTime(span.endMs) };
}
