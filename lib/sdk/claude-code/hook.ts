import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Event } from '../../events/events.ts';
import {
  eventsOfHook,
  type HookCall,
  ownToolOf,
  sessionOf,
} from '../../formats/claude-code/hooks.ts';
import { type Json, object } from '../../formats/common/json.ts';
import { digest } from '../../formats/common/transcript.ts';
import { adviceFor } from '../advice.ts';
import { eventOf, type Sender } from '../delivery.ts';
import { type Gateway, messageOf } from '../gateway.ts';
import { limits } from '../limits.ts';
import { denialOf, unjudged } from '../memory.ts';
import { Folder, sweep } from './folder.ts';
import { addedStatements, memoryFileOf } from './memory-files.ts';
import { Spool } from './spool.ts';

export interface HookOptions {
  agent: string;
  advise?: boolean;
  gate: boolean;
  /** Memory files and folders besides Claude Code's own. */
  memory?: string[];
}

/** The argument by which the hook tells the MCP server whose call it is. */
export const sessionArgument = '_session';

/** The last part is the version of what is kept there. */
const stateRoot = () =>
  join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'debtwatch', 'hook-v1');

/** One call of the Claude Code hook. Its reply never allows a tool, which would skip the user's own permission prompt. */
export class Hook {
  readonly #payload: Json;
  readonly #gateway: Gateway;
  readonly #options: HookOptions;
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
    this.#warn = warn;
    this.#sender = { session: sessionOf(payload), agent: options.agent };
    // One spool for each credential, or a tenant could be sent another's events.
    this.#spool = new Spool(this.#folder('spool', gateway.url, gateway.token), gateway);
  }

  async reply(): Promise<object> {
    const payload = this.#payload;
    const hookEventName = payload.hook_event_name;
    const { gate, memory = [], advise } = this.#options;
    const file = gate && hookEventName === 'PreToolUse' && memoryFileOf(payload, memory);
    if (file) {
      const permissionDecisionReason = await this.#judge(file).catch(unjudged);
      if (!permissionDecisionReason) return {};
      // Claude Code sends nothing more about a call that a hook has denied.
      await this.#report(() => this.#events(permissionDecisionReason));
      return {
        hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason },
      };
    }

    const { sent, failure } = await this.#report(() => this.#events());
    if (hookEventName === 'PreToolUse' && ownToolOf(payload)) {
      // The server learns of a session only when it starts, so it knows neither of /clear nor of subagents.
      const updatedInput = {
        ...object(payload.tool_input),
        [sessionArgument]: this.#sender.session,
      };
      return { hookSpecificOutput: { hookEventName, updatedInput } };
    }
    if (hookEventName === 'SessionStart') {
      sweep(stateRoot(), Date.now() - limits.hookStateMs);
      if (failure) return { systemMessage: `Debtwatch is not receiving this session: ${failure}` };
    }
    if (hookEventName !== 'UserPromptSubmit' || !advise || !sent) return {};
    const additionalContext = await this.#advice(sent.at(-1)?.id).catch(this.#warn);
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  }

  #folder(kind: string, ...identity: string[]): Folder {
    return new Folder(join(stateRoot(), `${kind}-${digest(...identity)}`));
  }

  #events(denial?: string): Event[] {
    const call: HookCall = {
      payload: this.#payload,
      agent: this.#sender.agent,
      key: randomUUID().slice(-12),
      // Claude Code starts hooks in order, and they need not get this far in the same order.
      at: new Date(performance.timeOrigin).toISOString(),
      notesOf: (session) => this.#folder('session', this.#gateway.url, session),
    };
    return eventsOfHook(call, denial);
  }

  /** Spools events and tries to send them. No failure here reaches the agent. */
  async #report(eventsOf: () => Event[]): Promise<{ sent?: Event[]; failure?: string }> {
    try {
      const events = eventsOf();
      this.#spool.add(events);
      const name = this.#payload.hook_event_name;
      if (name === 'MessageDisplay' && events.length === 0) return {};
      // After the end of a turn no later call may come to send what is left, and the MCP server has to find all of it.
      const isUrgent = /^(?:Stop|Session|Interrupt)/.test(`${name}`) || ownToolOf(this.#payload);
      if (this.#spool.paused && !isUrgent) return {};
      await this.#spool.send(limits.briefWaitMs, this.#warn);
      return { sent: events };
    } catch (error) {
      this.#warn(error);
      return { failure: messageOf(error) };
    }
  }

  async #judge(file: string): Promise<string | undefined> {
    const texts = addedStatements(file, object(this.#payload.tool_input));
    if (texts.length === 0) return this.#report(() => this.#events()).then(() => undefined);
    this.#spool.add(this.#events());
    // The verdict has to follow everything that the session has seen.
    await this.#spool.send(limits.answerMs, this.#warn);
    return denialOf(this.#gateway, this.#sender, texts);
  }

  async #advice(after: string | undefined): Promise<string | undefined> {
    const told = this.#folder('session', this.#gateway.url, this.#sender.session);
    const text = await adviceFor(this.#gateway, this.#sender.session, after, (opening) => {
      const name = `advised ${digest(opening)}`;
      const isNew = told.get(name) === undefined;
      told.put(name, '');
      return isNew;
    });
    if (text) await this.#report(() => [eventOf(this.#sender, { type: 'advice.given', text })]);
    return text;
  }
}
