import type { EventOf } from '../../events/events.ts';
import { limits } from '../../events/limits.ts';
import { normalise } from '../../events/text.ts';
import { lacks } from '../../reading/calls/expectation.ts';
import { running } from '../actions/running.ts';
import { citable, cite } from '../evidence.ts';
import { part, type Session } from '../session.ts';
import type { Rule } from '../step.ts';
import { restOn } from './exposure.ts';
import {
  ancestry,
  contradict,
  type Hypothesis,
  hasRoom,
  hypotheses,
  mention,
  overflow,
} from './hypotheses.ts';

/** The hypotheses that stand in for `dependsOn` until the turn ends. */
export const adopted = part('adopted', (): string[] => []);

function named(session: Session, { dependsOn, tests }: EventOf<'action.started'>): string[] {
  return dependsOn?.length || tests ? (dependsOn ?? []) : (adopted.peek(session) ?? []);
}

/** What an action names and all that those derive from, stopping at a verified one. */
export const premisesOf = (session: Session, event: EventOf<'action.started'>): Hypothesis[] =>
  ancestry(session, named(session, event), ({ standing }) => standing === 'verified');

/** How actions rest on declared hypotheses, and test them. */
export const dependence: Rule = {
  refuse: {
    'action.started': ({ session }, { dependsOn }) =>
      dependsOn?.length ? overflow(session, dependsOn) : undefined,
    'hypothesis.adopted': ({ session }, { hypothesis }) =>
      (adopted.peek(session)?.length ?? 0) >= limits.references
        ? `a turn adopts at most ${limits.references} hypotheses`
        : overflow(session, [hypothesis]),
  },
  on: {
    'hypothesis.adopted'(step, { hypothesis }) {
      mention(step, hypothesis);
      if (!adopted.of(step.session).includes(hypothesis)) adopted.of(step.session).push(hypothesis);
    },
    'hypothesis.withdrawn'({ session }, { hypothesis }) {
      const ids = adopted.peek(session);
      if (ids?.includes(hypothesis)) ids.splice(ids.indexOf(hypothesis), 1);
    },
    'turn.ended'({ session }) {
      adopted.peek(session)?.splice(0);
    },
    'action.started'(step, event) {
      const { session, action } = step;
      if (!action || (!event.tests && named(session, event).length === 0)) return;
      for (const id of named(session, event)) mention(step, id);
      const counted = new Set(action.counted);
      for (const hypothesis of premisesOf(session, event)) {
        // Another source may have reported the whole action already.
        if (!counted.has(hypothesis.id) && !hypothesis.actions.includes(action.id))
          restOn(step, hypothesis, {
            id: action.id,
            event: action.event,
            reason: 'declared-hypothesis',
          });
        counted.add(hypothesis.id);
      }
      action.counted = [...counted];
      if (event.tests)
        action.tests = {
          ...event.tests,
          statement: hypotheses.get(session, event.tests.hypothesis)?.statement ?? '',
        };
      running.put(session, action.id, action);
    },
    'action.finished'(step, event) {
      const tests = step.action?.tests;
      if (!tests || !step.result || !lacks(step.result, tests.expect)) return;
      const tested = hypotheses.get(step.session, tests.hypothesis);
      // A result says nothing about a statement that replaced the tested one in the meantime.
      const applies = tested
        ? !tests.statement || normalise(tested.statement) === normalise(tests.statement)
        : hasRoom(step.session);
      if (applies)
        contradict(step, mention(step, tests.hypothesis), cite(step, citable(step, event)));
    },
  },
};
