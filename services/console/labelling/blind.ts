import { isReview } from '../../../lib/core/review.ts';
import { isoTime } from '../../../lib/core/session.ts';
import type { Recorded, Span } from '../../../lib/eval/episodes.ts';
import type { Event } from '../../../lib/events/events.ts';
import { builtInLexicon } from '../../../lib/reading/speech/lexicon.ts';
import { type Remark, remarkOf } from '../../../lib/reading/speech/speakers.ts';
import { limits } from '../limits.ts';

/** What a labeller is sent. */
export interface BlindEpisode {
  episode: string;
  /** The episode, after what led up to it. */
  timeline: { seq: number; at?: string; event: Event }[];
  /** The `seq` at which the episode begins. */
  from: number;
  endAt?: string;
  /** What the user had last asked for, if the episode does not open with that. */
  request?: { at?: string; text: string };
}

const noRequests = new Set<Remark>(['injected', 'thanks', 'chase']);

function textOfRequest({ event }: Recorded): string | undefined {
  if (event.type !== 'user.message') return undefined;
  return noRequests.has(remarkOf(builtInLexicon, event.text)) ? undefined : event.text;
}

function requestBefore(events: Recorded[], { from }: Span): BlindEpisode['request'] {
  const at = events.findLastIndex((it, seq) => seq <= from && textOfRequest(it));
  const found = at < from ? events[at] : undefined;
  return found && { at: isoTime(found.timeMs), text: textOfRequest(found) as string };
}

/**
 * A session's events up to the end of a span, without what gives away a signal or the run's outcome: dismissals, ids to look the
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
  for (const [seq, { event: original, timeMs }] of events.entries()) {
    const hidden =
      seq < span.from - limits.contextEvents ||
      isReview(original) ||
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
  const request = requestBefore(events, span);
  return { episode, timeline, from: span.from, endAt: isoTime(span.endMs), request };
}
