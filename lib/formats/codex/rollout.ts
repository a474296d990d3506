import { textOf } from '../common/calls.ts';
import { embedded, type Json, object, string } from '../common/json.ts';
import { digest, type Emit, type Format, type Reader, Transcript } from '../common/transcript.ts';
import { Calls } from './calls.ts';
import { inheritanceOf } from './fork.ts';

const gaps = [
  'A Codex rollout seldom records approval prompts or stream errors, so either can look like work in progress.',
];

/** An editor puts its open files and selection ahead of what the person typed. */
function typedIn(prompt: string): string {
  const heading = '## My request for Codex:';
  const at =
    prompt.startsWith('# ') || prompt.startsWith('\n# ') ? prompt.lastIndexOf(heading) : -1;
  return at < 0 ? prompt : prompt.slice(at + heading.length);
}

class Rollout implements Reader {
  readonly #transcript: Transcript;
  readonly #calls: Calls;
  readonly #isInherited: ReturnType<typeof inheritanceOf>;
  #count = 0;
  /** Older versions record neither the start nor the end of a turn. */
  #marksTurns = false;
  /** The prompts are the runtime's own: this thread is a subagent's, or one is reviewing for it. */
  readonly #isSubagent: boolean;
  #inReview = false;
  /** Words are recorded twice, as an item and as an event. This is the first copy. */
  #unpaired: { kind: unknown; text: string } | undefined;

  constructor(emit: Emit, origin: string, first: Json) {
    const meta = first.type === 'session_meta' ? object(first.payload) : {};
    const spawn = object(object(object(meta.source).subagent).thread_spawn);
    this.#transcript = new Transcript(emit, {
      session: string(meta.id) ?? `codex-${digest(origin, string(first.timestamp) ?? '')}`,
      agent: 'codex',
      parent: string(meta.parent_thread_id ?? spawn.parent_thread_id),
      project: string(meta.cwd),
      gaps,
      // `codex exec` has nobody to ask.
      hidesPrompts: meta.source !== 'exec',
      continued:
        first.type !== 'session_meta' ||
        Boolean(meta.forked_from_id || meta.subagent_history_start_ordinal),
    });
    this.#isSubagent = object(meta.source).subagent !== undefined;
    this.#calls = new Calls(this.#transcript);
    this.#isInherited = inheritanceOf(first);
  }

  read(record: Json): void {
    const position = this.#count++;
    this.#transcript.record(`r${this.#count}`, record.timestamp);
    if (this.#isInherited(record, position)) return;
    if (record.type === 'event_msg') this.#readEvent(object(record.payload));
    else if (record.type === 'response_item') this.#readItem(object(record.payload));
  }

  #say(kind: string, text: string, phase: unknown): void {
    const isCopy = this.#unpaired?.text === text && this.#unpaired.kind !== kind;
    this.#unpaired = isCopy ? undefined : { kind, text };
    if (phase === 'final_answer') this.#calls.leaveProcesses();
    if (!isCopy) this.#transcript.say(text);
  }

  #readItem(item: Json): void {
    const text = textOf(item.content);
    if (item.type === 'agent_message') {
      if (text.startsWith('Message Type: FINAL_ANSWER'))
        this.#transcript.subagentDone(string(item.author) ?? '', 'unknown');
    } else if (item.type === 'image_generation_call') this.#transcript.say('[image]');
    else if (item.type !== 'message') this.#calls.read(item);
    else if (item.role === 'assistant') {
      this.#say('item', text, item.phase);
      if (!this.#marksTurns && item.phase !== 'commentary')
        this.#transcript.endUnlessResumed('completed', item.phase === 'final_answer');
    } else if (text.startsWith('<subagent_notification>')) {
      const notice = embedded(text.replace(/<\/?subagent_notification>/g, '')) ?? {};
      this.#calls.readStatus(string(notice.agent_id ?? notice.agent_path) ?? '', notice.status);
    }
  }

  #endTurn(how: 'completed' | 'cut' | 'interrupted'): void {
    this.#inReview = false;
    this.#calls.leaveProcesses();
    this.#transcript.endTurn(how);
  }

  #readEvent(event: Json): void {
    const item = object(event.item);
    const text = string(event.message) ?? textOf(item.content);
    switch (event.type === 'item_completed' ? item.type : event.type) {
      case 'user_message':
      case 'UserMessage':
        this.#unpaired = undefined;
        // Where turns are marked, a message inside one steers it.
        if (!this.#marksTurns && !this.#transcript.mayHaveEnded) this.#transcript.breakOff();
        this.#transcript.prompt(typedIn(text), !this.#isSubagent && !this.#inReview);
        break;
      case 'entered_review_mode':
      case 'EnteredReviewMode':
        this.#inReview = true;
        break;
      case 'exited_review_mode':
      case 'ExitedReviewMode':
        this.#inReview = false;
        break;
      case 'agent_message':
      case 'AgentMessage':
        this.#say('event', text, event.phase ?? item.phase);
        break;
      case 'task_started':
      case 'turn_started':
        if (this.#marksTurns) this.#transcript.breakOff(true);
        this.#calls.leaveProcesses();
        this.#marksTurns = true;
        break;
      case 'task_complete':
      case 'turn_complete':
        this.#endTurn(event.error ? 'cut' : 'completed');
        break;
      case 'turn_aborted':
        this.#endTurn(
          /^(?:interrupted|replaced)$/.test(string(event.reason) ?? 'interrupted')
            ? 'interrupted'
            : 'cut',
        );
        break;
      case 'error':
        this.#endTurn('cut');
        break;
      case 'exec_approval_request':
      case 'apply_patch_approval_request':
        this.#transcript.wait();
    }
  }

  end(quiet: boolean): void {
    this.#calls.leaveProcesses();
    this.#transcript.end(quiet);
  }
}

export const codex: Format = {
  recognises: ({ type, payload }) =>
    payload !== undefined &&
    (type === 'session_meta' || type === 'response_item' || type === 'event_msg'),
  mayBeEmpty: true,
  open: (emit, origin, _report, first) => new Rollout(emit, origin, first),
};
