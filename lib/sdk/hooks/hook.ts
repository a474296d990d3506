import { randomUUID } from 'node:crypto';
import type { Event } from '../../events/events.ts';
import { type Json, object } from '../../formats/common/json.ts';
import { type HookCall, ownToolOf, sessionOf } from '../../formats/hooks/call.ts';
import { eventOf, type Sender } from '../delivery.ts';
import { type Gateway, messageOf } from '../gateway.ts';
import { limits } from '../limits.ts';
import { denialOf, unjudged } from '../memory.ts';
import { newAdvice } from './advice.ts';
import { folderOf, sweep } from './folder.ts';
import { hookEventsOf, type Runtime, type RuntimeName, runtimes } from './runtimes.ts';
import { type Spool, spoolOf } from './spool.ts';

export interface HookOptions {
  runtime: RuntimeName;
  agent?: string;
  advise?: boolean;
  gate: boolean;
  /** Memory files and folders besides the runtime's own. */
  memory?: string[];
  /** When the runtime called the hook. By default that is when this process began, since hooks start in order and may not get this far in order. */
  calledAt?: Date;
}

/** The argument by which the hook tells the MCP server whose call it is. */
export const sessionArgument = '_session';

/** After one of these, no later call may come to send what is left. */
const lastEvent = /^(?:Stop|Session|Interrupt|AfterAgent)/;

/** One call of a runtime's hook. Its reply never allows a tool, which would skip the user's own permission prompt. */
export class Hook {
  readonly #payload: Json;
  readonly #gateway: Gateway;
  readonly #options: HookOptions;
  readonly #runtime: Runtime;
  readonly #warn: (error: unknown) => void;
  readonly #sender: Sender;
  readonly #spool: Spool;

  constructor(
    payload: Json,
    gateway: Gateway,
    options: HookOptions,
    warn: (error: unknown) => void,
  ) {
    this.#payload = payload;
    this.#gateway = gateway;
    this.#options = options;
    this.#runtime = runtimes[options.runtime];
    this.#warn = warn;
    this.#sender = { session: sessionOf(payload), agent: options.agent ?? this.#runtime.agent };
    this.#spool = spoolOf(gateway);
  }

  async reply(): Promise<object> {
    const [payload, runtime] = [this.#payload, this.#runtime];
    const hookEventName = payload.hook_event_name;
    if (hookEventName === runtime.callEvent) return this.#beforeCall();
    if (!hookEventsOf(runtime).includes(`${hookEventName}`))
      this.#warn(
        `${JSON.stringify(hookEventName)} is no hook_event_name that is read with --runtime ${this.#options.runtime}`,
      );

    const { sent, failure } = await this.#report(() => this.#events());
    if (hookEventName === 'SessionStart') {
      sweep(Date.now() - limits.hookStateMs);
      if (failure) return { systemMessage: `Debtwatch is not receiving this session: ${failure}` };
    }
    if (hookEventName !== runtime.promptEvent || !this.#options.advise || !sent) return {};
    const additionalContext = await this.#advice(sent.at(-1)?.id).catch(this.#warn);
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  }

  async #beforeCall(): Promise<object> {
    const denial = await this.#judge().catch(unjudged);
    if (denial) {
      // A runtime may send nothing more about a call that a hook has denied.
      await this.#report(() => this.#events(denial));
      return this.#runtime.deny(denial);
    }
    // Only Claude Code lets a hook change a call without allowing it.
    if (this.#options.runtime !== 'claude-code' || !ownToolOf(this.#payload)) return {};
    // The MCP server learns of a session only when it starts, so it knows neither of /clear nor of subagents.
    const input = object(this.#payload.tool_input);
    const updatedInput = { ...input, [sessionArgument]: this.#sender.session };
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput } };
  }

  #events(denial?: string): Event[] {
    const call: HookCall = {
      payload: this.#payload,
      agent: this.#sender.agent,
      key: randomUUID().slice(-12),
      at: (this.#options.calledAt ?? new Date(performance.timeOrigin)).toISOString(),
      notesOf: (session) => folderOf('session', this.#gateway.url, session),
    };
    return this.#runtime.eventsOf(call, denial);
  }

  /** Spools events and tries to send them. No failure here reaches the agent. */
  async #report(eventsOf: () => Event[]): Promise<{ sent?: Event[]; failure?: string }> {
    try {
      const events = eventsOf();
      this.#spool.add(events);
      const name = `${this.#payload.hook_event_name}`;
      if (events.length === 0 && (name === 'MessageDisplay' || name === 'PostToolBatch')) return {};
      // The MCP server has to find all that came before its call.
      const isUrgent = lastEvent.test(name) || ownToolOf(this.#payload);
      if (this.#spool.paused && !isUrgent) return {};
      await this.#spool.send(limits.briefWaitMs, this.#warn);
      return { sent: events };
    } catch (error) {
      this.#warn(error);
      return { failure: messageOf(error) };
    }
  }

  /** Reports a tool call, and gives the reason to stop it if it writes to memory what is not admitted. */
  async #judge(): Promise<string | undefined> {
    const { gate, memory = [] } = this.#options;
    const texts = gate ? this.#runtime.statementsOf(this.#payload, memory) : [];
    if (texts.length === 0) return this.#report(() => this.#events()).then(() => undefined);
    this.#spool.add(this.#events());
    // The verdict has to follow everything that the session has seen.
    await this.#spool.send(limits.answerMs, this.#warn);
    return denialOf(this.#gateway, this.#sender, texts);
  }

  async #advice(after: string | undefined): Promise<string | undefined> {
    const text = await newAdvice(this.#gateway, this.#sender.session, after);
    if (text) await this.#report(() => [eventOf(this.#sender, { type: 'advice.given', text })]);
    return text;
  }
}
