import { outcomeOfExit, type Result, resultOf, textOf } from '../common/calls.ts';
import { embedded, type Json, object, string } from '../common/json.ts';
import { digest, type Emit, type Format, type Reader, Transcript } from '../common/transcript.ts';

const gaps = [
  'A Codex rollout seldom records approval prompts or stream errors, so either can look like work in progress.',
];

/** Codex has no error flag. A shell's exit code is in a header above the output. */
function codexResult(given: unknown): Result {
  const result = resultOf(given);
  const { output } = result;
  if (!/^(?:Chunk ID|Exit code|Wall time):/.test(output)) {
    return /^(?:apply_patch verification failed|\w+ failed:|failed to parse function|aborted)/.test(
      output,
    )
      ? { outcome: 'failed', output }
      : result;
  }
  const body = /^Output:\n?/m.exec(output);
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(
    output.slice(0, body?.index),
  )?.[1];
  return {
    outcome: outcomeOfExit(code),
    output: body ? output.slice(body.index + body[0].length) : output,
  };
}

/** Reads a call or a result in the shape of OpenAI's Responses API, which message arrays use too. */
export function readResponseItem(transcript: Transcript, item: Json): void {
  const callId = string(item.call_id ?? item.id) ?? '';
  switch (item.type) {
    case 'function_call':
    case 'custom_tool_call':
      transcript.call(callId, string(item.name) ?? '', item.arguments ?? item.input);
      break;
    case 'local_shell_call':
      transcript.call(callId, 'shell', item.action);
      break;
    case 'web_search_call':
      transcript.call(callId, 'web_search', item.action);
      transcript.result(callId, {
        outcome: item.status === 'completed' ? 'ok' : 'unknown',
        output: '',
      });
      break;
    case 'function_call_output':
    case 'custom_tool_call_output':
    case 'local_shell_call_output': {
      const tool = transcript.toolOf(callId);
      const result = codexResult(item.output);
      const child = tool === 'spawn_agent' ? string(embedded(result.output)?.agent_id) : undefined;
      transcript.result(callId, result, child ? { session: child, awaitedAs: child } : undefined);
      if (tool !== 'wait' && tool !== 'wait_agent') break;
      for (const [agent, status] of Object.entries(object(embedded(result.output)?.status)))
        readStatus(transcript, agent, status);
    }
  }
}

function readStatus(transcript: Transcript, agent: string, status: unknown): void {
  if (status === 'running' || status === 'pending_init') return;
  transcript.subagentsDone(
    agent,
    'completed' in object(status) ? 'ok' : 'errored' in object(status) ? 'failed' : 'unknown',
  );
}

class CodexReader implements Reader {
  readonly #emit: Emit;
  readonly #origin: string;
  #transcript: Transcript | undefined;
  #count = 0;
  #inheritedBefore = 0;
  /** Older versions record neither the start nor the end of a turn. */
  #marksTurns = false;
  /** Words are recorded twice, as an item and as an event. This is the first copy. */
  #unpaired: { kind: unknown; text: string } | undefined;

  constructor(emit: Emit, origin: string) {
    this.#emit = emit;
    this.#origin = origin;
  }

  #open(meta: Json, time: unknown): Transcript {
    if (typeof meta.subagent_history_start_ordinal === 'number')
      this.#inheritedBefore = meta.subagent_history_start_ordinal;
    const spawn = object(object(object(meta.source).subagent).thread_spawn);
    return new Transcript(this.#emit, {
      session: string(meta.id) ?? `codex-${digest(this.#origin, string(time) ?? '')}`,
      agent: 'codex',
      parent: string(meta.parent_thread_id ?? spawn.parent_thread_id),
      project: string(meta.cwd),
      gaps,
    });
  }

  read(record: Json): void {
    const payload = object(record.payload);
    const ordinal = typeof record.ordinal === 'number' ? record.ordinal : this.#count;
    this.#transcript ??= this.#open(
      record.type === 'session_meta' ? payload : {},
      record.timestamp,
    );
    this.#transcript.record(`r${++this.#count}`, record.timestamp);
    if (ordinal < this.#inheritedBefore) return;
    if (record.type === 'event_msg') this.#readEvent(this.#transcript, payload);
    else if (record.type === 'response_item') this.#readItem(this.#transcript, payload);
  }

  #say(transcript: Transcript, kind: string, text: string): void {
    const isCopy = this.#unpaired?.text === text && this.#unpaired.kind !== kind;
    this.#unpaired = isCopy ? undefined : { kind, text };
    if (!isCopy) transcript.say(text);
  }

  #readItem(transcript: Transcript, item: Json): void {
    const text = textOf(item.content);
    if (item.type !== 'message') readResponseItem(transcript, item);
    else if (item.role === 'assistant') {
      this.#say(transcript, 'item', text);
      if (!this.#marksTurns && item.phase !== 'commentary')
        transcript.endUnlessResumed('completed', item.phase === 'final_answer');
    } else if (text.startsWith('<subagent_notification>')) {
      const notice = embedded(text.replace(/<\/?subagent_notification>/g, '')) ?? {};
      readStatus(transcript, string(notice.agent_id ?? notice.agent_path) ?? '', notice.status);
    }
  }

  #readEvent(transcript: Transcript, event: Json): void {
    const item = object(event.item);
    const text = string(event.message) ?? textOf(item.content);
    switch (event.type === 'item_completed' ? item.type : event.type) {
      case 'user_message':
      case 'UserMessage':
        this.#unpaired = undefined;
        transcript.prompt(text);
        break;
      case 'agent_message':
      case 'AgentMessage':
        this.#say(transcript, 'event', text);
        break;
      case 'task_started':
      case 'turn_started':
        this.#marksTurns = true;
        break;
      case 'task_complete':
      case 'turn_complete':
        transcript.endTurn(event.error ? 'cut' : 'completed');
        break;
      case 'turn_aborted':
        transcript.endTurn(
          /^(?:interrupted|replaced)$/.test(string(event.reason) ?? 'interrupted')
            ? 'interrupted'
            : 'cut',
        );
        break;
      case 'error':
        transcript.endTurn('cut');
        break;
      case 'exec_approval_request':
      case 'apply_patch_approval_request':
        transcript.wait();
    }
  }

  end(quiet: boolean): void {
    this.#transcript?.end(quiet);
  }
}

export const codex: Format = {
  recognises: ({ type, payload }) =>
    payload !== undefined &&
    (type === 'session_meta' || type === 'response_item' || type === 'event_msg'),
  open: (emit, origin) => new CodexReader(emit, origin),
};
