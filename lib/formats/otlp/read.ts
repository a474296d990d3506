import { limits as coreLimits } from '../../core/limits.ts';
import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import { embedded, type Json, object, string } from '../common/json.ts';
import { idOf } from '../common/transcript.ts';
import { callOf, markOf, newsIn, replyIn, wordsOf } from './content.ts';
import type { Kind } from './conventions/convention.ts';
import { conventions, firstOf } from './conventions/conventions.ts';
import { unwrapped } from './conventions/langchain.ts';
import type { RawCall } from './conventions/messages.ts';
import { limits } from './limits.ts';
import type { Span } from './span.ts';
import type { WireSpan } from './wire.ts';

/** The standard names come before a framework's own. */
const keysOf = (name: 'session' | 'agent' | 'user') =>
  conventions
    .flatMap((convention) => convention[name] ?? [])
    .sort((a, b) => Number(a.startsWith('ai.')) - Number(b.startsWith('ai.')));
const [sessionKeys, agentKeys, userKeys] = [keysOf('session'), keysOf('agent'), keysOf('user')];

const cancellation = /(?:Abort|Cancell?ed)(?:Error|Exception)$/;
const cutEnding = /^(?:error|length|max_tokens|content[_-]filter)$/i;

function nameIn(attributes: Json, keys: string[]): string | undefined {
  for (const key of keys) {
    const name = attributes[key];
    if (string(name) || typeof name === 'number')
      return idOf(clip(`${name}`, eventLimits.statementChars));
  }
  return undefined;
}

/** The failure of a span, which its status, its attributes and an exception event may each tell part of. */
function failureOf({ error, attributes, events }: WireSpan) {
  if (error === undefined && !attributes['error.type']) return undefined;
  const exception = object(events.findLast(({ name }) => name === 'exception')?.attributes);
  const type = string(attributes['error.type']) ?? string(exception['exception.type']) ?? '';
  return {
    type: clip(type, eventLimits.idChars),
    message: error || (string(exception['exception.message']) ?? type),
  };
}

function toolOf(wire: WireSpan, maxChars: number): Partial<Span> {
  const told = conventions.flatMap(({ call }) => call?.(wire) ?? []);
  const having = (field: keyof RawCall) => told.find((call) => call[field] !== undefined);
  const failure = failureOf(wire);
  const call = unwrapped({
    id: having('id')?.id,
    tool: having('tool')?.tool ?? wire.name.replace(/^execute_tool /, ''),
    args: having('args')?.args,
    bare: having('args')?.bare,
    result: having('result')?.result ?? failure?.message,
    failed: failure !== undefined,
  });
  return { calls: [callOf(call, maxChars)] };
}

function talkOf(wire: WireSpan, kind: Kind, maxChars: number): Partial<Span> {
  const history = firstOf(({ input }) => input?.(wire, kind)) ?? [];
  const messages = firstOf(({ output }) => output?.(wire)) ?? [];
  // An agent's earlier messages are its steps, which have spans of their own.
  const said = kind === 'model' ? messages : messages.slice(-1);
  const failure = failureOf(wire);
  const ending = string(firstOf((convention) => convention.ending?.(wire))) ?? said[0]?.ending;
  const cut = failure || cutEnding.test(ending ?? '');
  const answer =
    kind === 'agent'
      ? (firstOf(({ outcome }) => outcome?.(wire, kind))?.answer ?? embedded(said[0]?.text))
      : undefined;
  return {
    ...newsIn(history, maxChars),
    ...replyIn(said, maxChars),
    stopped: cut ? (cancellation.test(failure?.type ?? '') ? 'interrupted' : 'cut') : undefined,
    answer: wordsOf(answer, maxChars) || undefined,
    waits: ending === 'interrupt' || undefined,
  };
}

function chainOf(wire: WireSpan, maxChars: number): Partial<Span> {
  const given = firstOf(({ input }) => input?.(wire, 'chain'));
  if (!given) return { kind: undefined };
  const { conversation, answer } = firstOf(({ outcome }) => outcome?.(wire, 'chain')) ?? {};
  return {
    prompt: newsIn(given, maxChars).prompt,
    answer: wordsOf(answer, maxChars) || undefined,
    kept: conversation
      ?.filter(({ role, text }) => role === 'assistant' && text)
      .slice(-limits.spanCalls)
      .map(({ text }) => markOf(wordsOf(text, maxChars))),
  };
}

function contentOf(wire: WireSpan, kind: Kind, maxChars: number): Partial<Span> {
  if (kind === 'tool') return toolOf(wire, maxChars);
  return kind === 'chain' ? chainOf(wire, maxChars) : talkOf(wire, kind, maxChars);
}

/** Undefined for a span of no known convention. */
export const kindOf = (wire: WireSpan): Kind | undefined => firstOf(({ kind }) => kind?.(wire));

/** Text is shortened until the span fits one record of the log. */
export function readSpan(wire: WireSpan, kind = kindOf(wire)): Span {
  const { id, parent, remote, startMs, endMs, attributes, resource } = wire;
  const span: Span = {
    id,
    parent: parent || undefined,
    remote: remote || undefined,
    startMs,
    endMs,
    session: nameIn(attributes, sessionKeys),
    user: nameIn(attributes, userKeys),
  };
  if (!kind) return span;
  const waits = conventions.some((convention) => convention.waits?.(wire)) || undefined;
  if (kind === 'plain') return { ...span, waits };
  const names = {
    agent: nameIn(attributes, agentKeys),
    service: nameIn(resource, ['service.name']),
  };
  for (let maxChars: number = coreLimits.evidenceChars; ; maxChars /= 4) {
    const read: Span = { ...span, kind, ...names, ...contentOf(wire, kind, maxChars) };
    if (waits) Object.assign(read, { waits, stopped: undefined });
    const fits = Buffer.byteLength(JSON.stringify(read)) <= limits.spanBytes;
    if (fits || maxChars <= eventLimits.idChars / 4) return read;
  }
}
