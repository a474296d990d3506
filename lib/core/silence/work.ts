import type { Message } from '../../reading/readables.ts';
import { type Remark, remarkIn, speaksIn } from '../../reading/speech/speakers.ts';
import { promiseCounts } from '../promises/records.ts';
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

/** Where things stand between the agent and its user. Each string is an event id. */
export const exchange = part(
  'exchange',
  (): {
    /** The start of the present silence, while work is open and no human is being waited on. */
    quiet?: { event: string; sinceMs: number };
    waiting?: boolean;
    /** The open turn holds nothing but heartbeats, injected context or keep-alives, so it is no work. */
    idle?: boolean;
    /** The first user message without an answer, and the first that asked how it is going. */
    unanswered?: string;
    chased?: string;
    /** The subject of the open `silence.overdue`. */
    overdue?: string;
    /** What the user last said. */
    remark?: Remark;
    /** A duration that the agent stated in this turn, which stands in for a task. */
    stated?: { event: string; startedMs: number; estimateMs: number; quote?: string };
  } => ({}),
);

export const isOwing = (session: Session) =>
  tasks.size(session) > 0 || (promiseCounts.peek(session)?.unkept ?? 0) > 0;

function noteWork({ session, seq }: Step, isWork: boolean): void {
  if (isWork) exchange.of(session).idle = undefined;
  else if (turn.of(session).seq === seq) exchange.of(session).idle = true;
}

/** Keeps track of what the agent has in hand. It raises nothing. */
export const openWork: Rule = {
  on: {
    'user.message'(step) {
      const remark = remarkIn(step.message as Message);
      noteWork(step, remark !== 'injected');
      if (remark !== 'injected' && remark !== 'thanks') exchange.of(step.session).remark = remark;
    },
    'agent.message': (step) => noteWork(step, speaksIn(step.message as Message)),
    'action.started': (step) => noteWork(step, true),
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
    'task.finished': ({ session }, { task }) => tasks.delete(session, task),
    'session.ended'({ session }) {
      for (const { id } of tasks.all(session)) tasks.delete(session, id);
    },
  },
};
