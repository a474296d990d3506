// One export request of any signal: the spans to stage, and an account of what was left out.

import { clip } from '../../events/text.ts';
import type { Ability } from '../../state/sources/abilities.ts';
import type { Delivery } from '../../state/sources/sources.ts';
import { conventions } from './conventions/conventions.ts';
import { isMessageEvent } from './conventions/genai-events.ts';
import { readLogs } from './logs.ts';
import { kindOf, readSpan } from './read.ts';
import type { Signal } from './schema.ts';
import type { Span } from './span.ts';
import { invalidSpans, logsOf, spansOf, type WireSpan } from './wire.ts';

export interface Export {
  spans: [trace: string, span: Span][];
  /** How many spans or records the request had, which is what counts against a rate. */
  size: number;
  rejected: number;
  /** What the exporter should log, though the request succeeded. */
  warning?: string;
  delivery: Delivery;
}

function counted(names: string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Object.fromEntries(counts);
}

function abilitiesIn([, span]: [string, Span]): (Ability | false | undefined)[] {
  const calls = [...(span.calls ?? []), ...(span.answered ?? [])];
  return [
    span.session !== undefined && 'session',
    span.reply !== undefined && 'agentWords',
    span.prompt !== undefined && 'userWords',
    calls.some(({ input }) => input !== undefined) && 'calls',
    calls.some(({ result }) => result?.output) && 'results',
    span.kind !== undefined && 'turnEnds',
  ];
}

const shownBy = (spans: Export['spans']) =>
  [...new Set(spans.flatMap(abilitiesIn))].filter((ability) => typeof ability === 'string');

/** The settings of the instrumentation that made this span. */
function remediesFor(wire: WireSpan): Delivery['remedies'] {
  const having = conventions.filter(({ remedies }) => remedies);
  const { remedies } =
    having.find(({ scopes }) => scopes?.test(wire.scope)) ??
    having.find(({ kind }) => kind?.(wire)) ??
    {};
  if (!remedies) return undefined;
  const { session, content } = remedies;
  // An agent that has called no tool yet lacks these too, whatever it records.
  const tools = `Nothing, if the agent has called no tool yet. Otherwise: ${content}`;
  return { session, agentWords: content, userWords: content, calls: tools, results: tools };
}

const unknownSpans = 'spans of no known convention';
/** For as long as no model's span has named its instrumentation. */
const instrument = {
  any: 'Instrument your agent framework or model client and export its traces, as docs/frameworks.md shows.',
};

function readTraces(request: unknown): Export {
  const { spans: wires, rejected } = spansOf(request);
  const kinds = wires.map((wire) => kindOf(wire));
  const spans = wires.map((wire, n): [string, Span] => [wire.trace, readSpan(wire, kinds[n])]);
  const known = kinds.flatMap((kind) => (kind ? `${kind === 'plain' ? 'chain' : kind} spans` : []));
  const sample = wires[kinds.indexOf('model')];
  const isForeign = wires.length > 0 && known.length === 0;
  return {
    spans,
    size: spans.length,
    rejected,
    warning: rejected > 0 ? invalidSpans : isForeign ? `only ${unknownSpans} came` : undefined,
    delivery: {
      understood: counted(known),
      ignored: {
        [unknownSpans]: spans.length - known.length,
        'spans with an invalid id or no time': rejected,
      },
      shows: shownBy(spans),
      remedies: (sample && remediesFor(sample)) ?? instrument,
    },
  };
}

function readLogRecords(request: unknown): Export {
  const records = logsOf(request);
  const messages = records.filter(isMessageEvent);
  const placed = messages.filter(({ trace, span, timeMs }) => trace && span && timeMs);
  const spans = readLogs(placed);
  const others = records.filter((record) => !isMessageEvent(record));
  const rejected = messages.length - placed.length;
  return {
    spans,
    size: records.length,
    rejected,
    warning:
      rejected > 0 ? 'a message needs a time, and the trace id and span id of its call' : undefined,
    delivery: {
      understood: { 'messages in logs': placed.length },
      ignored: {
        ...counted(others.map(({ name }) => `${clip(name, 60) || 'plain'} logs`)),
        'messages in logs that name no span': rejected,
      },
      shows: shownBy(spans),
      remedies: instrument,
    },
  };
}

/** Throws if the request is not one of this signal, or is past a limit. */
export function readExport(signal: Signal, request: unknown): Export {
  if (signal === 'traces') return readTraces(request);
  if (signal === 'logs') return readLogRecords(request);
  const delivery = { ignored: { 'exports of metrics': 1 }, remedies: instrument };
  return { spans: [], size: 0, rejected: 0, delivery };
}
