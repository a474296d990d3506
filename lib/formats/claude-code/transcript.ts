import { textOf } from '../common/calls.ts';
import { type Json, object, objects, string } from '../common/json.ts';
import { humanWords, isLocalCommand, stopIn } from '../common/speech.ts';
import {
  childSession,
  type Emit,
  type Format,
  type Reader,
  Transcript,
} from '../common/transcript.ts';
import { PromptQueue } from './queue.ts';
import { claudeChild, claudeResult, element, readTaskNotice } from './results.ts';
import { Schedule } from './schedule.ts';

const gaps = [
  'A Claude Code transcript does not record permission prompts, so a wait for one looks like a running call.',
];

/** A slash command is a request to the agent if it has words of its own, and the agent's prompt opens with its message. */
function typedText(content: unknown): string {
  const text = textOf(content);
  if (text.startsWith('<command-message>'))
    return `${element(text, 'command-name') ?? ''} ${element(text, 'command-args') ?? ''}`;
  return text || (objects(content).some(({ type }) => type === 'image') ? '[image]' : '');
}

const fromHuman = ({ origin, promptSource, isMeta, isCompactSummary }: Json) =>
  (object(origin).kind ?? 'human') === 'human' &&
  promptSource !== 'system' &&
  !isMeta &&
  !isCompactSummary;

/** From 2.1.60 on, a finished reply has a stop reason or is followed by a record of the turn's end. */
const marksEnds = (version: unknown) =>
  (string(version) ?? '').localeCompare('2.1.60', 'en', { numeric: true }) >= 0;

/** Whether a session that opens with this record had turns before it, as after a compaction. */
const followsEarlierRecords = ({ parentUuid, logicalParentUuid, isCompactSummary }: Json) =>
  Boolean(parentUuid || logicalParentUuid || isCompactSummary);

/** The records of one session, or of one of its subagents. */
class Conversation {
  readonly transcript: Transcript;
  readonly #queue = new PromptQueue();
  readonly #schedule = new Schedule();
  /** Whether this version records the end of a turn, so that a reply without one was broken off. */
  #marksEnds = false;
  /** The latest prompt has had no reply, and the record shows that the runtime is trying for one. */
  #retrying = false;
  /** The latest prompt is a slash command that has had no reply. */
  #commanded = false;

  constructor(transcript: Transcript) {
    this.transcript = transcript;
  }

  read(record: Json, key: string): void {
    const { transcript } = this;
    const { type, subtype } = record;
    if (type === 'assistant' && object(record.message).model !== '<synthetic>') {
      for (const queued of this.#queue.takeSeenAt(record.timestamp)) {
        transcript.record(queued.key, queued.at);
        if (!this.#schedule.wrote(queued.text)) transcript.interject(queued.text);
      }
    }
    transcript.record(key, record.timestamp);
    if (type === 'user') this.#readUser(record);
    else if (type === 'assistant') this.#readAssistant(record);
    else if (type === 'attachment') this.#readAttachment(object(record.attachment));
    else if (type === 'queue-operation') {
      this.#queue.read(record, key);
      readTaskNotice(transcript, string(record.content) ?? '');
    } else if (subtype === 'scheduled_task_fire') this.#schedule.fired = true;
    else if (subtype === 'api_error') this.#retrying = true;
    else if (subtype === 'local_command') this.#readLocalCommand();
    else if (subtype === 'turn_duration' || subtype === 'stop_hook_summary') {
      this.#marksEnds ||= subtype === 'stop_hook_summary';
      this.#queue.forget();
      transcript.end(true);
      transcript.endTurn('completed');
    }
  }

  #readUser(record: Json): void {
    const { transcript } = this;
    const { content } = object(record.message);
    const results = objects(content).filter(({ type }) => type === 'tool_result');
    for (const block of results) this.#readResult(block, record);
    const text = typedText(content);
    const isPrompt = results.length === 0 && !record.isMeta && !record.isCompactSummary;
    if (stopIn(text)) transcript.prompt(text);
    else if (isPrompt && isLocalCommand(text)) this.#readLocalCommand();
    else if (isPrompt) this.#readPrompt(text, record);
    if (results.length === 0) {
      this.#schedule.fired = false;
      transcript.endIfQuiet();
    }
    readTaskNotice(transcript, text);
  }

