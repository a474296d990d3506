import { childSession } from '../common/transcript.ts';
import type { Span } from './span.ts';

/** The spans of one trace that belong to one session. */
export interface Strand {
  session: string;
  /** The session has no id of its own, so it ends with the trace. */
  unnamed: boolean;
  parent?: string;
  user?: string;
  /** The outermost agent spans. */
  runs: Span[];
  /** Each with the outermost agent span around it. */
  models: { span: Span; run?: Span }[];
  /** Tool spans, and the spans of agents that this one called directly. */
  tools: { span: Span; inner: Strand }[];
}

interface Place {
  span: Span;
  above?: Place;
  /** The first session that a span below it names. */
  hint?: string;
  /** The nearest agent span around it, and whether a model answers to this one. */
  agent?: Place;
  thinks?: boolean;
  /** What the spans below it inherit. */
  below?: {
    strand?: Strand;
    session?: string;
    user?: string;
    run?: Span;
    nested?: boolean;
    inModel?: boolean;
  };
}

/** Whether this span may be the last of its trace to end. */
export const mayClose = ({ parent, remote, kind, session }: Span): boolean =>
  !parent || remote === true || (kind === 'agent' && session !== undefined);

function topsOf(spans: Span[]): Span[] {
  const ids = new Set(spans.map(({ id }) => id));
  return spans.filter(({ parent }) => !parent || !ids.has(parent));
}

/** Whether the trace is over: its root has come, or all that hangs from spans out of sight is finished work. */
export const isClosed = (spans: Span[]): boolean =>
  spans.some(({ parent }) => !parent) || topsOf(spans).every(mayClose);

/** Whether every span has its parent, but for those that close the trace. */
export function isWhole(spans: Span[]): boolean {
  const tops = topsOf(spans);
  return tops.every(mayClose) && (tops.length === 1 || tops.every(({ parent }) => parent));
}

/** Parents before children, and siblings as they started. Spans in a cycle hang from nothing, and are left out. */
function placesOf(unsorted: Span[]): Place[] {
  const spans = unsorted.toSorted((a, b) => a.startMs - b.startMs || (a.id < b.id ? -1 : 1));
  const children = new Map<string | undefined, Span[]>();
  for (const span of spans) {
    if (!children.has(span.parent)) children.set(span.parent, []);
    children.get(span.parent)?.push(span);
  }
  const places: Place[] = topsOf(spans).map((span) => ({ span }));
  for (const above of places) {
    const { kind, id } = above.span;
    if (kind === 'model' && above.agent) above.agent.thinks = true;
    const agent = kind === 'agent' ? above : kind === 'tool' ? undefined : above.agent;
    for (const span of children.get(id) ?? []) places.push({ span, above, agent });
  }
  for (const { span, above, hint } of places.toReversed()) {
    if (above && above.span.kind !== 'tool') above.hint = span.session ?? hint ?? above.hint;
  }
  return places;
}

/**
 * Sorts spans into sessions. What runs inside a tool, or inside an agent that has a model of its own, is a subagent. An
 * agent with no model of its own only wraps those inside it.
 */
export function strandsOf(trace: string, spans: Span[]): Strand[] {
  const places = placesOf(spans);
  const strands = new Map<string, Strand>();
  function strandOf(named: string | undefined, otherwise: string, parent?: string): Strand {
    const session = named ?? otherwise;
    const strand = strands.get(session) ?? {
      session,
      unnamed: !named,
      parent,
      runs: [],
      models: [],
      tools: [],
    };
    strands.set(session, strand);
    return strand;
  }
  const named = places
    .map(({ span, above, hint }) => (above ? undefined : (span.session ?? hint)))
    .find(Boolean);
  for (const place of places) {
    const { span, above, agent, hint } = place;
    const outer = above?.below ?? {};
    const here = { ...outer, user: span.user ?? outer.user };
    if (!outer.run && !outer.nested) here.session = span.session ?? outer.session;
    place.below = here;
    if (!span.kind) continue;
    const strand =
      (outer.run || outer.nested) && outer.strand
        ? outer.strand
        : strandOf(here.session ?? hint ?? named, trace);
    here.strand = strand;
    if (!strand.parent) strand.user ??= here.user;
    if (span.kind === 'model') {
      // Two instrumentations of one call nest, and the outer one stands for both.
      if (!outer.inModel) strand.models.push({ span, run: outer.run });
      here.inModel = true;
    } else if (span.kind === 'tool' || agent?.thinks) {
      const own = span.kind === 'agent' ? (span.session ?? hint) : undefined;
      const inner = strandOf(
        own === strand.session ? undefined : own,
        childSession(strand.session, span.id),
        strand.session,
      );
      strand.tools.push({ span, inner });
      place.below = { strand: inner, nested: true, run: span.kind === 'agent' ? span : undefined };
      if (span.kind === 'agent') inner.runs.push(span);
    } else if (!outer.run) {
      here.run = span;
      strand.runs.push(span);
    }
  }
  return [...strands.values()].filter(hasAgent);
}

/** A tool that only calls other tools is one action, and no subagent. */
export const hasAgent = ({ parent, runs, models }: Strand): boolean =>
  !parent || runs.length + models.length > 0;
