import type { Event, EventOf } from '../events/events.ts';
import { part, type Session } from './session.ts';

type Ending = Pick<EventOf<'turn.ended'>, 'id' | 'source' | 'how' | 'at'>;

interface Turn {
  /** Counts from 1. */
  number: number;
  open: boolean;
  /** The position of the event that began it. */
  seq: number;
  /** How it ended. A turn that is open and has one was reopened by late events. */
  ending?: Ending;
}

/** The latest turn. Rules that handle `turn.ended` still see it open. */
export const turn = part('turn', (): Turn => ({ number: 0, open: false, seq: -1 }));

/** A turn begins with the first message or action after the last one ended. */
export const beginsTurn = ({ type }: Event): boolean =>
  type === 'user.message' || type === 'agent.message' || type === 'action.started';

/** Whether these words or this action of the agent date from before the end of the latest turn, and so belong to it. */
export function isLate(session: Session, { type, at }: Event): boolean {
  const endedAt = turn.peek(session)?.ending?.at;
  return (
    endedAt !== undefined &&
    at !== undefined &&
    type !== 'user.message' &&
    Date.parse(at) < Date.parse(endedAt)
  );
}

export function beginTurn(session: Session, seq: number): void {
  const latest = turn.of(session);
  if (!latest.open)
    Object.assign(latest, { number: latest.number + 1, open: true, seq, ending: undefined });
}

export function endTurn(session: Session, { id, source, how, at }: Ending): void {
  Object.assign(turn.of(session), { open: false, ending: { id, source, how, at } });
}
