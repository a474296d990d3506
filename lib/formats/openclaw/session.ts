import { type Outcome, outcomeOfExit, resultOf, textOf } from '../common/calls.ts';
import { embedded, type Json, object, objects, string } from '../common/json.ts';
import { digest, type Emit, type Format, type Reader, Transcript } from '../common/transcript.ts';

/** `isError` stays false for a command that failed, so the details come first. */
function outcomeOf(message: Json, details: Json): Outcome {
  if (
    message.isError === true ||
    /^(?:failed|error|forbidden|timeout)$/.test(string(details.status) ?? '')
  )
    return 'failed';
  if (details.exitCode !== undefined) return outcomeOfExit(details.exitCode);
  return message.isError !== false ||
    details.status === 'running' ||
    details.status === 'approval-pending'
    ? 'unknown'
    : 'ok';
}

/** A prompt without what the gateway puts in front of it: system lines, details of the chat and the time. */
function withoutEnvelope(prompt: string): string {
  const part =
    /\s*(?:System(?: \(untrusted\))?: \[.*|[A-Z][^\n(]{0,60}(?:\(untrusted[^\n)]{0,40}\)|info):\n```json\n[^`]*```|\[[A-Z][a-z]{2} \d{4}-[^\]\n]{0,40}\])/y;
  let start = 0;
  while (part.test(prompt)) start = part.lastIndex;
  return prompt.slice(start);
}

class OpenClawReader implements Reader {
  readonly #emit: Emit;
  readonly #origin: string;
  #transcript: Transcript | undefined;
  #count = 0;
  #lastPrompt = '';
  #compacted = false;
  /** The latest reply's calls. Those of a broken reply start only if a result shows that they ran. */
  #calls = new Map<unknown, { call: Json; started: boolean }>();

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
    else if (record.type === 'custom_message') readAnnouncement(transcript, textOf(record.content));
    else if (message.role === 'user') this.#readUser(transcript, message);
    else if (message.role === 'assistant') this.#readAssistant(transcript, message);
    else if (message.role === 'toolResult') this.#readResult(transcript, message);
  }

  #readUser(transcript: Transcript, message: Json): void {
    const text = textOf(message.content);
    const { kind, sourceSessionKey } = object(message.provenance);
    // The runtime sends the prompt again when it has had to compact in the middle of a turn.
    const repeated = this.#compacted && transcript.inTurn && text === this.#lastPrompt;
    this.#lastPrompt = text;
    if (repeated) return;
    transcript.prompt(
      withoutEnvelope(text),
      kind !== 'inter_session' && kind !== 'internal_system',
    );
    readAnnouncement(transcript, text, string(sourceSessionKey));
  }

  #readAssistant(transcript: Transcript, message: Json): void {
    if (message.model === 'delivery-mirror' || message.model === 'gateway-injected') return;
    const stop = message.stopReason;
    const started = stop !== 'error' && stop !== 'aborted';
    const calls = objects(message.content).filter(({ type }) => type === 'toolCall');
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

  #readResult(transcript: Transcript, message: Json): void {
    const callId = string(message.toolCallId) ?? '';
    const { output } = resultOf(message.content);
    if (output.startsWith('[openclaw] missing tool result')) return;
    const { call, started } = this.#calls.get(callId) ?? {};
    this.#calls.delete(callId);
    if (call && !started) start(transcript, call);

    const tool = transcript.toolOf(callId);
    const details = object(message.details ?? (tool === 'sessions_spawn' && embedded(output)));
    const outcome = outcomeOf(message, details);
    const child = details.status === 'accepted' ? string(details.childSessionKey) : undefined;
    const result = {
      outcome,
      output: (details.status === 'error' && string(details.error)) || output,
    };
    transcript.result(callId, result, child ? { session: child, awaitedAs: child } : undefined);

    const args = object(call?.arguments);
    if (tool === 'message' && args.action === 'send' && outcome === 'ok')
      transcript.say(string(args.message) ?? '');
    if (details.status === 'approval-pending') transcript.wait();
    if (tool === 'sessions_yield') transcript.endUnlessResumed('completed');
  }

  end(quiet: boolean): void {
    this.#transcript?.end(quiet);
  }
}

const start = (transcript: Transcript, call: Json) =>
  transcript.call(string(call.id) ?? '', string(call.name) ?? '', call.arguments);

function announcedOutcome(report: string): Outcome {
  const status = /^status: (\w+)/im.exec(report)?.[1] ?? '';
  return /^(?:completed|success|ok)$/i.test(status)
    ? 'ok'
    : /^(?:failed|error|timed|timeout)$/i.test(status)
      ? 'failed'
      : 'unknown';
}

/** The runtime's word that subagents have finished. It names each one, or else comes from one. */
function readAnnouncement(transcript: Transcript, text: string, from?: string): void {
  for (const report of text.split('\nsession_key: ').slice(1))
    transcript.subagentsDone(report.split('\n', 1)[0] ?? '', announcedOutcome(report));
  if (from) transcript.subagentsDone(from, announcedOutcome(text));
}

export const openClaw: Format = {
  recognises: (record) =>
    (record.type === 'session' && 'id' in record) ||
    (record.type === 'message' && 'role' in object(record.message)),
  open: (emit, origin) => new OpenClawReader(emit, origin),
};
