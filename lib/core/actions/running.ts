import { type EventOf, isExternal } from '../events.ts';
import { limits } from '../limits.ts';
import { Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { clip } from '../text.ts';

/** An action between its start and its result. A rule that changes it calls `running.put`. */
export interface Action {
  id: string;
  /** The id and position of its `action.started`. Another source's report of the same action leaves both as they are. */
  event: string;
  seq: number;
  /** The `at` of its start, which orders it among the turn's words. */
  atMs?: number;
  tool: string;
  input: string;
  /** Whether an external source reported its start. */
  witnessed: boolean;
  /** The agent has reported a result, and the witness has not yet. */
  settled?: boolean;
  /** The hypotheses whose counts include it. */
  counted?: string[];
  tests?: { hypothesis: string; statement: string; expect: string };
  risk?: 'high';
}

export const running = new Table<Action>('action');

const ownTool = /^(?:mcp__(?:\w+_)?)?debtwatch(?:__|[_.:/])/;

/** Sets `step.action` for the rules that follow. */
export const actionsRule: Rule = {
  on: {
    'action.started'(step, event) {
      if (ownTool.test(event.tool)) return;
      const { session, seq } = step;
      const known = running.get(session, event.action);
      if (!known && running.size(session) >= limits.runningActions) {
        running.delete(session, running.all(session).reduce((a, b) => (a.seq < b.seq ? a : b)).id);
      }
      const reported = { tool: event.tool, input: clip(event.input, limits.inputChars), witnessed: isExternal(event) };
      if (known && reported.witnessed) Object.assign(known, reported);
      step.action = known ?? { id: event.action, event: event.id, seq, ...reported };
      running.put(session, event.action, step.action);
    },
    'action.finished'(step, event) {
      step.action = running.get(step.session, event.action);
    },
  },
};

/** An agent's word does not close an action that a witness opened: the witness's result still has to be heard. */
export function finishAction({ session, action }: Step, event: EventOf<'action.finished'>): void {
  if (action?.witnessed && !isExternal(event)) running.put(session, action.id, { ...action, settled: true });
  else if (action) running.delete(session, action.id);
}
