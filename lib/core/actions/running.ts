import { type EventOf, isExternal } from '../../events/events.ts';
import { clip } from '../../events/text.ts';
import { mayDelegate, traitsIn } from '../../reading/calls/classes.ts';
import type { Traits } from '../../reading/calls/effects.ts';
import { isOwnTool } from '../../reading/calls/tools.ts';
import { Call, Result } from '../../reading/readables.ts';
import { limits as shellLimits } from '../../reading/shell/limits.ts';
import { limits } from '../limits.ts';
import { type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import type { Action } from './action.ts';
import { limits as actionLimits } from './limits.ts';

export const running = new Table<Action>('action');

/** The latest actions whose result only the agent has reported, in case a witness's account follows. */
const unwitnessed = new Table<Action>('unwitnessed');

/** A witness's results that arrived before the agent's report of the start. */
const early = new Table<{ id: string; seq: number; result: EventOf<'action.finished'> }>('early');

/** Puts a row in a table that keeps only its latest ones. */
function keep<Row extends { id: string; seq: number }>(
  table: Table<Row>,
  session: Session,
  row: Row,
  most: number,
): void {
  if (!table.get(session, row.id) && table.size(session) >= most) {
    table.delete(session, table.all(session).reduce((a, b) => (a.seq < b.seq ? a : b)).id);
  }
  table.put(session, row.id, row);
}

/** The action that an event is about. Only a witness reopens one that the agent has finished. */
function actionOf(
  session: Session,
  event: EventOf<'action.started' | 'action.finished'>,
): Action | undefined {
  const finished = unwitnessed.get(session, event.action);
  if (finished && isExternal(event)) unwitnessed.delete(session, event.action);
  return running.get(session, event.action) ?? (isExternal(event) ? finished : undefined);
}

/** A call that is long overdue will seldom get a result, so only the two ends of its input are kept. */
function shortenOverdue({ session, seq }: Step): void {
  if (running.size(session) < 2) return;
  for (const action of running.all(session)) {
    const isOverdue = seq - action.seq > actionLimits.overdueEvents;
    // A retry of a risky action is known by its whole input.
    if (!isOverdue || action.risk || action.input.length <= actionLimits.overdueInputChars)
      continue;
    action.input = clip(action.input, actionLimits.overdueInputChars);
    running.put(session, action.id, action);
  }
}

export const callOf = (step: Step, action: Action): Call =>
  (action === step.action && step.call) || new Call(step.rules, action.tool, action.input);

/** So that a call which runs for long is not read again at every message. All else that was read of it is let go. */
const knownTraits = new WeakMap<Action, Pick<Call, 'rules' | 'tool' | 'input'> & { of: Traits }>();

export function traitsOf(step: Step, action: Action): Traits {
  if (action === step.action) return traitsIn(callOf(step, action));
  const { rules } = step;
  const { tool, input } = action;
  const known = knownTraits.get(action);
  if (known?.rules === rules && known.tool === tool && known.input === input) return known.of;
  const traits = traitsIn(callOf(step, action));
  knownTraits.set(action, { rules, tool, input, of: traits });
  return traits;
}

export const delegates = (step: Step, action: Action): boolean =>
  mayDelegate(step.rules, action.tool) && traitsOf(step, action).effect === 'delegation';

/** Sets the step's action, call and result for the rules that follow. */
export const actionsRule: Rule = {
  on: {
    'action.started'(step, event) {
      if (isOwnTool(event.tool)) return;
      const { session, seq } = step;
      const known = actionOf(session, event);
      const reported = {
        tool: event.tool,
        input: clip(event.input, shellLimits.inputChars),
        witnessed: isExternal(event),
      };
      if (known && reported.witnessed) Object.assign(known, reported);
      step.action = known ?? { id: event.action, event: event.id, seq, ...reported };
      step.call = new Call(step.rules, step.action.tool, step.action.input);
      keep(running, session, step.action, limits.runningActions);
      if (!known) shortenOverdue(step);
    },
    'action.finished'(step, event) {
      const { session, seq } = step;
      step.action = actionOf(session, event);
      step.call = step.action && new Call(step.rules, step.action.tool, step.action.input);
      step.result = step.call && new Result(step.call, event);
      if (step.action || !event.at || !isExternal(event)) return;
      const result = { ...event, output: clip(event.output, limits.earlyResultChars) };
      keep(early, session, { id: event.action, seq, result }, limits.crossedReports);
    },
  },
};

/** The result of the action that has just started, if it came first. It counts for no more than the start's source. */
export function earlyResult(
  { session }: Step,
  start: EventOf<'action.started'>,
): EventOf<'action.finished'> | undefined {
  const result = early.get(session, start.action)?.result;
  if (!result) return undefined;
  early.delete(session, start.action);
  return Date.parse(result.at ?? '') >= Date.parse(start.at ?? '')
    ? { ...result, source: start.source }
    : undefined;
}

/** An agent's word does not close an action for good: a witness's result still has to be heard. */
export function finishAction({ session, action }: Step, event: EventOf<'action.finished'>): void {
  if (!action) return;
  running.delete(session, action.id);
  if (!isExternal(event))
    keep(unwitnessed, session, { ...action, settled: true }, limits.crossedReports);
}