  /** What is typed during a turn is queued, so a prompt with a record of its own shows that the last turn was over. */
  #readPrompt(text: string, record: Json): void {
    const { transcript } = this;
    const typed = fromHuman(record) && !this.#schedule.wrote(text) && humanWords(text) !== '';
    if (!transcript.mayHaveEnded) transcript.breakOff(typed && !this.#retrying);
    else if (typed && (this.#marksEnds || marksEnds(record.version))) transcript.breakOff();
    transcript.prompt(text, typed);
    this.#queue.forget();
    this.#retrying = false;
    this.#commanded = typed && text.startsWith('/');
  }

  /** It can come in the middle of a reply, which it leaves alone. After a slash command, it is the whole answer. */
  #readLocalCommand(): void {
    if (this.#commanded) this.transcript.breakOff(true);
    this.#commanded = false;
  }

  #readResult(block: Json, record: Json): void {
    const { transcript } = this;
    const callId = string(block.tool_use_id) ?? '';
    const detail = object(record.toolUseResult);
    const stopsTask = transcript.toolOf(callId) === 'TaskStop';
    const result = claudeResult(block, detail);
    transcript.result(callId, result, claudeChild(string(record.sessionId) ?? '', detail));
    if (stopsTask) transcript.subagentDone(string(detail.task_id) ?? '', 'unknown');
    else readTaskNotice(transcript, result.output);
  }

  #readAttachment(attachment: Json): void {
    if (attachment.type !== 'queued_command') return;
    const text = typedText(attachment.prompt);
    this.#queue.forget();
    readTaskNotice(this.transcript, text);
    if (fromHuman(attachment) && !this.#schedule.wrote(text)) this.transcript.interject(text);
  }

  #readAssistant(record: Json): void {
    const { transcript } = this;
    const { content, model, stop_reason: stop } = object(record.message);
    this.#commanded = false;
    if (record.isApiErrorMessage === true) transcript.endUnlessResumed('cut');
    // Filler that is written when a session is opened again, after it was closed in mid-turn.
    else if (model === '<synthetic>' && !transcript.mayHaveEnded) transcript.breakOff(true);
    if (record.isApiErrorMessage === true || model === '<synthetic>') return;

    const text = textOf(content);
    const calls = objects(content).filter(({ type }) => type === 'tool_use');
    this.#schedule.fired = false;
    this.#marksEnds ||= stop === 'end_turn';
    transcript.resume();
    transcript.say(text);
    for (const call of calls) {
      transcript.call(string(call.id) ?? '', string(call.name) ?? '', call.input);
      this.#schedule.readCall(call);
    }
    if (calls.length > 0 || stop === 'tool_use' || stop === 'pause_turn') return;

    // A reply takes one line a block, so a line without a stop reason may yet be followed by a call.
    if (!stop) transcript.endUnlessResumed('completed', false);
    else if (stop === 'max_tokens' || stop === 'model_context_window_exceeded')
      transcript.endUnlessResumed('cut');
    else if (text) transcript.endTurn('completed');
    else transcript.endUnlessResumed('completed');
  }
}

class ClaudeCodeReader implements Reader {
  readonly #emit: Emit;
  readonly #conversations = new Map<string, Conversation>();
  /** Older versions mix unnamed subagents into the parent's file, where only the chain of records tells them apart. */
  readonly #chains = new Map<unknown, string>();
  readonly #seen = new Set<string>();
  #count = 0;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  #conversationOf(record: Json, key: string): Conversation {
    const main = string(record.sessionId);
    if (!main) throw new Error('sessionId: is required');
    let session = main;
    if (record.isSidechain === true) {
      const agentId = string(record.agentId) ?? this.#chains.get(record.parentUuid) ?? key;
      if (!record.agentId) this.#chains.set(key, agentId);
      session = childSession(main, agentId);
    }
    const conversation =
      this.#conversations.get(session) ??
      new Conversation(
        new Transcript(this.#emit, {
          session,
          agent: 'claude-code',
          parent: session === main ? undefined : main,
          project: string(record.cwd),
          gaps,
          // `claude -p` has nobody to ask.
          hidesPrompts: record.entrypoint !== 'sdk-cli',
          continued: followsEarlierRecords(record),
        }),
      );
    this.#conversations.set(session, conversation);
    return conversation;
  }

  read(record: Json): void {
    this.#count += 1;
    if (record.type === 'queue-operation') {
      this.#conversations.get(string(record.sessionId) ?? '')?.read(record, `r${this.#count}`);
      return;
    }
    const isMessage = record.type === 'user' || record.type === 'assistant';
    const { role, content } = object(record.message);
    if (isMessage && content === undefined) throw new Error('message.content: is required');
    if (!isMessage && (role === 'user' || role === 'assistant'))
      throw new Error('type: must be user or assistant for a message');
    if (record.uuid === undefined && !isMessage) return;
    const key = string(record.uuid) ?? `r${this.#count}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    this.#conversationOf(record, key).read(record, key);
  }

  end(quiet: boolean): void {
    for (const { transcript } of this.#conversations.values()) transcript.end(quiet);
  }
}

/** Bookkeeping that can be all there is of a session in which nothing was said. */
const notes = new Set([
  'mode',
  'permission-mode',
  'last-prompt',
  'ai-title',
  'custom-title',
  'agent-name',
  'bridge-session',
]);

export const claudeCode: Format = {
  recognises: (record) =>
    typeof record.type === 'string' &&
    (record.type === 'file-history-snapshot' ||
      record.type === 'queue-operation' ||
      'leafUuid' in record ||
      ('sessionId' in record &&
        ('uuid' in record || 'message' in record || notes.has(record.type)))),
  mayBeEmpty: true,
  open: (emit) => new ClaudeCodeReader(emit),
};
