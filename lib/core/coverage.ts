import { isExternal } from '../events/events.ts';
import { part, type Session } from './session.ts';
import type { Rule } from './step.ts';

const [timed, spoke, acted, outcomes, turnEnds, witnessed, introduced] = [1, 2, 4, 8, 16, 32, 64];
const continued = 128;

/** What the session's record has shown so far, as bits, and what its senders said that it lacks. */
const coverage = part(
  'coverage',
  (): { shown: number; gaps?: string[]; dropped?: number; advised?: number } => ({ shown: 0 }),
);

export const coverageRule: Rule = {
  on: {
    'session.started'({ session }, event) {
      const { head } = session;
      const { parent, project, user, gaps } = event;
      const seen = coverage.of(session);
      // The first word stands, or an agent could later claim another user's memories. On a parent, a witness has the last.
      if (isExternal(event) && !(seen.shown & introduced)) head.parent = parent;
      else if (isExternal(event) || !(seen.shown & introduced)) head.parent ??= parent;
      if (isExternal(event) && event.continued && !(seen.shown & (spoke | acted)))
        seen.shown |= continued;
      if (isExternal(event)) seen.shown |= introduced;
      head.project ??= project;
      head.user ??= user;
      if (gaps?.length) seen.gaps ??= gaps;
    },
    'events.dropped'({ session }, { count }) {
      const seen = coverage.of(session);
      seen.dropped = (seen.dropped ?? 0) + count;
    },
    'advice.given'({ session }) {
      const seen = coverage.of(session);
      seen.advised = (seen.advised ?? 0) + 1;
    },
  },
  after({ session }, event) {
    const seen = coverage.of(session);
    if (session.head.clockMs) seen.shown |= timed;
    if (event.type === 'agent.message' && event.text) seen.shown |= spoke;
    else if (event.type === 'action.started') seen.shown |= acted;
    else if (event.type === 'action.finished' && event.outcome !== 'unknown')
      seen.shown |= outcomes;
    else if (event.type === 'turn.ended') seen.shown |= turnEnds;
    if (isExternal(event) && (event.source === 'hook' || event.type === 'action.finished'))
      seen.shown |= witnessed;
  },
};

/** Whether the agent has had turns that the session does not hold, in which it may have done anything. */
export const hasUnseenPast = (session: Session): boolean =>
  ((coverage.peek(session)?.shown ?? 0) & continued) !== 0;

/** How often the agent was handed its open incidents. */
export const timesAdvised = (session: Session): number => coverage.peek(session)?.advised ?? 0;

/** What the rules could not look at. A report without findings is only as clean as this list is short. */
export function gapsOf(session: Session): string[] {
  const { shown = 0, gaps = [], dropped } = coverage.peek(session) ?? {};
  const lacks = (bit: number) => (shown & bit) === 0;
  return [
    lacks(timed) && 'No timestamps: silence was not measured.',
    lacks(spoke) && 'No text from the agent: promises and claims were not checked.',
    !lacks(acted) &&
      lacks(outcomes) &&
      'No outcomes of actions: failures were read from their output alone.',
    !lacks(spoke) &&
      lacks(turnEnds) &&
      'No turn has ended: a promise could only be found unkept by its time limit.',
    lacks(witnessed) && "No hook: the agent's account of its own turns is all there is.",
    !lacks(continued) &&
      'Earlier turns are not in this session: a claim was checked only against what is.',
    dropped &&
      `The sender dropped ${dropped} event(s): in those turns a missing action proves nothing.`,
    ...gaps,
  ].filter((gap) => typeof gap === 'string');
}
