import { readFileSync } from 'node:fs';
import { type Json, object, string } from '../../formats/common/json.ts';
import { Gateway, messageOf } from '../gateway.ts';
import { newAdvice } from '../hooks/advice.ts';
import { sweep } from '../hooks/folder.ts';
import { limits } from '../limits.ts';
import { denialOf, unjudged } from '../memory.ts';
import { Courier } from './courier.ts';
import { statementsOf } from './memory.ts';
import { Sessions } from './sessions.ts';
import type { PluginConfig } from './settings.ts';

type Handler = (event: Json, context: Json) => unknown;

/** The part of OpenClaw's plugin API that this uses. */
export interface PluginApi {
  pluginConfig?: PluginConfig;
  logger: { warn(message: string): void };
  on(hook: string, handler: Handler, options?: { timeoutMs: number }): void;
  agent: {
    events: {
      registerAgentEventSubscription(subscription: {
        id: string;
        streams: string[];
        handle(event: Json): unknown;
      }): void;
    };
  };
}

/** What the plugin does at each of OpenClaw's hooks. */
class Watcher {
  readonly #config: PluginConfig;
  readonly #warn: (error: unknown) => void;
  readonly #gateway: Gateway;
  readonly #courier: Courier;
  readonly #sessions: Sessions;

  constructor(config: PluginConfig, gateway: Gateway, warn: (error: unknown) => void) {
    this.#config = config;
    this.#warn = warn;
    this.#gateway = gateway;
    this.#courier = new Courier(gateway, warn);
    this.#sessions = new Sessions(config.agent ?? 'openclaw', (events) =>
      this.#courier.add(events),
    );
  }

  /** A failure in one of these is logged by OpenClaw, and stops nothing. */
  readonly observers: Record<string, Handler> = {
    session_start: (_, context) => void this.#sessions.of(context),
    before_message_write: ({ message }, { sessionKey }) =>
      this.#sessions.read(sessionKey, object(message)),
    before_prompt_build: (_, context) => this.#advise(context),
    subagent_spawned: ({ childSessionKey }, { requesterSessionKey }) => {
      const parent = this.#sessions.of({ sessionKey: requesterSessionKey })?.session;
      this.#sessions
        .of({ sessionKey: childSessionKey })
        ?.write({ type: 'session.started', parent });
    },
    subagent_ended: ({ targetSessionKey: child, outcome }, { requesterSessionKey }) => {
      this.#sessions.take({ sessionKey: child })?.write({ type: 'session.ended' });
      this.#sessions.of({ sessionKey: requesterSessionKey })?.subagentEnded(`${child}`, outcome);
    },
    session_end: (event) => this.#endSession(event),
    // A one-shot run exits as soon as this hook returns.
    agent_end: () => this.#flush(),
    gateway_stop: () => this.#flush(),
  };

  #flush(): Promise<void> {
    return this.#courier.flush(limits.briefWaitMs).catch(this.#warn);
  }

  async #advise(context: Json): Promise<object | undefined> {
    const session = this.#sessions.of(context);
    if (!session || !this.#config.advise) return undefined;
    await this.#courier.flush(limits.briefWaitMs);
    const text = await newAdvice(this.#gateway, session.session, session.latest);
    if (!text) return undefined;
    session.write({ type: 'advice.given', text });
    return { prependContext: text };
  }

  #endSession(event: Json): Promise<void> {
    const goesOn = /^(?:shutdown|restart|compaction)$/.test(`${event.reason}`);
    if (event.reason !== 'compaction') {
      const session = this.#sessions.take(event);
      session?.endRun(goesOn ? 'error' : 'aborted');
      if (!goesOn) session?.write({ type: 'session.ended' });
    }
    return this.#flush();
  }

  /** `agent_end` comes after every attempt, so only the run's own events tell a cut turn from one that is being retried. */
  readRunEvent(event: Json): Promise<void> | undefined {
    const { phase, aborted, error, stopReason, executionSettled } = object(event.data);
    const session = this.#sessions.of(event);
    if (event.stream === 'approval' && phase === 'requested')
      session?.write({ type: 'turn.waiting' });
    const isOver = phase === 'end' || (phase === 'error' && executionSettled === true);
    if (event.stream !== 'lifecycle' || !isOver) return undefined;
    const how = aborted === true ? 'aborted' : phase === 'end' ? 'stop' : 'error';
    session?.endRun(how, string(error ?? stopReason));
    return this.#flush();
  }

  /** Why a tool call must not go ahead, if it writes to memory what is not admitted. */
  async denialOf({ toolName, params }: Json, context: Json): Promise<string | undefined> {
    const { gate = true, memory = [] } = this.#config;
    if (!gate) return undefined;
    const session = this.#sessions.of(context);
    const texts = statementsOf(toolName, object(params), memory, session?.workspace);
    if (texts.length === 0) return undefined;
    if (!session) throw new Error('the call belongs to no session');
    // The verdict has to follow everything that the session has seen.
    await this.#courier.flush(limits.answerMs);
    return denialOf(this.#gateway, session, texts);
  }
}

/** Without a token nothing is sent and memory writes are denied, which is better than a plugin that fails to load and gates nothing. */
function gatewayOf({ url, tokenFile }: PluginConfig, warn: (error: unknown) => void): Gateway {
  try {
    return new Gateway({ url, token: tokenFile && readFileSync(tokenFile, 'utf8') });
  } catch (error) {
    warn(error);
    return new Gateway({ url, token: '' });
  }
}

/** OpenClaw loads and registers a plugin several times in one process, and every copy has to know the same sessions. */
const watchersKey = Symbol.for('debtwatch.openclaw.watchers');
const shared: typeof globalThis & { [watchersKey]?: Map<string, Watcher> } = globalThis;

function watcherOf(api: PluginApi): Watcher {
  const config = api.pluginConfig ?? {};
  const warn = (error: unknown) => api.logger.warn(`debtwatch: ${messageOf(error)}`);
  const gateway = gatewayOf(config, warn);
  const key = JSON.stringify([config, gateway.token]);
  shared[watchersKey] ??= new Map();
  const watcher = shared[watchersKey].get(key) ?? new Watcher(config, gateway, warn);
  shared[watchersKey].set(key, watcher);
  return watcher;
}

export default {
  id: 'debtwatch',
  name: 'Debtwatch',
  register(api: PluginApi): void {
    const watcher = watcherOf(api);
    for (const [hook, handler] of Object.entries(watcher.observers)) api.on(hook, handler);
    api.on('gateway_start', () => sweep(Date.now() - limits.hookStateMs));
    api.on(
      'before_tool_call',
      async (event, context) => {
        const blockReason = await watcher.denialOf(event, context).catch(unjudged);
        return blockReason ? { block: true, blockReason } : undefined;
      },
      { timeoutMs: 2 * (limits.answerMs + limits.gateMs) },
    );
    api.agent.events.registerAgentEventSubscription({
      id: 'debtwatch',
      streams: ['lifecycle', 'approval'],
      handle: (event) => watcher.readRunEvent(event),
    });
  },
};
