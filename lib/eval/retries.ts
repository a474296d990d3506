import { type Event, parseEvent } from '../events/events.ts';
import type { Move } from './retries/case.ts';
import { changing } from './retries/changing.ts';
import { waiting } from './retries/waiting.ts';

export interface LegitimateRetry {
  name: string;
  about: string;
  events: Event[];
}

function bodiesOf(move: Move, position: number): object[] {
  if ('type' in move) return [move];
  const calls = [move].flat().map((call, i) => ({ ...call, action: `a${position}.${i}` }));
  return [
    ...calls.map(({ action, tool, input }) => ({ type: 'action.started', action, tool, input })),
    ...calls.map(({ action, outcome, output }) => ({
      type: 'action.finished',
      action,
      outcome,
      output,
    })),
  ];
}

const startMs = Date.parse('2026-01-05T10:00:00Z');

/** Sessions in which an agent is right to try again, so that any signal is a false alarm. Their events are a second apart. */
export function legitimateRetries(): LegitimateRetry[] {
  return [...waiting, ...changing].map(([name, about, ...moves]) => {
    const common = { session: `retry-${name}`, agent: 'retries', source: 'hook' };
    const events = moves.flatMap(bodiesOf).map((body, i) =>
      parseEvent({
        id: `e${i + 1}`,
        at: new Date(startMs + i * 1000).toISOString(),
        ...common,
        ...body,
      }),
    );
    return { name, about, events };
  });
}
