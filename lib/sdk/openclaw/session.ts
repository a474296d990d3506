import { randomUUID } from 'node:crypto';
import type { Event, EventBody } from '../../events/events.ts';
import { textOf } from '../../formats/common/calls.ts';
import { type Json, string } from '../../formats/common/json.ts';
import { idOf, type Reader } from '../../formats/common/transcript.ts';
import { openClaw } from '../../formats/openclaw/session.ts';
import { eventOf, type Sender } from '../delivery.ts';
import { limits } from '../limits.ts';

/** A session under way. Each message that OpenClaw writes goes through the reader of its transcripts. */
export class LiveSession implements Sender {
  readonly session: string;
  readonly agent: string;
  workspace: string | undefined;
  /** The id of the latest event. */
  latest: string | undefined;
  readonly #send: (events: Event[]) => void;
  readonly #reader: Reader;
  #events: Event[] = [];
  /** The latest message, if it is a prompt. */
  #unanswered: string | undefined;
  #promptKeys: string[] = [];
  /** The open task of each subagent, by the subagent's session. */
  readonly #tasks = new Map<string, string>();

  constructor(id: string, agent: string, workspace: unknown, send: (events: Event[]) => void) {
    this.session = idOf(id);
    this.agent = idOf(agent);
    this.workspace = string(workspace);
    this.#send = send;
    const header = { type: 'session', id, cwd: workspace, timestamp: Date.now() };
    this.#reader = openClaw.open(
      (event) => this.#keep(event),
      id,
      () => {},
      header,
    );
    this.#reader.read(header);
  }

  #keep(event: Event): void {
    if (event.type === 'task.started' && event.delegatedTo)
      this.#tasks.set(event.delegatedTo, event.task);
    if (event.type === 'task.finished') {
      // Both an announcement and a hook may tell of a subagent's end.
      const [child] = [...this.#tasks].find(([, task]) => task === event.task) ?? [];
      if (!child) return;
      this.#tasks.delete(child);
    }
    this.latest = event.id;
    this.#events.push({ ...event, agent: this.agent });
  }

  #flush(): void {
    this.#send(this.#events.splice(0));
  }

  /** OpenClaw offers a prompt to the hook twice: when it takes it, and when it writes it. */
  #isRepeat({ role, content, idempotencyKey }: Json): boolean {
    const before = this.#unanswered;
    this.#unanswered = role === 'user' ? textOf(content) : undefined;
    if (role !== 'user') return false;
    const key = string(idempotencyKey);
    if (key && this.#promptKeys.includes(key)) return true;
    if (key) this.#promptKeys = [...this.#promptKeys, key].slice(-limits.pluginPromptKeys);
    return before === this.#unanswered;
  }

  read(message: Json): void {
    if (this.#isRepeat(message)) return;
    this.#reader.read({ type: 'message', id: randomUUID(), timestamp: Date.now(), message });
    this.#flush();
  }

  write(body: EventBody): void {
    this.#keep(eventOf(this, body));
    this.#flush();
  }

  /** The run is over, and OpenClaw will not retry it. This ends a turn that no reply has ended. */
  endRun(stopReason: 'stop' | 'aborted' | 'error', errorMessage?: string): void {
    this.#reader.end(true);
    this.read({ role: 'assistant', content: [], stopReason, errorMessage });
    this.#reader.end(true);
    this.#flush();
  }

  subagentEnded(child: string, how: unknown): void {
    const task = this.#tasks.get(idOf(child));
    const failed = how === 'error' || how === 'timeout';
    const outcome = how === 'ok' ? 'ok' : failed ? 'failed' : 'unknown';
    if (task) this.write({ type: 'task.finished', task, outcome });
  }
}
