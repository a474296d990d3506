import type { Event } from '../events/events.ts';
import { clip } from '../events/text.ts';
import type { Status } from './debt/status.ts';
import { limits } from './limits.ts';

/** What the fold made of an event. */
export interface Notes {
  refused?: string;
  /** The hypotheses that the action rested on, each as it stood then. */
  restsOn?: { hypothesis: string; status: Status }[];
  /** Hypotheses that the event created or changed, each as it stood afterwards. */
  changes?: { hypothesis: string; status: Status; statement: string }[];
  /** The session's doubt after the event, when that changed. */
  doubt?: number;
}

export interface Entry extends Notes {
  seq: number;
  /** Session time. */
  timeMs: number;
  by?: string;
  /** With long text trimmed. */
  event: Event;
}

/** Earlier entries of the session, by `seq`. It has to hold those that the event in hand may cite. */
export type EarlierEntries = (seq: number) => Entry | undefined;

export function trimmed(event: Event): Event {
  const { citableChars, inputChars, evidenceChars } = limits;
  switch (event.type) {
    case 'user.message':
    case 'agent.message':
      return event.text.length > citableChars
        ? { ...event, text: clip(event.text, citableChars) }
        : event;
    case 'action.started':
      return event.input.length > inputChars
        ? { ...event, input: clip(event.input, inputChars) }
        : event;
    case 'action.finished':
      return event.output.length > citableChars
        ? { ...event, output: clip(event.output, citableChars) }
        : event;
    case 'evidence.recorded':
      return event.content.length > evidenceChars
        ? { ...event, content: clip(event.content, evidenceChars) }
        : event;
    default:
      return event;
  }
}
