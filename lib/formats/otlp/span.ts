import { limits as coreLimits } from '../../core/limits.ts';
import { limits as eventLimits } from '../../events/limits.ts';
import { redactText } from '../../events/redaction.ts';
import { clip } from '../../events/text.ts';
import { inputOf, type Result, resultOf } from '../common/calls.ts';
import { type Json, object, string } from '../common/json.ts';
import { digest, idOf } from '../common/transcript.ts';
import { limits } from './limits.ts';
import { inputMessages, type Message, outputMessages, parsed, type RawCall } from './messages.ts';
import type { WireSpan } from './wire.ts';

export interface Call {
  id?: string;
  tool: string;
  /** Absent where it was not recorded. */
  input?: string;
  result?: Result;
}

/** What matters of a span, whichever convention it follows, with secrets redacted. This is a stored format. */
export interface Span {
  id: string;
  parent?: string;
  remote?: true;
  startMs: number;
  endMs: number;
  /** A span of no kind only holds the tree together, and may name the session. */
  kind?: 'agent' | 'model' | 'tool';
  session?: string;
  agent?: string;
  service?: string;
  user?: string;
  stopped?: 'cut' | 'interrupted';
  /** How many messages of the history are the user's. */
  depth?: number;
  /** How many messages the history has, which orders spans that start in the same millisecond. */
  history?: number;
  /** The user's message, if the history ends with one. */
  prompt?: string;
  /** Empty if the output was recorded and has no words. */
  reply?: string;
  /** The calls that a model asked for, or the one that a tool span ran. */
  calls?: Call[];
  /** The calls whose results the history ends with. */
  answered?: Call[];
}

const kinds: [Span['kind'], RegExp][] = [
  ['agent', /^(?:invoke_agent|invoke_workflow|agent|ai\.(?:generate|stream)Text)$/i],
  ['model', /^(?:chat|text_completion|generate_content|llm|ai\.(?:generate|stream)Text\.do\w+)$/i],
  ['tool', /^(?:execute_tool|tool|ai\.toolCall)$/i],
];

const metadata = (...names: string[]) => names.map((name) => `ai.telemetry.metadata.${name}`);
const sessionKeys = [
  'gen_ai.conversation.id',
  'session.id',
  ...metadata(
    'sessionId',
    'session_id',
    'conversationId',
    'conversation_id',
    'threadId',
    'thread_id',
    'chatId',
  ),
];
const agentKeys = [
  'gen_ai.agent.name',
  'agent.name',
  'ai.telemetry.functionId',
  'gen_ai.workflow.name',
];
const userKeys = ['user.id', 'enduser.id', ...metadata('userId', 'user_id')];

const cancellation = /(?:Abort|Cancell?ed)(?:Error|Exception)$/;
const cutEnding = /^(?:error|length|max_tokens|content[_-]filter)$/i;

function nameIn(attributes: Json, keys: string[]): string | undefined {
  const name = keys
    .map((key) => attributes[key])
    .find((value) => string(value) || typeof value === 'number');
  return name === undefined ? undefined : idOf(clip(`${name}`, eventLimits.statementChars));
}

function kindOf(attributes: Json): Span['kind'] {
  const operation =
    nameIn(attributes, ['ai.operationId', 'gen_ai.operation.name', 'openinference.span.kind']) ??
    '';
  return kinds.find(([, names]) => names.test(operation))?.[0];
}

/** The failure of a span, which its status, its attributes and an exception event may each tell part of. */
function failureOf({
  error,
  attributes,
  events,
}: WireSpan): { type: string; message: string } | undefined {
  if (error === undefined && !attributes['error.type']) return undefined;
  const exception = object(events.findLast(({ name }) => name === 'exception')?.attributes);
  const type = string(attributes['error.type']) ?? string(exception['exception.type']) ?? '';
  return {
    type: clip(type, eventLimits.idChars),
    message: error || (string(exception['exception.message']) ?? type),
  };
}

/** Redacts first, so that clipping cannot cut a secret into a shape that is not recognised. */
const kept = (text: string, maxChars: number) =>
  clip(redactText(clip(text, eventLimits.textChars)), maxChars);

