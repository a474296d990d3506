import { type Json, string } from '../common/json.ts';
import { childSession, idOf } from '../common/transcript.ts';

/** What earlier calls of the hook left for later ones of the same session. Each call is a process, and some run side by side. */
export interface Notes {
  /** The names that start so, in order. */
  names(prefix: string): string[];
  get(name: string): string | undefined;
  put(name: string, text: string): void;
  /** Removes the notes whose names start so, and gives them in order of name. Each goes to one taker. */
  take(prefix: string): string[];
}

/** One call of the hook. */
export interface HookCall {
  payload: Json;
  agent: string;
  /** Unique to this call. */
  key: string;
  /** When the runtime started the hook. */
  at: string;
  notesOf(session: string): Notes;
}

export function sessionOf(payload: Json): string {
  const [main, agentId] = [string(payload.session_id), string(payload.agent_id)];
  if (!main) throw new Error('session_id: is required');
  return agentId ? childSession(main, agentId) : idOf(main);
}

/**
 * The name of the tool, if it is one of Debtwatch's MCP server's.
 * What those return is the agent's own word, so they are not reported: that would make it a hook's evidence.
 */
export const ownToolOf = (payload: Json): string | undefined =>
  /^mcp_(?:_(?:\w+_)?debtwatch_|debtwatch)_(.+)/.exec(string(payload.tool_name) ?? '')?.[1];
