import type { Event } from '../../events/events.ts';
import { digest, type Format, Transcript } from '../common/transcript.ts';
import type { Step } from './actions.ts';
import { readExport } from './export.ts';
import { fromJson, signalOf } from './json.ts';
import { withLogs } from './logs.ts';
import { ending, momentsOf, stopOf, waiting } from './moments.ts';
import type { Span } from './span.ts';
import { stepsOf } from './steps.ts';
import { isWhole, type Strand, strandsOf } from './tree.ts';

const gaps = {
  hang: 'A span is sent when it ends, so a trace cannot show an agent that hangs: silence is found only afterwards, and can be missed.',
  declarations:
    'A trace shows no declared hypotheses and no memory requests, only premises that tool output refutes.',
  wordless:
    "A trace lacked the model's output: promises, claims and silence were not checked in it.",
};

/** What has become of a trace's earlier spans. */
export interface Past {
  /** For each session, a digest of what it was last told. `eventsOf` keeps it up to date. */
  told: Map<string, string>;
  /** Some spans were told and then let go. */
  partial?: boolean;
}

/** Leaves out a user's message whose answer may just be out of sight, or it would look unanswered. */
function withoutUnanswered(events: Event[], whole: boolean): Event[] {
  const last = events.findLastIndex(
    (event) =>
      event.type === 'agent.message' ||
      (whole && event.type === 'turn.waiting') ||
      (whole && event.type === 'turn.ended' && event.how !== 'completed'),
  );
  return events.filter(({ type }, n) => type !== 'user.message' || n < last);
}

function strandEvents(trace: string, strand: Strand, whole: boolean, told: Past['told']): Event[] {
  const { session, parent, user, runs, models, tools } = strand;
  const spans = [...runs, ...models.map(({ span }) => span), ...tools.map(({ span }) => span)];
  const version = digest(`${whole}`, spans.map(({ id, logs }) => id + (logs ?? '')).join());
  if (told.get(session) === version) return [];
  const late = told.has(session);
  told.set(session, version);

  const found = stepsOf(strand);
  const { steps, missing } = found;
  const doubted = missing + (whole && !late ? 0 : 1);
  const wordless =
    steps.length === 1 ||
    steps.some(({ span }) => span && span.reply === undefined && !span.stopped);
  const startMs = spans.reduce(
    (first, span) => Math.min(first, span.startMs),
    Number.POSITIVE_INFINITY,
  );
  const moments = momentsOf(trace, found, late);
  const endMs = spans.reduce((last, span) => Math.max(last, span.endMs), moments.at(-1)?.atMs ?? 0);
  const at = new Date(endMs).toISOString();
  const continued = steps.find(({ span, aside }) => span && !aside)?.span?.continued;
  const agent =
    spans.find((span) => span.agent)?.agent ??
    models.find(({ chain }) => chain?.agent)?.chain?.agent ??
    spans.find((span) => span.service)?.service ??
    'unknown';
  const common = { session, agent, source: 'hook', at } as const;
  // What is told late gets a turn of its own, which needs new ids.
  const key = `${trace}-${version}${late ? '.late' : ''}`;

  const events: Event[] = [];
  let turns = 0;
  const dropped = (): Event[] =>
    doubted > 0
      ? [{ ...common, id: `${key}.dropped.${++turns}`, type: 'events.dropped', count: doubted }]
      : [];
  const transcript = new Transcript(
    (event) => {
      if (event.type !== 'session.started') events.push(event);
      // Where words may be missing, the session's clock goes straight to the trace's end, so that no silence is measured in it.
      else
        events.push(
          {
            ...event,
            ...(user && { user }),
            ...(continued && { continued }),
            ...((wordless || doubted > 0) && { id: `${key}.start`, at }),
          },
          ...dropped(),
        );
      if (event.type === 'turn.ended' && event.id !== `${key}.end`) events.push(...dropped());
    },
    {
      session,
      agent,
      parent,
      gaps: [gaps.hang, gaps.declarations, ...(wordless ? [gaps.wordless] : [])],
    },
  );
  transcript.record(key, new Date(startMs).toISOString());
  const how = stopOf(steps.at(-1) as Step) ?? (whole ? undefined : 'cut');
  const waits = found.waits && doubted === 0 && !wordless;
  if (waits) moments.push(waiting(key, endMs));
  // Nothing will go on from the wait in a session that ends with its trace.
  if (!waits || strand.unnamed) moments.push(ending(key, endMs, waits ? 'interrupted' : how));
  for (const moment of moments) {
    transcript.record(moment.key, new Date(moment.atMs).toISOString());
    moment.tell(transcript);
  }
  if (strand.unnamed && whole)
    events.push({ ...common, id: `${key}.ended`, type: 'session.ended' });
  return withoutUnanswered(events, doubted === 0);
}

/** The events of one trace, whose spans have distinct ids. The same spans give the same events, in whatever order they came. */
export function eventsOf(
  trace: string,
  staged: Span[],
  { told, partial }: Past = { told: new Map() },
): Event[] {
  const spans = withLogs(staged);
  const whole = !partial && isWhole(spans);
  return strandsOf(trace, spans).flatMap((strand) => strandEvents(trace, strand, whole, told));
}

/** Export requests as JSON, as a collector's file exporter writes them. A trace may be spread over the whole file. */
export const otlp: Format = {
  recognises: (record) => signalOf(record) !== undefined,
  open(emit, _origin, report) {
    const traces = new Map<string, { startMs: number; spans: Map<string, Span>; past: Past }>();
    const changed = new Set<string>();
    return {
      read(record) {
        const signal = signalOf(record) ?? 'traces';
        const { spans, rejected, warning } = readExport(signal, fromJson(record, signal));
        if (rejected > 0) report(`${rejected} skipped: ${warning}`);
        for (const [trace, span] of spans) {
          const known = traces.get(trace) ?? {
            startMs: span.startMs,
            spans: new Map(),
            past: { told: new Map() },
          };
          known.startMs = Math.min(known.startMs, span.startMs);
          known.spans.set(span.id, span);
          traces.set(trace, known);
          changed.add(trace);
        }
      },
      end() {
        const due = [...traces]
          .filter(([trace]) => changed.delete(trace))
          .sort(([, a], [, b]) => a.startMs - b.startMs);
        for (const [trace, { spans, past }] of due)
          for (const event of eventsOf(trace, [...spans.values()], past)) emit(event);
      },
    };
  },
};
