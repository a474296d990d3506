import { Analysis } from '../core/analysis.ts';
import { incidentsOf } from '../core/incidents.ts';
import type { Rules } from '../core/rules/rules.ts';
import type { Incident, Kind } from '../core/signals.ts';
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

/**
 * A session's episodes: its turns, with long ones cut between actions. The cuts owe nothing to what any rule found, and stay
 * where they are as the session grows. A turn under way at session time `nowMs` is no episode yet, unless `final`.
 */
export function episodesOf(timeline: Recorded[], nowMs: number, final: boolean): Span[] {
  const spans: Span[] = [];
  let [from, begun, ended] = [0, false, false];
  for (const [seq, { event, timeMs }] of timeline.entries()) {
    const betweenActions =
      event.type === 'action.started' && timeline[seq - 1]?.event.type !== 'action.started';
    const long = seq - from >= limits.episodeEvents * (betweenActions ? 1 : 2);
    if (begun && beginnings.has(event.type) && (ended || long)) {
      spans.push({ from, to: seq, endMs: timeMs });
      [from, ended] = [seq, false];
    }
    begun ||= beginnings.has(event.type);
    ended ||= begun && (event.type === 'turn.ended' || event.type === 'session.ended');
  }
  const quiet = nowMs - (timeline.at(-1)?.timeMs ?? 0) >= limits.episodeQuietMs;
  if (begun && (ended || quiet || final)) spans.push({ from, to: timeline.length, endMs: nowMs });
  return spans;
}

/**
 * Folds a session again under `rules`, as if nobody had dismissed anything. Gives all its incidents, and for each span the
 * kinds that flag it: those with an incident that opened in it, or that gained a finding there. Spans do not overlap.
 */
export function refold(rules: Rules, tenant: string, timeline: Recorded[], spans: Span[]) {
  const analysis = new Analysis(rules, tenant);
  const incidents = (): Incident[] =>
    [...analysis.sessions.values()].flatMap(({ session }) => incidentsOf(session));
  const findings = () =>
    new Map(
      incidents().map((it) => [JSON.stringify([it.incident, it.openedAt, it.events]), it.kind]),
    );
  let next = 0;
  const foldUpTo = (to: number, endMs: number) => {
    for (; next < Math.min(to, timeline.length); next++) {
      const { event, timeMs } = timeline[next] as Recorded;
      // Session time stands in for log time, which also lets timers fire in a pause of replayed history.
      if (event.type === 'incident.dismissed') analysis.advance(timeMs);
      else analysis.add({ ...event, backfill: undefined }, { logMs: timeMs || undefined });
    }
    analysis.advance(endMs);
  };

  const flags = new Map<Span, Set<Kind>>();
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    foldUpTo(span.from, timeline[span.from]?.timeMs ?? 0);
    const before = findings();
    foldUpTo(span.to, span.endMs);
    flags.set(
      span,
      new Set([...findings()].flatMap(([finding, kind]) => (before.has(finding) ? [] : [kind]))),
    );
  }
  foldUpTo(timeline.length, 0);
  return { flags, incidents: incidents() };
}
