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
  /** Each with the outermost agent span and the outermost chain around it. */
  models: { span: Span; run?: Span; chain?: Span }[];
  /** The spans that ended because a person has to answer first. */
  pauses: Span[];
  /** When the outermost span around its work started and ended. */
  startMs: number;
  endMs: number;
  /** Tool spans, and the spans of agents that this one called directly. */
  tools: { span: Span; inner: Strand }[];
}

interface Place {
  span: Span;
  above?: Place;
  top?: Span;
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
    chain?: Span;
    model?: { span: Span };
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

/**
 * The parent of each span, given in the order of their starts. OpenLLMetry hangs an agent that a tool
 * runs beside the tool's own agent, so an agent that ran wholly within such a tool is moved under it.
 */
function parentsOf(spans: Span[]): Map<string, string | undefined> {
  const parents = new Map(spans.map(({ id, parent }) => [id, parent]));
  const agents = new Map(spans.flatMap((span) => (span.kind === 'agent' ? [[span.id, span]] : [])));
  const running = new Map<string | undefined, Span[]>();
  for (const span of spans) {
    const around = span.kind === 'tool' ? agents.get(span.parent ?? '')?.parent : span.parent;
    if (!around || (span.kind !== 'tool' && span.kind !== 'agent')) continue;
    const tools = running.get(around) ?? [];
    running.set(around, tools);
    while ((tools.at(-1)?.endMs ?? span.endMs) < span.endMs) tools.pop();
    const tool = tools.at(-1);
    if (span.kind === 'tool') tools.push(span);
    else if (
      tool &&
      tool.parent !== span.id &&
      agents.get(tool.parent ?? '')?.session === span.session
    )
      parents.set(span.id, tool.id);
  }
  return parents;
}

/** Parents before children, and siblings as they started. Spans in a cycle hang from nothing, and are left out. */
function placesOf(unsorted: Span[]): Place[] {
  const spans = unsorted.toSorted((a, b) => a.startMs - b.startMs || (a.id < b.id ? -1 : 1));
  const children = new Map<string | undefined, Span[]>();
  const parents = parentsOf(spans);
  for (const span of spans) {
    const parent = parents.get(span.id);
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent)?.push(span);
  }
  const places: Place[] = topsOf(spans).map((span) => ({ span }));
  for (const above of places) {
    const { kind, id } = above.span;
    if (kind === 'model' && above.agent) above.agent.thinks = true;
    const top = above.top ?? above.span;
    const agent = kind === 'agent' ? above : kind === 'tool' ? undefined : above.agent;
    for (const span of children.get(id) ?? []) places.push({ span, above, top, agent });
  }
  for (const { span, above, hint } of places.toReversed()) {
    if (above && above.span.kind !== 'tool') above.hint = span.session ?? hint ?? above.hint;
  }
  return places;
}

/** The session of the spans that name none: the first that the trace names. */
const sessionOf = (places: Place[]) =>
  places.map(({ span, above, hint }) => (above ? undefined : (span.session ?? hint))).find(Boolean);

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
      pauses: [],
      startMs: Number.POSITIVE_INFINITY,
      endMs: 0,
    };
    strands.set(session, strand);
    return strand;
  }
  const named = sessionOf(places);
  for (const place of places) {
    const { span, above, agent, hint } = place;
    const outer = above?.below ?? {};
    const here = { ...outer, user: span.user ?? outer.user };
    if (!outer.run && !outer.nested) here.session = span.session ?? outer.session;
    place.below = here;
    if (span.kind === 'chain') here.chain ??= span;
    if (!span.waits && (!span.kind || span.kind === 'chain')) continue;
    const strand =
      (outer.run || outer.nested) && outer.strand
        ? outer.strand
        : strandOf(here.session ?? hint ?? named, trace);
    here.strand = strand;
    if (!strand.parent) strand.user ??= here.user;
    const around = here.run ?? here.chain ?? (span.kind === 'agent' ? span : (place.top ?? span));
    strand.startMs = Math.min(strand.startMs, around.startMs);
    strand.endMs = Math.max(strand.endMs, around.endMs);
    if (span.waits) strand.pauses.push(span);
    if (span.kind === 'model') {
      const model = { span, run: outer.run, chain: outer.chain };
      if (!outer.model) strand.models.push(model);
      // Two instrumentations of one call nest. The outer one stands for both, unless it lacks the words.
      else if (outer.model.span.reply === undefined && span.reply !== undefined)
        outer.model.span = { ...span, id: outer.model.span.id };
      here.model ??= model;
    } else if (span.kind === 'tool' || (span.kind === 'agent' && agent?.thinks)) {
      const own = span.kind === 'agent' ? (span.session ?? hint) : undefined;
      const inner = strandOf(
        own === strand.session ? undefined : own,
        childSession(strand.session, span.id),
        strand.session,
      );
      strand.tools.push({ span, inner });
      place.below = { strand: inner, nested: true, run: span.kind === 'agent' ? span : undefined };
      if (span.kind === 'agent') inner.runs.push(span);
    } else if (span.kind === 'agent' && !outer.run) {
      here.run = span;
      strand.runs.push(span);
    }
  }
  return [...strands.values()].filter(hasAgent);
}

/** A tool that only calls other tools is one action, and no subagent. */
export const hasAgent = ({ parent, runs, models, tools }: Strand): boolean =>
  runs.length + models.length + (parent ? 0 : tools.length) > 0;

/** The spans of a deleted session, with nothing left of them but their places in the tree. */
export function emptied(trace: string, spans: Span[], session: string): Span[] {
  const places = placesOf(spans);
  const otherwise = sessionOf(places) ?? trace;
  const gone = new Set<string | undefined>();
  for (const { span, above, hint } of places) {
    const named = span.session ?? (above ? undefined : (hint ?? otherwise));
    const isSubagent = session.endsWith(`:${span.id}`);
    if (isSubagent || (named ? named === session : gone.has(above?.span.id))) gone.add(span.id);
  }
  return spans
    .filter(({ id }) => gone.has(id))
    .map(({ id, parent, remote, startMs, endMs }) => ({ id, parent, remote, startMs, endMs }));
}
