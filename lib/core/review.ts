import type { Event, EventOf } from '../events/events.ts';
import { limits as eventLimits } from '../events/limits.ts';
import { clip } from '../events/text.ts';
import { incidentOf, reopen, resolve, type StoredIncident, storeIncident } from './incidents.ts';
import { limits } from './limits.ts';
import { isKind } from './signals.ts';
import type { Rule, Step } from './step.ts';

type Review = EventOf<'incident.dismissed' | 'incident.restored' | 'incident.seen'>;

/** A person's word on an incident. It is about the session, and no sign that the session goes on. */
export const isReview = ({ type }: Event): boolean => type.startsWith('incident.');

const onlyAHuman =
  (verb: string) =>
  ({ session }: Step, { source, kind, subject }: Review) => {
    if (source !== 'human') return `only a human can ${verb}`;
    const exists = isKind(kind) && incidentOf(session, kind, subject);
    return exists ? undefined : 'the session has no such incident';
  };

const reviewed = ({ session }: Step, { kind, subject }: Review) =>
  incidentOf(session, kind, subject) as StoredIncident;

/** What people decide about incidents. */
export const review: Rule = {
  refuse: {
    'incident.dismissed': onlyAHuman('dismiss an incident'),
    'incident.restored': onlyAHuman('undo a dismissal'),
    'incident.seen': onlyAHuman('mark an incident as seen'),
  },
  on: {
    'incident.dismissed'(step, event) {
      const incident = reviewed(step, event);
      const { dismissal } = incident;
      const given = { reason: event.reason, by: step.by };
      if (dismissal) {
        dismissal.others = [...(dismissal.others ?? []), given].slice(-limits.dismissals);
      } else {
        const stillHolds = incident.state === 'open';
        const why = `a human dismissed it: ${clip(event.reason, eventLimits.excerptChars)}`;
        resolve(step, incident.kind, incident.subject, why);
        incident.dismissal = { ...given, ...(stillHolds && { stillHolds }) };
      }
      storeIncident(step.session, incident);
    },
    'incident.restored'(step, event) {
      const incident = reviewed(step, event);
      const reopens = incident.dismissal?.stillHolds && step.session.head.phase !== 'expired';
      if (incident.dismissal && incident.resolution?.startsWith('a human dismissed it'))
        incident.resolution = 'it ended while it stood dismissed';
      incident.dismissal = undefined;
      if (reopens) reopen(step, incident);
      else storeIncident(step.session, incident);
    },
    'incident.seen'(step, event) {
      const incident = reviewed(step, event);
      incident.seen ??= { by: step.by };
      storeIncident(step.session, incident);
    },
  },
};
