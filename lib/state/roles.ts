import { type Event, type EventType, type Source, sources } from '../events/events.ts';

export const roles = [...sources, 'reader', 'sender'] as const;
export type Role = (typeof roles)[number];

/** The roles that may send events. */
export const senders: Role[] = [...sources, 'sender'];

/** The roles that may read any session of their tenant. */
export const readers: Role[] = [...sources, 'reader'];

/** The source of what a token reports of a turn. */
export const sourceOf = (role: Role): Source => (role === 'sender' ? 'hook' : (role as Source));

/** What a hook can see for itself. It excludes every event that passes judgment on a hypothesis. */
const witnessed = new Set<EventType>([
  'session.started',
  'session.ended',
  'user.message',
  'agent.message',
  'turn.ended',
  'turn.waiting',
  'action.started',
  'action.finished',
  'task.started',
  'task.finished',
  'events.dropped',
  'advice.given',
]);

/** A sender's token lies where the agent can read it, so beyond a hook's work it has the agent's own standing. */
export const sourceFor = (role: Role, { type }: Event): Source =>
  role === 'sender' && !witnessed.has(type) ? 'agent' : sourceOf(role);
