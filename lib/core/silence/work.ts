import { isExternal } from '../../events/events.ts';
import { traitsIn } from '../../reading/calls/classes.ts';
import type { Message } from '../../reading/readables.ts';
import { promisedReportIn } from '../../reading/speech/reports.ts';
import { type Remark, remarkIn, speaksIn } from '../../reading/speech/speakers.ts';
import { owed, stands } from '../promises/records.ts';
import { part, type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';

export const minuteMs = 60_000;

export interface Task {
  id: string;
  seq: number;
  /** Session time. */
  startedMs: number;
  estimateMs?: number;
  delegated: boolean;
}

/** The tasks that have started and not finished. */
export const tasks = new Table<Task>('task');

/** What the agent may be waiting for. */
export type Wait = 'maybe-permission' | 'awaits-subagent' | 'awaits-job';

/** What an agent owes its user between turns. */
export type Owing =
  'unkept-promise' | 'open-task' | 'unreported-result' | 'awaits-subagent' | 'awaits-job';

/** Where things stand between the agent and its user. */
interface Exchange {
  /** The event that began the present silence, while work is open and no human is being waited on. */
  quiet?: { event: string; sinceMs: number };
  /** The latest event was `turn.waiting`. */
  waiting?: boolean;
  /** The source cannot report permission prompts. */
  hidesPrompts?: boolean;
  /** What may explain the present silence, and since when. */
  wait?: { reason: Wait; sinceMs: number };
  /** When the agent last waited in its turn while a subagent was at work. */
  polledMs?: number;
  /** The position of the latest event that ended a wait. */
  waitEndedSeq?: number;
  /** The open turn holds nothing but heartbeats, overheard talk or keep-alives, so it is no work. */
  idle?: boolean;
  /** The ids of the first user message without an answer, and of the first that asked how it is going. */
  unanswered?: string;
  chased?: string;
  /** The subject of the open `silence.overdue`. */
  overdue?: string;
  /** What was owed before this position has had its `silence.overdue`, and gets no second one. */
  alarmedSeq?: number;
  /** What the user last said. */
  remark?: Remark;
  /** A duration that the agent stated in this turn, which stands in for a task. */
  stated?: { event: string; startedMs: number; estimateMs: number; quote?: string };
  /** A call of this turn may have left a job running. */
  leftJob?: boolean;
  /** The agent's last words promised a report. It is `due` once the tasks that it waited for have finished. */
  report?: { seq: number; due?: boolean };
}

export const exchange = part('exchange', (): Exchange => ({}));

/** Whether the agent is in a turn that has work in it. */
export const isWorking = (session: Session): boolean =>
  turn.peek(session)?.open === true && !exchange.of(session).idle;

/** A promise whose finding is a guess, or was dismissed, does not stand, and so causes no other. */
const hasUnkeptPromise = (session: Session, fromSeq: number) =>
  owed.some(session, (promise) => promise.seq >= fromSeq && stands(session, promise));

/** The weightiest thing that the agent owes, of those that arose at `fromSeq` or later. */
export function owingOf(session: Session, fromSeq = 0): Owing | undefined {
  if (hasUnkeptPromise(session, fromSeq)) return 'unkept-promise';
  const open = tasks.all(session).filter(({ seq }) => seq >= fromSeq);
  if (open.some(({ delegated }) => !delegated)) return 'open-task';
  if (open.length > 0) return 'awaits-subagent';
  const { report } = exchange.of(session);
  if (!report || report.seq < fromSeq) return undefined;
  return report.due ? 'unreported-result' : 'awaits-job';
}

/** Whether a user's message is for the agent to act on. The runtime's own text and overheard talk are not. */
export const isForAgent = (step: Step, { overheard }: { overheard?: boolean }): boolean =>
  !overheard && remarkIn(step.message as Message) !== 'injected';

function noteWork({ session, seq }: Step, isWork: boolean): void {
  if (isWork) exchange.of(session).idle = undefined;
  else if (turn.of(session).seq === seq) exchange.of(session).idle = true;
}

/** Keeps track of what the agent has in hand. It raises nothing. */
export const openWork: Rule = {
  on: {
    'session.started'({ session }, event) {
      // An agent cannot excuse its own pauses.
      if (event.hidesPrompts && isExternal(event)) exchange.of(session).hidesPrompts = true;
    },
    'user.message'(step, event) {
      const remark = remarkIn(step.message as Message);
      noteWork(step, isForAgent(step, event));
      if (remark !== 'injected' && remark !== 'thanks') exchange.of(step.session).remark = remark;
    },
    'agent.message'(step) {
      const message = step.message as Message;
      const { session, seq } = step;
      noteWork(step, speaksIn(message));
      if (!speaksIn(message)) return;
      const state = exchange.of(session);
      const hasJob = state.leftJob || state.report !== undefined || tasks.size(session) > 0;
      state.report = hasJob && promisedReportIn(message) ? { seq } : undefined;
    },
    'action.started': (step) => noteWork(step, true),
    'action.finished'({ session, call }, { outcome }) {
      if (outcome === 'unknown' || (outcome === 'ok' && call && traitsIn(call).background))
        exchange.of(session).leftJob = true;
    },
    'turn.ended'({ session }) {
      exchange.of(session).leftJob = undefined;
    },
    'task.started'({ session, seq }, { task, estimateMs, delegatedTo }) {
      const known = tasks.get(session, task);
      if (!known && tasks.size(session) >= limits.openTasks) {
        tasks.delete(session, tasks.all(session).reduce((a, b) => (a.seq < b.seq ? a : b)).id);
      }
      const started = known ?? { id: task, seq, startedMs: session.head.clockMs, delegated: false };
      tasks.put(session, task, {
        ...started,
        estimateMs: estimateMs ?? known?.estimateMs,
        delegated: started.delegated || Boolean(delegatedTo),
      });
    },
    'task.finished'({ session, seq }, { task }) {
      const state = exchange.of(session);
      const wasLast = tasks.size(session) === 1 && tasks.get(session, task);
      if (wasLast && state.report) state.report = { seq, due: true };
      tasks.delete(session, task);
    },
    'session.ended'({ session }) {
      for (const { id } of tasks.all(session)) tasks.delete(session, id);
      exchange.of(session).report = undefined;
    },
  },
};
