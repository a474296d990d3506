import { Analysis } from '../core/analysis.ts';
import { incidentsOf } from '../core/incidents.ts';
import type { KindDefaults } from '../core/kind.ts';
import { isReview } from '../core/review.ts';
import type { Rules, Ruleset } from '../core/rules/rules.ts';
import { type Incident, type Kind, kinds } from '../core/signals.ts';
import type { Recorded, Span } from './episodes.ts';

/** What a rule found, as far as its score goes. */
export interface Flag {
  kind: Kind;
  reason?: string;
  /** Its reason is in shadow, so it would page nobody even with its kind set to `notify`. */
  guess: boolean;
}

export function flagOf({ levels }: Ruleset, { kind, reason, mode }: Incident): Flag {
  if (mode === 'notify' || !reason) return { kind, reason, guess: false };
  const defaults: KindDefaults = kinds[kind];
  const given = levels.flatMap(({ signals }) => signals?.[kind]?.reasons?.[reason]?.mode ?? []);
  return { kind, reason, guess: (given[0] ?? defaults.reasons[reason]) === 'shadow' };
}

/**
 * Folds a session again under `rules`, as if nobody had reviewed any incident. Gives all its
 * incidents, and for each span its flags: the incidents that opened or gained a finding there.
 */
export function refold(rules: Rules, tenant: string, timeline: Recorded[], spans: Span[]) {
  const analysis = new Analysis(rules, tenant);
  const sessions = () => [...analysis.sessions.values()].map(({ session }) => session);
  const findings = () =>
    new Map(
      sessions().flatMap((session) =>
        incidentsOf(session).map((it) => [
          JSON.stringify([it.incident, it.openedAt, it.events]),
          flagOf(rules.for(tenant, session.head.agent), it),
        ]),
      ),
    );
  let next = 0;
  function foldUpTo(to: number, endMs: number): void {
    for (; next < Math.min(to, timeline.length); next++) {
      const { event, timeMs } = timeline[next] as Recorded;
      // Session time stands in for log time, so timers also fire in a pause of replayed history.
      if (isReview(event)) analysis.advance(timeMs);
      else analysis.add({ ...event, backfill: undefined }, { logMs: timeMs || undefined });
    }
    analysis.advance(endMs);
  }

  // Spans that two releases drew can overlap, so their bounds are visited in one order.
  const bounds = spans
    .flatMap((span) => [
      { span, seq: span.from, timeMs: timeline[span.from]?.timeMs ?? 0, opens: true },
      { span, seq: span.to, timeMs: span.endMs, opens: false },
    ])
    .sort((a, b) => a.seq - b.seq || a.timeMs - b.timeMs);
  const before = new Map<Span, Map<string, Flag>>();
  const flags = new Map<Span, Flag[]>();
  for (const { span, seq, timeMs, opens } of bounds) {
    foldUpTo(seq, timeMs);
    if (opens) before.set(span, findings());
    else {
      const fresh = [...findings()].filter(([finding]) => !before.get(span)?.has(finding));
      flags.set(
        span,
        fresh.map(([, flag]) => flag),
      );
      before.delete(span);
    }
  }
  foldUpTo(timeline.length, 0);
  return { flags, incidents: sessions().flatMap(incidentsOf) };
}
