// The memory gate is asked in the middle of a turn, and a trace is published only after its end.

import type { Event } from '../../events/events.ts';
import { humanWords } from '../common/speech.ts';
import { eventsOf } from './events.ts';
import { withLogs } from './logs.ts';
import type { Span } from './span.ts';
import { isClosed, strandsOf } from './tree.ts';
import { promptOf } from './voices.ts';

interface Heard {
  prompts: string[];
  agent?: string;
  user?: string;
  /** The turn goes on, so no later message of the user can be on its way. */
  ongoing: boolean;
}

function heardInClosed(trace: string, spans: Span[], session: string): Heard {
  const events = eventsOf(trace, spans).filter((event) => event.session === session);
  const [start] = events;
  return {
    prompts: events.flatMap((event) => (event.type === 'user.message' ? event.text : [])),
    agent: start?.agent,
    user: start?.type === 'session.started' ? start.user : undefined,
    ongoing: events.at(-1)?.type === 'turn.waiting',
  };
}

/**
 * The spans around an unfinished call have not come, so a router's or a subagent's prompt looks like
 * the user's. A prompt counts only if a graph was given it, or if it is that of the one conversation
 * that is using tools.
 */
function heardInOpen(trace: string, spans: Span[], session: string): Heard {
  const strand = strandsOf(trace, spans).find((one) => one.session === session && !one.parent);
  const open = (strand?.models ?? [])
    .filter(({ run }) => !run)
    .sort((a, b) => a.span.startMs - b.span.startMs);
  const start = open.findIndex(({ span, chain }) => chain ?? span.calls);
  const first = open[start];
  const isSure =
    first?.chain ?? open.slice(start).every(({ span }) => span.thread === first?.span.thread);
  const words = first && isSure ? humanWords(promptOf(first) ?? '') : '';
  return {
    prompts: words ? [words] : [],
    agent: first?.span.agent ?? first?.span.service,
    user: strand?.user,
    ongoing: first !== undefined,
  };
}

/** Events that tell the gate the user's words in a trace that is not published yet, and begin no turn. */
export function wordsAhead(trace: string, staged: Span[], session: string) {
  const spans = withLogs(staged);
  const heard = isClosed(spans) ? heardInClosed : heardInOpen;
  const { prompts, agent = 'unknown', user, ongoing } = heard(trace, spans, session);
  const common = { session, agent, source: 'hook' } as const;
  const events = prompts.map((content, n): Event => {
    return {
      ...common,
      id: `${trace}-ahead.${n}`,
      type: 'evidence.recorded',
      content,
      fromUser: true,
    };
  });
  if (user && events.length > 0)
    events.unshift({ ...common, id: `${trace}-ahead.start`, type: 'session.started', user });
  return { events, ongoing };
}
