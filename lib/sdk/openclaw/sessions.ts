import type { Event } from '../../events/events.ts';
import { type Json, string } from '../../formats/common/json.ts';
import { limits } from '../limits.ts';
import { LiveSession } from './session.ts';

/** A subagent's session goes by its key, which is all that its parent knows of it. */
const isSubagent = (key: string) => /^agent:[^:]+:subagent:/.test(key);

/** OpenClaw's sessions by their keys. A key names a chat, which gets a new session at each reset. */
export class Sessions {
  readonly #agent: string;
  readonly #send: (events: Event[]) => void;
  /** In order of last use. */
  readonly #live = new Map<string, LiveSession>();
  /** A prompt is written before its run starts, and after a restart only the run says which session it is. */
  readonly #early = new Map<string, Json>();

  constructor(agent: string, send: (events: Event[]) => void) {
    this.#agent = agent;
    this.#send = send;
  }

  /** The session of a hook's context, as far as that tells. */
  of({ sessionKey, sessionId, workspaceDir }: Json): LiveSession | undefined {
    const key = string(sessionKey ?? sessionId);
    if (!key) return undefined;
    const id = isSubagent(key) ? key : string(sessionId);
    let session = this.#live.get(key);
    if (id && id !== session?.session)
      session = new LiveSession(id, this.#agent, workspaceDir, this.#send);
    if (!session) return undefined;
    session.workspace = string(workspaceDir) ?? session.workspace;
    keepLatest(this.#live, key, session);
    const early = this.#early.get(key);
    this.#early.delete(key);
    if (early) session.read(early);
    return session;
  }

  read(sessionKey: unknown, message: Json): void {
    const session = this.of({ sessionKey });
    if (session) session.read(message);
    else if (message.role === 'user') keepLatest(this.#early, `${sessionKey}`, message);
  }

  /** Forgets a session, and gives it if it was live. */
  take({ sessionKey, sessionId }: Json): LiveSession | undefined {
    const key = `${sessionKey ?? sessionId}`;
    const session = this.#live.get(key);
    // The key may already belong to the session that follows.
    if (!isSubagent(key) && session?.session !== sessionId) return undefined;
    this.#live.delete(key);
    return session;
  }
}

function keepLatest<T>(map: Map<string, T>, key: string, value: T): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = key] = map.keys();
  if (map.size > limits.pluginSessions) map.delete(oldest);
}
