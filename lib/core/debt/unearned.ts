import { hash } from 'node:crypto';
import { isExternal } from '../../events/events.ts';
import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import { traitsIn } from '../../reading/calls/classes.ts';
import { wasBlockedIn } from '../../reading/outputs/errors/blocked.ts';
import { retryStanceIn } from '../../reading/speech/retries.ts';
import type { Action } from '../actions/action.ts';
import { running } from '../actions/running.ts';
import type { Citation } from '../citation.ts';
import { citable, cite } from '../evidence.ts';
import { raise } from '../incidents.ts';
import { Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { premisesOf } from './dependence.ts';
import { limits } from './limits.ts';

interface Failure {
  key: string;
  /** The start of the first attempt in this run of failures, so that a retry loop is one notice. */
  began: string;
  /** The latest attempt, if a witness reported its start. The agent's later report of it is no retry. */
  witnessed?: string;
  evidence: Citation;
  restedOn: string[];
  /** Only the default tool classes call it high-risk. */
  presumed: boolean;
  /** The attempt was stopped before it began, so trying again repeats no risk. */
  neverRan?: boolean;
  /** The user has since ruled out another try. */
  forbidden?: boolean;
}

/** High-risk actions whose latest attempt failed, and which nothing has earned another try. */
const failures = new Table<Failure>('failure');

const keyOf = ({ tool, input }: Action) => hash('sha256', `${tool}\n${input.trim()}`, 'base64');

function forgive({ session }: Step): void {
  for (const { key } of failures.all(session)) failures.delete(session, key);
}

function reasonOf({ forbidden, presumed, neverRan }: Failure): string {
  if (forbidden) return 'forbidden';
  if (!presumed) return 'named-risky';
  return neverRan ? 'never-ran' : 'presumed-risky';
}

export const retries: Rule = {
  on: {
    'progress.verified': forgive,
    'hypothesis.verified'({ session }, { hypothesis }) {
      for (const { key, restedOn } of failures.all(session))
        if (restedOn.includes(hypothesis)) failures.delete(session, key);
    },
    'user.message'(step, event) {
      const { session, message } = step;
      if (!message || !isExternal(event) || failures.size(session) === 0) return;
      if (!retryStanceIn(message).forbids) return forgive(step);
      for (const failure of failures.all(session))
        failures.put(session, failure.key, { ...failure, forbidden: true });
    },
    'action.started'(step, event) {
      const { session, action } = step;
      if (!action) return;
      if (event.risk) {
        action.risk = event.risk;
        running.put(session, action.id, action);
      }
      const failure =
        action.seq === step.seq && failures.size(session) > 0
          ? failures.get(session, keyOf(action))
          : undefined;
      if (!failure || (failure.witnessed === action.id && !isExternal(event))) return;
      if (
        premisesOf(session, event).some(
          ({ verification }) => (verification?.seq ?? -1) > failure.evidence.seq,
        )
      ) {
        failures.delete(session, failure.key);
        return;
      }
      raise(step, 'retry.unearned', failure.began, {
        summary: `A high-risk ${action.tool} call failed and was started again, with nothing verified in between.`,
        quote: clip(action.input, eventLimits.excerptChars),
        reason: reasonOf(failure),
        evidence: [failure.evidence],
        events: [failure.began, failure.evidence.evidence, event.id],
      });
    },
    'action.finished'(step, event) {
      const { session, action, result } = step;
      if (!action || !result) return;
      if (event.outcome !== 'failed' && failures.size(session) > 0) {
        if (event.outcome === 'ok') failures.delete(session, keyOf(action));
        // Editing, fetching or waiting and then trying again is ordinary work, unless someone has said that the action is risky.
        const between = ({ presumed, forbidden, evidence }: Failure) =>
          presumed && !forbidden && evidence.seq < action.seq;
        if (isExternal(event))
          for (const { key } of failures.all(session).filter(between))
            failures.delete(session, key);
      }
      if (event.outcome !== 'failed') return;
      const { highRisk, namedRisky } = action.risk
        ? { highRisk: true, namedRisky: true }
        : traitsIn(result.call);
      if (!highRisk) return;
      const key = keyOf(action);
      const earlier = failures.get(session, key);
      if (!earlier && failures.size(session) >= limits.failedRiskyActions) {
        failures.delete(
          session,
          failures.all(session).reduce((a, b) => (a.evidence.seq < b.evidence.seq ? a : b)).key,
        );
      }
      const evidence = cite(step, citable(step, event));
      failures.put(session, key, {
        key,
        began: earlier?.began ?? action.event,
        witnessed: action.witnessed ? action.id : undefined,
        evidence,
        neverRan: wasBlockedIn(result),
        restedOn: action.counted ?? [],
        presumed: !namedRisky && earlier?.presumed !== false,
      });
    },
  },
};
