// Messages and calls as a span keeps them: redacted, shortened, and without the history.

import { limits as eventLimits } from '../../events/limits.ts';
import { redactText } from '../../events/redaction.ts';
import { clip } from '../../events/text.ts';
import { inputOf, resultOf } from '../common/calls.ts';
import { embedded, isObject, objects } from '../common/json.ts';
import { digest, idOf } from '../common/transcript.ts';
import { type Message, parsed, type RawCall } from './conventions/messages.ts';
import { limits } from './limits.ts';
import type { Call, Span } from './span.ts';

/** Redacts first, so that clipping cannot cut a secret into a shape that is not recognised. */
export const kept = (text: string, maxChars: number): string =>
  clip(redactText(clip(text, eventLimits.textChars)), maxChars);

/** Tells texts apart by their start, which is the same however far each was shortened. */
export const markOf = (text: string): string => digest(text.trim().slice(0, limits.markChars));

/** What frameworks tell the model in place of a result, when a person refused the call. */
const refusals = [
  'User rejected the tool call', // LangChain
  'Tool execution was not approved', // OpenAI Agents SDK
  'The tool call was denied', // Pydantic AI
  'Tool cancelled by', // Strands
  '{"denied":true', // AI SDK
];
const isRefusal = (output: string) => refusals.some((start) => output.startsWith(start));

/** Strands and MCP return a list of blocks, each with text or JSON. */
function withoutBlocks(result: unknown): unknown {
  const [only, ...others] = objects(result);
  const isBlock = only && others.length === 0 && Object.keys(only).length === 1;
  return (isBlock && (only.text ?? only.json)) || result;
}

export function callOf({ id, tool, args, bare, result, failed }: RawCall, maxChars: number): Call {
  const name = idOf(tool || 'unknown');
  const { outcome, output } = resultOf(withoutBlocks(parsed(result) ?? result));
  const fields =
    typeof args === 'string' ? (parsed(args) ?? clip(args, eventLimits.textChars)) : args;
  return {
    id: id && id.length > 64 ? digest(id) : id,
    tool: name,
    input: args === undefined ? undefined : kept(inputOf(name, fields), maxChars),
    bare: bare || undefined,
    result:
      result === undefined
        ? undefined
        : {
            outcome: failed || isRefusal(output) ? 'failed' : outcome,
            output: kept(output, maxChars),
          },
  };
}

const callsOf = (raw: RawCall[], maxChars: number) =>
  raw.length > 0 ? raw.slice(0, limits.spanCalls).map((call) => callOf(call, maxChars)) : undefined;

/** The fields of a structured answer in which a model thinks aloud. */
const privateField = /reasoning|thought|thinking|scratch|plan|steps/i;

function sentencesIn(value: unknown, depth: number): string[] {
  if (typeof value === 'string') return /\S\s+\S|\p{sc=Han}/u.test(value) ? [value] : [];
  if (typeof value !== 'object' || !value || depth === 0) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    privateField.test(name) ? [] : sentencesIn(inner, depth - 1),
  );
}

/** An answer as the user gets to read it. Of a structured one, those are its sentences. */
export function wordsOf(answer: unknown, maxChars: number): string {
  const sentences = sentencesIn(embedded(answer), limits.answerDepth).join('\n\n');
  const whole = typeof answer === 'string' ? answer : isObject(answer) ? inputOf('', answer) : '';
  return kept(sentences || whole, maxChars);
}

/** Each input repeats the history, so only what follows the model's last message is news. */
export function newsIn(history: Message[], maxChars: number): Partial<Span> {
  const last = history.findLastIndex(({ role }) => role === 'assistant');
  const news = history.slice(last + 1);
  // The Responses API lists each call of one reply as a message of its own.
  const first = history.findLastIndex(({ role }, n) => n < last && role !== 'assistant') + 1;
  const requests = history.slice(first, last + 1).flatMap(({ calls }) => calls);
  const asked = new Map(requests.map((call) => [call.id, call]));
  const results = news.flatMap((message) => message.results);
  const answered = results.map((result, n) => {
    // An instrumentation may give a call and its result different ids.
    const inPlace = requests.length === results.length ? requests[n] : undefined;
    const call = asked.get(result.id) ?? inPlace;
    // Each call is answered once, so that its arguments are not copied for every result that names it.
    asked.delete(result.id);
    return { ...result, tool: call?.tool ?? result.tool, args: call?.args };
  });
  const isUsers = ({ role, text }: Message) => role === 'user' && text !== '';
  const prompts = history.filter(isUsers);
  const prompt = news.findLast(isUsers)?.text;
  return {
    depth: prompts.length,
    history: history.length,
    thread: prompts[0] && digest(prompts[0].text),
    continued: history.slice(0, Math.max(last, 0)).some(({ role }) => role === 'user') || undefined,
    prompt: prompt && kept(prompt, maxChars),
    answered: callsOf(answered, maxChars),
  };
}

/** The messages of one reply, which may list its words and each of its calls apart. */
export function replyIn(messages: Message[], maxChars: number): Partial<Span> {
  const text = messages.flatMap((message) => message.text || []).join('\n');
  // A tool that the provider hosts has its result in the same reply.
  const hosted = new Map(messages.flatMap(({ results }) => results.map((it) => [it.id, it])));
  const calls = messages
    .flatMap((message) => message.calls)
    .map((call) => {
      const { result, failed } = hosted.get(call.id) ?? {};
      return result === undefined ? call : { ...call, args: call.args ?? {}, result, failed };
    });
  return {
    reply: messages.every(({ withheld }) => withheld) ? undefined : wordsOf(text, maxChars),
    calls: callsOf(calls, maxChars),
  };
}
