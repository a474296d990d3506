import type { Event } from './events.ts';
import { part, type Session } from './session.ts';

/** The latest turn. Rules that handle `turn.ended` still see it open. */
export const turn = part('turn', () => ({
  /** Counts from 1. */
  number: 0,
  open: false,
  /** The position of the event that began it. */
  seq: -1,
}));

/** A turn begins with the first message or action after the last one ended. */
export function beginTurn(session: Session, { type }: Event, seq: number): void {
  if (type !== 'user.message' && type !== 'agent.message' && type !== 'action.started') return;
  const latest = turn.of(session);
  if (!latest.open) Object.assign(latest, { number: latest.number + 1, open: true, seq });
}