function callOf({ id, tool, args, result, failed }: RawCall, maxChars: number): Call {
  const name = idOf(tool || 'unknown');
  const { outcome, output } = resultOf(
    typeof result === 'string' && /^\s*[[{"]/.test(result) ? (parsed(result) ?? result) : result,
  );
  return {
    id: id && id.length > 64 ? digest(id) : id,
    tool: name,
    input:
      args === undefined
        ? undefined
        : kept(
            inputOf(
              name,
              typeof args === 'string' ? (parsed(args) ?? clip(args, eventLimits.textChars)) : args,
            ),
            maxChars,
          ),
    result:
      result === undefined
        ? undefined
        : { outcome: failed ? 'failed' : outcome, output: kept(output, maxChars) },
  };
}

function toolOf(wire: WireSpan, maxChars: number): Partial<Span> {
  const { attributes: is } = wire;
  const failure = failureOf(wire);
  const result = is['gen_ai.tool.call.result'] ?? is['ai.toolCall.result'] ?? is['output.value'];
  const raw = {
    id: nameIn(is, ['gen_ai.tool.call.id', 'ai.toolCall.id', 'tool.id', 'tool_call.id']),
    tool:
      nameIn(is, ['gen_ai.tool.name', 'ai.toolCall.name', 'tool.name']) ??
      wire.name.replace(/^execute_tool /, ''),
    args: is['gen_ai.tool.call.arguments'] ?? is['ai.toolCall.args'] ?? is['input.value'],
    result: result ?? failure?.message,
    failed: failure !== undefined,
  };
  return { calls: [callOf(raw, maxChars)] };
}

/** Each input repeats the history, so only what follows the model's last message is news. */
function newsIn(history: Message[]): { prompt?: string; answered: RawCall[] } {
  const last = history.findLastIndex(({ role }) => role === 'assistant');
  const news = history.slice(last + 1);
  const asked = new Map(history[last]?.calls.map((call) => [call.id, call]));
  const answered = news
    .flatMap(({ results }) => results)
    .map((result) => {
      const call = asked.get(result.id);
      // Each call is answered once, so that its arguments are not copied for every result that names it.
      asked.delete(result.id);
      return { ...result, tool: call?.tool ?? result.tool, args: call?.args };
    });
  return {
    prompt: answered.length > 0 ? undefined : news.findLast(({ role }) => role === 'user')?.text,
    answered,
  };
}

function talkOf(wire: WireSpan, kind: Span['kind'], maxChars: number): Partial<Span> {
  const details = wire.events.find(
    ({ name }) => name === 'gen_ai.client.inference.operation.details',
  );
  const attributes = { ...details?.attributes, ...wire.attributes };
  const history = inputMessages(attributes);
  const output = outputMessages(attributes);
  // A model's further messages are other choices, while an agent's are its steps.
  const said = kind === 'model' ? output[0] : output.at(-1);
  const { prompt, answered } = newsIn(history);
  const failure = failureOf(wire);
  const ending = [
    attributes['ai.response.finishReason'] ??
      attributes['gen_ai.response.finish_reasons'] ??
      attributes['llm.finish_reason'],
  ].flat()[0];
  const cut = failure || cutEnding.test(string(ending) ?? said?.ending ?? '');
  const calls = (raw: RawCall[] = []) =>
    raw.length > 0
      ? raw.slice(0, limits.spanCalls).map((call) => callOf(call, maxChars))
      : undefined;
  return {
    stopped: cut ? (cancellation.test(failure?.type ?? '') ? 'interrupted' : 'cut') : undefined,
    depth: history.filter(({ role, text }) => role === 'user' && text).length,
    history: history.length,
    prompt: prompt && kept(prompt, maxChars),
    reply: said && kept(said.text, maxChars),
    calls: calls(said?.calls),
    answered: calls(answered),
  };
}

/** Text is shortened until the span fits one record of the log. */
export function readSpan(wire: WireSpan, maxChars: number = coreLimits.evidenceChars): Span {
  const { id, parent, remote, startMs, endMs, attributes, resource } = wire;
  const kind = kindOf(attributes);
  const span: Span = {
    id,
    parent: parent || undefined,
    remote: remote || undefined,
    startMs,
    endMs,
    kind,
    session: nameIn(attributes, sessionKeys),
    agent: kind && nameIn(attributes, agentKeys),
    service: kind && nameIn(resource, ['service.name']),
    user: nameIn(attributes, userKeys),
    ...(kind && (kind === 'tool' ? toolOf(wire, maxChars) : talkOf(wire, kind, maxChars))),
  };
  const fits =
    !kind ||
    maxChars <= eventLimits.idChars / 4 ||
    Buffer.byteLength(JSON.stringify(span)) <= limits.spanBytes;
  return fits ? span : readSpan(wire, maxChars / 4);
}
