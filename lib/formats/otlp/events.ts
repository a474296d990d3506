import type { Event } from '../../events/events.ts';
import { digest, type Format, Transcript } from '../common/transcript.ts';
import { limits } from './limits.ts';
import { readSpan, type Span } from './span.ts';
import { type Step, stepsOf } from './steps.ts';
import { isWhole, type Strand, strandsOf } from './tree.ts';
import { invalidSpans, spansOf } from './wire.ts';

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

interface Moment {
  key: string;
  atMs: number;
  tell(transcript: Transcript): void;
}

const ending = (key: string, atMs: number, how: Span['stopped']): Moment => ({
  key,
  atMs,
  tell: (transcript) => transcript.endTurn(how ?? 'completed'),
});

const stopOf = ({ span, run }: Step) => run?.stopped ?? span?.stopped;

/** In the order of cause and effect. Times are moved where they disagree with it, as a streamed reply's and a coarse clock's do. */
function momentsOf(trace: string, steps: Step[], late: boolean): Moment[] {
  const moments: Moment[] = [];
  const prompted = new Set<Span | undefined>();
  let floorMs = 0;
  let depth = 0;
  for (const [n, { span, run, actions }] of steps.entries()) {
    const text = run?.prompt ?? span?.prompt;
    // Later prompts of a run are the program's own, such as a tool's output in the user's role.
    if (span && !prompted.has(run) && text && !late) {
      const atMs = Math.max(floorMs, (run ?? span).startMs);
      const before = steps[n - 1] as Step;
      const deeper =
        depth > 0 &&
        (span.depth ?? 0) > depth &&
        (before.run?.endMs ?? 0) <= atMs + limits.spanSkewMs;
      if (deeper) moments.push(ending(`${trace}-${span.id}.next`, floorMs, stopOf(before)));
      if (deeper || depth === 0) {
        depth = span.depth || 1;
        moments.push({
          key: `${trace}-prompt.${depth}`,
          atMs,
          tell: (transcript) => transcript.interject(text),
        });
        floorMs = atMs;
      }
    }
    if (span) {
      prompted.add(run);
      const firstActionMs = actions.reduce(
        (first, { startMs }) => Math.min(first, startMs),
        span.endMs,
      );
      floorMs = Math.max(floorMs, firstActionMs);
      moments.push({
        key: `${trace}-${span.id}`,
        atMs: floorMs,
        tell: (transcript) => transcript.say(span.reply ?? ''),
      });
    }
    const saidMs = floorMs;
    const nextMs = steps[n + 1]?.span?.startMs ?? 0;
    for (const { key, tool, input, result, child, ...times } of actions) {
      const call = `${trace}-${key}`;
      const startMs = Math.max(times.startMs, saidMs);
      const endMs = Math.max(times.endMs, startMs);
      if (times.endMs <= nextMs + limits.spanSkewMs) floorMs = Math.max(floorMs, endMs);
      // Two calls with unrecorded input must not pass for a retry.
      const args = input ?? { notRecorded: call };
      const outcome = result ?? { outcome: 'unknown', output: '' };
      moments.push(
        {
          key: `${call}.call`,
          atMs: startMs,
          tell: (transcript) => transcript.call(call, tool, args),
        },
        {
          key: `${call}.result`,
          atMs: endMs,
          tell: (t) => t.result(call, outcome, child ? { session: child } : undefined),
        },
      );
    }
  }
  return moments.sort((a, b) => a.atMs - b.atMs);
}

/** Leaves out a user's message whose answer may just be out of sight, or it would look unanswered. */
function withoutUnanswered(events: Event[], whole: boolean): Event[] {
  const last = events.findLastIndex(
    (event) =>
      event.type === 'agent.message' ||
      (whole && event.type === 'turn.ended' && event.how !== 'completed'),
  );
  return events.filter(({ type }, n) => type !== 'user.message' || n < last);
}

function strandEvents(trace: string, strand: Strand, whole: boolean, told: Past['told']): Event[] {
  const { session, parent, user, runs, models, tools } = strand;
  const spans = [...runs, ...models.map(({ span }) => span), ...tools.map(({ span }) => span)];
  const version = digest(`${whole}`, spans.map(({ id }) => id).join());
  if (told.get(session) === version) return [];
  const late = told.has(session);
  told.set(session, version);

  const { steps, missing } = stepsOf(strand);
  const doubted = missing + (whole && !late ? 0 : 1);
  const wordless =
    steps.length === 1 ||
    steps.some(({ span }) => span && span.reply === undefined && !span.stopped);
  const startMs = spans.reduce(
    (first, span) => Math.min(first, span.startMs),
    Number.POSITIVE_INFINITY,
  );
  const moments = momentsOf(trace, steps, late);
  const endMs = spans.reduce((last, span) => Math.max(last, span.endMs), moments.at(-1)?.atMs ?? 0);
  const at = new Date(endMs).toISOString();
  const agent =
    spans.find((span) => span.agent)?.agent ??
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
  for (const moment of [...moments, ending(key, endMs, how)]) {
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
  spans: Span[],
  { told, partial }: Past = { told: new Map() },
): Event[] {
  const whole = !partial && isWhole(spans);
  return strandsOf(trace, spans).flatMap((strand) => strandEvents(trace, strand, whole, told));
}

/** Export requests as JSON, as a collector's file exporter writes them. A trace may be spread over the whole file. */
export const otlp: Format = {
  recognises: (record) => Array.isArray(record.resourceSpans),
  open(emit, _origin, report) {
    const traces = new Map<string, { startMs: number; spans: Map<string, Span>; past: Past }>();
    const changed = new Set<string>();
    return {
      read(record) {
        const { spans, rejected } = spansOf(record);
        if (rejected > 0) report(`${rejected} span(s) skipped: ${invalidSpans}`);
        for (const wire of spans) {
          const known = traces.get(wire.trace) ?? {
            startMs: wire.startMs,
            spans: new Map(),
            past: { told: new Map() },
          };
          known.startMs = Math.min(known.startMs, wire.startMs);
          known.spans.set(wire.id, readSpan(wire));
          traces.set(wire.trace, known);
          changed.add(wire.trace);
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
