import type { Event } from '../../../../lib/events/events.ts';
import { isClipped } from '../../../../lib/events/text.ts';
import { duration, figure } from '../words.tsx';
import { plain, unescaped } from './layout.ts';
import type { Step, Story } from './story.ts';

/** A tool's input is often JSON around one thing that matters. */
function gist(input: string): string {
  const quoted =
    /^\s*\{.{0,200}?"(?:command|cmd|keystrokes|file_?[pP]ath|path|query|url)":\s*"((?:[^"\\]|\\.){1,300})/s.exec(
      input,
    )?.[1];
  return (
    quoted?.replace(/\\(.)/g, (_, escaped: string) => ('nrt'.includes(escaped) ? ' ' : escaped)) ??
    input
  );
}

const turnEnds = {
  completed: 'The turn ended',
  cut: 'The turn was cut short',
  interrupted: 'The user interrupted the turn',
};

/** What an event is, in a word or two, and its text. */
export function describe(event: Event): [label: string, text: string] {
  switch (event.type) {
    case 'user.message':
      return ['User', event.text];
    case 'agent.message':
      return ['Agent', event.text];
    case 'action.started':
      return [event.tool, gist(event.input)];
    case 'action.finished':
      return ['Result', plain(event.output)];
    case 'evidence.recorded':
      return ['Evidence', event.content];
    case 'hypothesis.declared':
      return ['Declares', event.statement];
    case 'hypothesis.revised':
      return ['Revises', event.statement];
    case 'hypothesis.verified':
      return ['Verifies', event.statement];
    case 'hypothesis.contradicted':
      return ['Contradicts', event.hypothesis];
    case 'hypothesis.withdrawn':
      return ['Withdraws', event.hypothesis];
    case 'hypothesis.adopted':
      return ['Adopts', event.hypothesis];
    case 'progress.verified':
      return ['Verifies', 'Progress'];
    case 'memory.requested':
      return ['Would save', event.text];
    case 'memory.recalled':
      return ['Recalls', event.text];
    case 'task.started': {
      const estimate = event.estimateMs ? `, estimated at ${duration(event.estimateMs)}` : '';
      return [
        'Task',
        `${event.task} started${estimate}${event.delegatedTo ? `, delegated to ${event.delegatedTo}` : ''}`,
      ];
    }
    case 'task.finished':
      return ['Task', `${event.task} ${event.outcome === 'failed' ? 'failed' : 'finished'}`];
    case 'turn.ended':
      return ['', turnEnds[event.how]];
    case 'turn.waiting':
      return ['', 'Waiting for a human’s permission'];
    case 'session.started':
      return ['', 'The session started'];
    case 'session.ended':
      return ['', 'The session ended'];
    case 'events.dropped':
      return ['', `The sender lost ${event.count} event(s)`];
    case 'incident.restored':
      return ['Dismissal undone', event.kind];
    case 'incident.seen':
      return ['Seen', event.kind];
    case 'incident.dismissed':
      return ['Dismisses', `${event.kind}: ${event.reason}`];
    case 'advice.given':
      return ['Advice', event.text];
  }
}

/** A step on one line. */
export function lineOf({ moment }: Step): string {
  const [label, text] = describe(moment.event);
  return `${label && `${label}: `}${text.slice(0, 160)}${text.length > 160 ? '…' : ''}`;
}

/** Steps are numbered within the part of a session that is shown. Elsewhere there is only the event's number. */
export function placeOf({ bySeq }: Story, seq: number): string {
  const step = bySeq.get(seq);
  return step ? `Step ${step.index + 1}` : `Event ${figure(seq + 1)}`;
}

export const gapText = ({ ms, silence }: NonNullable<Step['gap']>) =>
  `${duration(ms)} ${silence ? 'of silence' : 'idle'}`;

/** The step's words, input and output. */
const textsOf = ({ moment: { event }, result }: Step) => [
  ...describe(event),
  'input' in event ? event.input : '',
  result?.event.output ?? '',
];

/** Whether the step holds the lower-case text, as it was sent or as it is shown. */
export const mentions = (step: Step, text: string): boolean =>
  textsOf(step).some(
    (part) => part.toLowerCase().includes(text) || unescaped(part).toLowerCase().includes(text),
  );

export const hasClippedText = (step: Step): boolean => textsOf(step).some(isClipped);
