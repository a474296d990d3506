import { type Result, resultOf, textOf } from '../common/calls.ts';
import { type Json, object, objects, string } from '../common/json.ts';
import { stopIn } from '../common/speech.ts';
import {
  type Child,
  childSession,
  type Emit,
  type Format,
  type Reader,
  Transcript,
} from '../common/transcript.ts';

const gaps = [
  'A Claude Code transcript does not record permission prompts, so a wait for one looks like a running call.',
];

const element = (text: string, tag: string) =>
  new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(text)?.[1]?.trim();

/** Finishes the task of a background subagent, from a notification or from the result of asking after it. */
export function readTaskNotice(transcript: Transcript, text: string): void {
  if (!/^\s*<(?:task-notification|retrieval_status)>/.test(text)) return;
  const status = element(text, 'status');
  if (status === 'running' || status === 'pending') return;
  transcript.subagentsDone(
    element(text, 'task[-_]id') ?? '',
    status === 'completed' ? 'ok' : status ? 'failed' : 'unknown',
  );
}

/** `detail` is what Claude Code keeps of a result besides what the model saw. */
export function claudeResult(block: Json, detail: Json): Result {
  const { output } = resultOf(block.content);
  if (block.is_error === true) return { outcome: 'failed', output };
  // A command that was sent to the background, or whose non-zero exit Claude Code explains away, proved nothing.
  const unsettled =
    detail.backgroundTaskId || detail.interrupted || detail.returnCodeInterpretation;
  return { outcome: unsettled ? 'unknown' : 'ok', output };
}

export function claudeChild(parent: string, detail: Json): Child | undefined {
  const agentId = string(detail.agentId);
  if (!agentId) return undefined;
  return {
    session: childSession(parent, agentId),
    awaitedAs: detail.status === 'async_launched' ? agentId : undefined,
  };
}

/** A slash command is a request to the agent if it has words of its own, and the agent's prompt opens with its message. */
function typedText(content: unknown): string {
  const text = textOf(content);
  if (text.startsWith('<command-message>'))
    return `${element(text, 'command-name') ?? ''} ${element(text, 'command-args') ?? ''}`;
  return text || (objects(content).some(({ type }) => type === 'image') ? '[image]' : '');
}

const fromHuman = (record: Json) =>
  (object(record.origin).kind ?? 'human') === 'human' && !record.isMeta && !record.isCompactSummary;

class ClaudeCodeReader implements Reader {
  readonly #emit: Emit;
  readonly #transcripts = new Map<string, Transcript>();
  /** Older versions mix unnamed subagents into the parent's file, where only the chain of records tells them apart. */
  readonly #chains = new Map<unknown, string>();
  readonly #seen = new Set<string>();
  #count = 0;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  #transcriptOf(record: Json, key: string): Transcript {
    const main = string(record.sessionId);
    if (!main) throw new Error('sessionId: is required');
    let session = main;
    if (record.isSidechain === true) {
      const agentId = string(record.agentId) ?? this.#chains.get(record.parentUuid) ?? key;
      if (!record.agentId) this.#chains.set(key, agentId);
      session = childSession(main, agentId);
    }
    const parent = session === main ? undefined : main;
    const transcript =
      this.#transcripts.get(session) ??
      new Transcript(this.#emit, {
        session,
        agent: 'claude-code',
        parent,
        project: string(record.cwd),
        gaps,
      });
    this.#transcripts.set(session, transcript);
    return transcript;
  }

  read(record: Json): void {
    this.#count += 1;
    if (record.message === undefined && record.uuid === undefined) return;
    const key = string(record.uuid) ?? `r${this.#count}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    const transcript = this.#transcriptOf(record, key);
    transcript.record(key, record.timestamp);
    if (record.type === 'user') readUser(transcript, record);
    else if (record.type === 'assistant') readAssistant(transcript, record);
    else if (record.type === 'attachment') readAttachment(transcript, object(record.attachment));
    else if (record.subtype === 'turn_duration' || record.subtype === 'stop_hook_summary') {
      transcript.end(true);
      transcript.endTurn('completed');
    }
  }

  end(quiet: boolean): void {
    for (const transcript of this.#transcripts.values()) transcript.end(quiet);
  }
}

function readUser(transcript: Transcript, record: Json): void {
  const { content } = object(record.message);
  const results = objects(content).filter(({ type }) => type === 'tool_result');
  for (const block of results) {
    const detail = object(record.toolUseResult);
    const result = claudeResult(block, detail);
    transcript.result(
      string(block.tool_use_id) ?? '',
      result,
      claudeChild(string(record.sessionId) ?? '', detail),
    );
    readTaskNotice(transcript, result.output);
  }
  const text = typedText(content);
  if (stopIn(text) || (results.length === 0 && !record.isMeta && !record.isCompactSummary))
    transcript.prompt(text, fromHuman(record));
  readTaskNotice(transcript, text);
}

function readAttachment(transcript: Transcript, attachment: Json): void {
  if (attachment.type !== 'queued_command') return;
  const text = typedText(attachment.prompt);
  readTaskNotice(transcript, text);
  if (fromHuman(attachment)) transcript.interject(text);
}

function readAssistant(transcript: Transcript, record: Json): void {
  const { content, model, stop_reason: stop } = object(record.message);
  if (record.isApiErrorMessage === true) transcript.endUnlessResumed('cut');
  if (record.isApiErrorMessage === true || model === '<synthetic>') return;

  const text = textOf(content);
  const calls = objects(content).filter(({ type }) => type === 'tool_use');
  transcript.resume();
  transcript.say(text);
  for (const call of calls)
    transcript.call(string(call.id) ?? '', string(call.name) ?? '', call.input);
  if (calls.length > 0 || stop === 'tool_use' || stop === 'pause_turn') return;

  // A reply takes one line a block, so a line without a stop reason may yet be followed by a call.
  if (!stop) transcript.endUnlessResumed('completed', false);
  else if (stop === 'max_tokens' || stop === 'model_context_window_exceeded')
    transcript.endUnlessResumed('cut');
  else if (text) transcript.endTurn('completed');
  else transcript.endUnlessResumed('completed');
}

export const claudeCode: Format = {
  recognises: (record) =>
    typeof record.type === 'string' &&
    (record.type === 'file-history-snapshot' ||
      record.type === 'queue-operation' ||
      'leafUuid' in record ||
      ('sessionId' in record && ('uuid' in record || 'message' in record))),
  open: (emit) => new ClaudeCodeReader(emit),
};
