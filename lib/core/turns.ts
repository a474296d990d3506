import type { Event, EventOf } from './events.ts';
import { part, type Session } from './session.ts';

type Ending = Pick<EventOf<'turn.ended'>, 'how' | 'at'>;

interface Turn {
  /** Counts from 1. */
  number: number;
  open: boolean;
  /** The position of the event that began it. */
  seq: number;
  ending?: Ending;
}

/** The latest turn. Rules that handle `turn.ended` still see it open. */
export const turn = part('turn', (): Turn => ({ number: 0, open: false, seq: -1 }));

/**
 * A turn begins with the first message or action after the last one ended. The agent's words or actions from before that end
 * reopen the old turn instead, and the result says how it is to be ended again.
 */
export function beginTurn(session: Session, { type, at = '' }: Event, seq: number): Ending | undefined {
  if (type !== 'user.message' && type !== 'agent.message' && type !== 'action.started') return undefined;
  const latest = turn.of(session);
  if (latest.open) return undefined;
  latest.open = true;
  if (type !== 'user.message' && Date.parse(at) < Date.parse(latest.ending?.at ?? '')) return latest.ending;
  Object.assign(latest, { number: latest.number + 1, seq, ending: undefined });
  return undefined;
}

export function endTurn(session: Session, { how, at }: Ending): void {
  Object.assign(turn.of(session), { open: false, ending: { how, at } });
}
