import { basename, dirname } from 'node:path';
import { textOf } from '../common/calls.ts';
import { compact, type Json, object, objects, string } from '../common/json.ts';
import { type Emit, type Format, type Reader, Transcript } from '../common/transcript.ts';
import { geminiResult } from './output.ts';

const gaps = [
  'A Gemini CLI session does not record permission prompts, or the words of a reply that was cut.',
];

const endings = new Set<unknown>(['success', 'error', 'cancelled']);

const types = ['user', 'gemini', 'info', 'warning', 'error'];

const wordsOf = (content: unknown) =>
  textOf(Array.isArray(content) ? content.filter((part) => !object(part).thought) : content);

function resultIn(call: Json) {
  const response = object(object(objects(call.result)[0]?.functionResponse).response);
  const { output = '', error = call.status === 'error' ? call.resultDisplay || 'failed' : '' } =
    response;
  const text = (value: unknown) => (typeof value === 'string' ? value : compact(value));
  const result = geminiResult(string(call.name) ?? '', text(output), text(error));
  return call.status === 'cancelled' ? { ...result, outcome: 'failed' as const } : result;
}

/** A message is written again, whole and under the same id, each time that it gains a call or a result. */
class GeminiReader implements Reader {
  readonly #transcript: Transcript;
  /** The messages whose words have been read, and the calls that have been started. */
  readonly #seen = new Set<string>();
  #count = 0;

  constructor(emit: Emit, origin: string, header: Json) {
    this.#transcript = new Transcript(emit, {
      session: string(header.sessionId) ?? '',
      agent: 'gemini-cli',
      // A subagent's file lies in a folder that is named after its parent.
      parent: header.kind === 'subagent' ? basename(dirname(origin)) || undefined : undefined,
      gaps,
      hidesPrompts: true,
    });
    this.#transcript.record('header', header.startTime);
  }

  #isNew(key: string): boolean {
    return this.#seen.size < this.#seen.add(key).size;
  }

  read(record: Json): void {
    this.#count += 1;
    // Older versions keep a session as one document.
    for (const message of objects(record.messages ?? object(record.$set).messages))
      this.#readMessage(message);
    if (record.type !== undefined) this.#readMessage(record);
    // A request that fails is taken out of the history.
    else if (record.$rewindTo !== undefined && !this.#transcript.mayHaveEnded) {
      this.#transcript.record(`r${this.#count}`);
      this.#transcript.endUnlessResumed('cut');
    }
  }

  #readMessage(message: Json): void {
    const transcript = this.#transcript;
    const id = string(message.id);
    if (!id) throw new Error('id: is required');
    if (!types.includes(string(message.type) ?? ''))
      throw new Error(`type: must be one of ${types.join(', ')}`);
    const text = wordsOf(message.displayContent) || wordsOf(message.content);
    const isNew = this.#isNew(`message ${id}`);
    transcript.record(id, message.timestamp);
    if (message.type === 'gemini') this.#readReply(message, id, text, isNew);
    else if (!isNew) return;
    else if (message.type === 'user') this.#readPrompt(text, objects(message.content));
    else if (message.type === 'info' && text.startsWith('Request cancelled'))
      transcript.endTurn('interrupted');
    else if (message.type === 'error' && !transcript.mayHaveEnded)
      transcript.endUnlessResumed('cut');
  }

  #readPrompt(text: string, parts: Json[]): void {
    const transcript = this.#transcript;
    // Results go back to the model in the user's role, and so does the runtime's own prodding.
    if (parts.some((part) => part.functionResponse) || text.startsWith('System: ')) return;
    if (/^\/[\w:-]+(?:\s|$)/.test(text)) return;
    if (!transcript.mayHaveEnded) transcript.breakOff();
    transcript.prompt(text);
  }

  #readReply(message: Json, id: string, text: string, isNew: boolean): void {
    const transcript = this.#transcript;
    const calls = objects(message.toolCalls);
    if (text && this.#isNew(`words ${id}`)) transcript.say(text);
    if (isNew && calls.length === 0) transcript.endUnlessResumed('completed');
    const callIdOf = (call: Json, n: number) => string(call.id) ?? `${id}.${n + 1}`;
    for (const [n, call] of calls.entries()) {
      if (!this.#isNew(`call ${id} ${n}`)) continue;
      transcript.record(`${id}.call${n + 1}`, message.timestamp);
      transcript.call(callIdOf(call, n), string(call.name) ?? '', call.args);
    }
    for (const [n, call] of calls.entries()) {
      if (!endings.has(call.status)) continue;
      const child = string(call.agentId);
      transcript.record(`${id}.result${n + 1}`, call.timestamp);
      if (this.#isNew(`result ${id} ${n}`))
        transcript.result(
          callIdOf(call, n),
          resultIn(call),
          child ? { session: child } : undefined,
        );
    }
  }

  end(quiet: boolean): void {
    this.#transcript.end(quiet);
  }
}

export const gemini: Format = {
  recognises: (record) => string(record.sessionId) !== undefined && 'projectHash' in record,
  mayBeEmpty: true,
  open: (emit, origin, _report, first) => new GeminiReader(emit, origin, first),
};
