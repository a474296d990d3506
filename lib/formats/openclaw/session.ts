import { textOf } from '../common/calls.ts';
import { embedded, type Json, object, objects, string } from '../common/json.ts';
import { digest, type Emit, type Format, type Reader, Transcript } from '../common/transcript.ts';
import { limits } from '../limits.ts';
import { announcementsIn, promptIn } from './prompts.ts';
import { innerCall, innerResult, openClawResult } from './results.ts';

class OpenClawReader implements Reader {
  readonly #emit: Emit;
  readonly #origin: string;
  #transcript: Transcript | undefined;
  #count = 0;
  #lastPrompt = { text: '', hadKey: false };
  #compacted = false;
  /** The latest reply's calls. Those of a broken reply start only if a result shows that they ran. */
  #calls = new Map<unknown, { call: Json; started: boolean }>();
  /** The session keys of awaited subagents, by the label under which they may be announced. */
  readonly #labels = new Map<string, string>();

  constructor(emit: Emit, origin: string) {
    this.#emit = emit;
    this.#origin = origin;
  }

  read(record: Json): void {
    const header = record.type === 'session' ? record : {};
    if (
      !this.#transcript ||
      (string(header.id) ?? this.#transcript.session) !== this.#transcript.session
    ) {
      this.end(false);
      const session =
        string(header.id) ?? `openclaw-${digest(this.#origin, string(record.timestamp) ?? '')}`;
      this.#transcript = new Transcript(this.#emit, {
        session,
        agent: 'openclaw',
        project: string(header.cwd),
      });
    }
    const transcript = this.#transcript;
    const message = object(record.message);
    this.#count += 1;
    transcript.record(
      string(record.id) ?? `r${this.#count}`,
      record.timestamp ?? message.timestamp,
    );
    if (record.type === 'compaction') this.#compacted = true;
    else if (record.type === 'custom_message')
      this.#readAnnouncements(transcript, textOf(record.content));
    else if (message.role === 'user') this.#readUser(transcript, message);
    else if (message.role === 'assistant') this.#readAssistant(transcript, message);
    else if (message.role === 'toolResult') this.#readResult(transcript, message);
  }

  #readUser(transcript: Transcript, message: Json): void {
    const text = textOf(message.content);
    const { kind, sourceSessionKey } = object(message.provenance);
    // The runtime sends a prompt again after compacting in mid-turn, and without its key to retry it.
    const hadKey = message.idempotencyKey !== undefined;
    const isRetry = this.#compacted || (this.#lastPrompt.hadKey && !hadKey);
    if (isRetry && transcript.inTurn && text === this.#lastPrompt.text) return;
    this.#lastPrompt = { text, hadKey };
    const prompt = promptIn(text);
    transcript.prompt(prompt.text, false);
    if (kind !== 'inter_session' && kind !== 'internal_system')
      transcript.interject(prompt.text, prompt.overheard);
    this.#readAnnouncements(transcript, text, string(sourceSessionKey));
  }

  #readAnnouncements(transcript: Transcript, text: string, from?: string): void {
    for (const { name, outcome } of announcementsIn(text, from)) {
      transcript.subagentDone(this.#labels.get(name) ?? name, outcome);
      this.#labels.delete(name);
    }
  }

  #readAssistant(transcript: Transcript, message: Json): void {
    if (message.model === 'delivery-mirror' || message.model === 'gateway-injected') return;
    const stop = message.stopReason;
    const started = stop !== 'error' && stop !== 'aborted';
    const calls = objects(message.content)
      .filter(({ type }) => type === 'toolCall')
      .map(innerCall);
    const announced = /^announce:v\d+:(.+):[^:]+$/.exec(
      string(object(message.__openclaw).runId) ?? '',
    );
    if (announced) transcript.subagentDone(announced[1] ?? '', 'unknown');
    this.#compacted &&= !started;
    this.#calls = new Map(calls.map((call) => [call.id, { call, started }]));
    transcript.resume();
    transcript.say(
      textOf(message.content).replace(/\[\[ ?reply_to[^\]]{0,80}\]\]|<\/?final>/g, ''),
    );
    if (started) for (const call of calls) start(transcript, call);

    if (stop === 'aborted' && !/time(?:d )?out/i.test(string(message.errorMessage) ?? ''))
      transcript.endTurn('interrupted');
    else if (!started || (stop === 'length' && calls.length === 0))
      transcript.endUnlessResumed('cut');
    else if (calls.length === 0 && stop === 'stop') transcript.endTurn('completed');
    else if (calls.length === 0) transcript.endUnlessResumed('completed', false);
  }

  #readResult(transcript: Transcript, given: Json): void {
    const callId = string(given.toolCallId) ?? '';
    const message = innerResult(given);
    const output = textOf(message.content);
    if (output.startsWith('[openclaw] missing tool result')) return;
    const { call, started } = this.#calls.get(callId) ?? {};
    this.#calls.delete(callId);
    if (call && !started) start(transcript, call);

    const tool = transcript.toolOf(callId);
    const details = object(message.details ?? (tool === 'sessions_spawn' && embedded(output)));
    const result = openClawResult({ ...message, details });
    const { outcome } = result;
    const child = details.status === 'accepted' ? string(details.childSessionKey) : undefined;
    transcript.result(callId, result, child ? { session: child, awaitedAs: child } : undefined);

    const args = object(call?.arguments);
    if (child && this.#labels.size < limits.awaitedTasks)
      this.#labels.set(string(args.label) ?? string(args.task) ?? '', child);
    if (tool === 'sessions_history' && endsWithReply(object(message.details ?? embedded(output))))
      transcript.subagentDone(string(args.sessionKey) ?? '', 'unknown');
    if (tool === 'subagents' && args.action === 'kill' && outcome === 'ok')
      transcript.subagentDone(string(details.sessionKey) ?? '', 'unknown');
    if (tool === 'message' && outcome === 'ok') transcript.say(sentBy(args));
    if (details.status === 'approval-pending') transcript.wait();
    if (tool === 'sessions_yield') transcript.endUnlessResumed('completed');
  }

  end(quiet: boolean): void {
    this.#transcript?.end(quiet);
  }
}

const start = (transcript: Transcript, call: Json) =>
  transcript.call(string(call.id) ?? '', string(call.name) ?? '', call.arguments);

/** What the user got from a call of the `message` tool. A reaction or a file is an answer too. */
function sentBy(args: Json): string {
  if (args.action === 'react') return string(args.emoji) ?? '';
  if (!/^(?:send|reply|thread-reply|poll)/.test(string(args.action) ?? '')) return '';
  return string(args.message) ?? string(args.caption) ?? '[attachment]';
}

/** Whether a subagent's history, as `sessions_history` gives it, ends with its final reply. */
function endsWithReply({ messages }: Json): boolean {
  const { role, stopReason = 'stop', content } = objects(messages).at(-1) ?? {};
  const calls = objects(content).some(({ type }) => type === 'toolCall');
  return role === 'assistant' && stopReason === 'stop' && !calls;
}

export const openClaw: Format = {
  recognises: (record) =>
    (record.type === 'session' && 'id' in record) ||
    (record.type === 'message' && 'role' in object(record.message)),
  mayBeEmpty: true,
  open: (emit, origin) => new OpenClawReader(emit, origin),
};
