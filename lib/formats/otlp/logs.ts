// Messages that travel as log records, apart from the span of the call that they belong to.

import { digest } from '../common/transcript.ts';
import { isOutputEvent } from './conventions/genai-events.ts';
import { readSpan } from './read.ts';
import type { Span } from './span.ts';
import type { WireLog } from './wire.ts';

/** Reads the records of each call in a request as one `log` span. A call's records may be spread over several requests. */
export function readLogs(records: WireLog[]): [trace: string, span: Span][] {
  const calls: [WireLog, ...WireLog[]][] = [];
  const unanswered = new Map<string, WireLog[]>();
  for (const record of records) {
    const key = record.trace + record.span;
    const call = unanswered.get(key);
    if (call) call.push(record);
    else unanswered.set(key, calls[calls.push([record]) - 1] as WireLog[]);
    if (isOutputEvent(record)) unanswered.delete(key);
  }
  return calls.map((events) => {
    const [{ trace, span: parent, timeMs: startMs, attributes, resource }] = events;
    const endMs = Math.max(startMs, events.at(-1)?.timeMs ?? 0);
    const id = digest(parent, `${startMs} ${endMs}`, ...events.map(({ name }) => name).slice(-2));
    const place = { trace, id, parent, remote: false, startMs, endMs, name: '', scope: '' };
    // The messages are read from the events, so that none is heard twice.
    const names = Object.entries(attributes).filter(([key]) => !key.endsWith('.messages'));
    const wire = { ...place, attributes: Object.fromEntries(names), resource, events };
    return [trace, { ...readSpan(wire, 'model'), kind: 'log' }];
  });
}

/** One call's messages, where `later` goes on from `earlier`. */
function joined(earlier: Span, later: Span): Span {
  const hasInput = Boolean(later.history);
  const answered = [
    ...(later.continued ? [] : (earlier.answered ?? [])),
    ...(later.answered ?? []),
  ];
  return {
    ...earlier,
    endMs: Math.max(earlier.endMs, later.endMs),
    logs: (earlier.logs ?? 0) + 1,
    session: earlier.session ?? later.session,
    depth: (earlier.depth ?? 0) + (later.depth ?? 0),
    history: (earlier.history ?? 0) + (later.history ?? 0),
    thread: earlier.thread ?? later.thread,
    continued: earlier.continued ?? later.continued,
    prompt: hasInput ? later.prompt : earlier.prompt,
    answered: answered.length > 0 ? answered : undefined,
    reply: earlier.reply ?? later.reply,
    calls: earlier.calls ?? later.calls,
    stopped: earlier.stopped ?? later.stopped,
  };
}

/** The spans of a trace, with each log's messages in its model span. Logs of any other span stand for a model span under it. */
export function withLogs(spans: Span[]): Span[] {
  const logs = spans.filter(({ kind }) => kind === 'log');
  if (logs.length === 0) return spans;
  const byId = new Map(spans.filter(({ kind }) => kind !== 'log').map((span) => [span.id, span]));
  const recorded = new Set(spans.filter(({ kind, history }) => kind === 'model' && history));
  for (const log of logs.sort((a, b) => a.startMs - b.startMs || a.endMs - b.endMs)) {
    const owner = byId.get(log.parent ?? '');
    if (owner?.kind !== 'model') byId.set(log.id, { ...log, kind: 'model' });
    // Some instrumentations record the messages both ways.
    else if (!recorded.has(owner)) byId.set(owner.id, joined(owner, log));
  }
  return [...byId.values()];
}
