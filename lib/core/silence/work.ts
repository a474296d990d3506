import type { Remark } from '../../reading/speech/speakers.ts';
import { part, Table } from '../session.ts';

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
