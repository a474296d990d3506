import { Analysis } from '../../lib/core/analysis.ts';
import { parseEvent } from '../../lib/events/events.ts';
import { eventsOf } from '../../lib/formats/otlp/events.ts';
import { readSpan } from '../../lib/formats/otlp/read.ts';
import { spansOf } from '../../lib/formats/otlp/wire.ts';
import { request, traceId } from './spans.ts';

export const read = (spans) => spansOf(request('t', spans)).spans.map((wire) => readSpan(wire));
export const eventsFrom = (spans, past = undefined, trace = 't') =>
  eventsOf(traceId(trace), read(spans), past).map(parseEvent);

/** Folds batches of events an hour apart, as the projector would, and lets another hour pass. */
export function reportsOn(...batches) {
  const analysis = new Analysis();
  let logMs = Date.UTC(2026, 0, 6);
  for (const events of batches) {
    for (const event of events) analysis.add(event, { logMs });
    logMs += 3_600_000;
    analysis.advance(logMs);
  }
  return analysis.reports();
}
export const kindsIn = (...batches) =>
  reportsOn(...batches).flatMap(({ signals }) => signals.map(({ kind }) => kind));
