import { isReview } from '../core/review.ts';
import type { Entry } from '../core/timeline.ts';
import { limits } from './limits.ts';

/** An event at its session time: all that folding it again needs. */
export type Recorded = Pick<Entry, 'timeMs' | 'event'>;

/** Timeline positions from `from` up to but not including `to`, and the pause after them until session time `endMs`. */
export interface Span {
  from: number;
  to: number;
  endMs: number;
}

const beginnings = new Set(['user.message', 'agent.message', 'action.started']);

/** Whether a turn of so many events is cut between a beginning of type `last` and one of type `next`. */
function isCut(events: number, last: string, next: string): boolean {
  // A promise stays with the calls that follow it, or it would look broken.
  if (next === 'action.started') return last === next && events >= 2 * limits.episodeEvents;
  return events >= limits.episodeEvents * (last === 'action.started' ? 1 : 2);
}

/**
 * A session's episodes: its turns, with long ones cut before a message. The cuts owe nothing to
 * what any rule found, and stay where they are as the session grows. A turn under way at session
 * time `nowMs` is no episode yet, unless `final`.
 */
export function episodesOf(timeline: Recorded[], nowMs: number, final: boolean): Span[] {
  const spans: Span[] = [];
  let [from, ended] = [0, false];
  let last: string | undefined;
  for (const [seq, { event, timeMs }] of timeline.entries()) {
    if (beginnings.has(event.type)) {
      if (last && (ended || isCut(seq - from, last, event.type))) {
        spans.push({ from, to: seq, endMs: timeMs });
        [from, ended] = [seq, false];
      }
      last = event.type;
    }
    ended ||= last !== undefined && (event.type === 'turn.ended' || event.type === 'session.ended');
  }
  const latestMs = timeline.findLast(({ event }) => !isReview(event))?.timeMs ?? 0;
  const quiet = nowMs - latestMs >= limits.episodeQuietMs;
  if (last && (ended || quiet || final)) spans.push({ from, to: timeline.length, endMs: nowMs });
  return spans;
}
