// Subagents, as the hooks of Claude Code and Codex tell of them: each is a task of its parent, and a session of its own.
import type { Event } from '../../events/events.ts';
import { string } from '../common/json.ts';
import { digest, idOf } from '../common/transcript.ts';
import type { HookSession, How } from './session.ts';

const noteOf = (agentId: string) => `subagent ${digest(agentId)}`;

function end(parent: HookSession, child: HookSession, agentId: string, how: How, reply?: string) {
  child.endTurn(how, reply);
  child.write({ type: 'session.ended' });
  const outcome = how === 'completed' ? 'ok' : 'unknown';
  parent.write({ type: 'task.finished', task: idOf(agentId), outcome });
  return child.events;
}

export function startSubagent(parent: HookSession, agentId: string): Event[] {
  const child = parent.subagent(agentId);
  child.notes.take('ended');
  parent.notes.put(noteOf(agentId), agentId);
  const delegatedTo = child.transcript.session;
  parent.write({ type: 'task.started', task: idOf(agentId), delegatedTo });
  return [...parent.events, ...child.events];
}

/** `catchUp` reports what the subagent's last turn still lacks. */
export function stopSubagent(
  parent: HookSession,
  agentId: string,
  catchUp: (child: HookSession) => void,
): Event[] {
  const { agent_type: type, last_assistant_message: reply } = parent.call.payload;
  // Claude Code's own helpers, such as the one that suggests prompts, stop without having started and have no type.
  if (parent.notes.take(noteOf(agentId)).length === 0 && !type) return parent.events;
  const child = parent.subagent(agentId);
  catchUp(child);
  return [...end(parent, child, agentId, 'completed', string(reply)), ...parent.events];
}

/** Gives the subagents' events. One that was stopped or failed may never say so, and its task would stay open for good. */
export const endStraySubagents = (parent: HookSession): Event[] =>
  parent.notes
    .take('subagent ')
    .flatMap((agentId) => end(parent, parent.subagent(agentId), agentId, 'interrupted'));
