import { isExternal } from '../../events/events.ts';
import { declare, hypotheses, overflow } from '../debt/hypotheses.ts';
import { Table } from '../session.ts';
import type { Rule } from '../step.ts';
import { notify } from './notify.ts';

export const recallPrefix = 'recall:';
/** Begins the ids of the events by which a retraction reaches a session. */
export const retractionPrefix = 'retraction:';

/** By hypothesis, the position of the session's first recall. */
const recalledAt = new Table<number>('recalled');

/** A recall is a candidate like any other, and the memory service hears what becomes of it. */
export const recalls: Rule = {
  refuse: {
    'memory.recalled': ({ session }, { memory }) => overflow(session, [recallPrefix + memory]),
  },
  on: {
    'memory.recalled'(step, { memory, text }) {
      const id = recallPrefix + memory;
      if (recalledAt.get(step.session, id) !== undefined) return;
      recalledAt.put(step.session, id, step.seq);
      declare(step, id, text, { kind: 'recall' });
      notify(step, { type: 'memory.recalled', id: memory });
    },
  },
  after(step, event) {
    if (!step.notes.changes) return;
    for (const { hypothesis: id, status } of step.notes.changes) {
      const recallSeq = recalledAt.get(step.session, id);
      const hypothesis = hypotheses.get(step.session, id);
      const counterEvidence = hypothesis?.counterEvidence.at(-1);
      if (recallSeq === undefined || hypothesis?.standing !== 'contradicted' || !counterEvidence)
        continue;
      const fresh =
        hypothesis.contradictedSeq === step.seq ||
        (recallSeq === step.seq && status === 'contradicted');
      if (!fresh || counterEvidence.evidence.startsWith(retractionPrefix)) continue;
      // Output from before the recall was no check of it, unless an outside source says so.
      const vouched = event.type === 'hypothesis.contradicted' && isExternal(event);
      notify(step, {
        type: 'recall.contradicted',
        id: id.slice(recallPrefix.length),
        text: hypothesis.statement,
        counterEvidence,
        outside: isExternal(counterEvidence) && (vouched || counterEvidence.seq > recallSeq),
      });
    }
  },
};
