import type { Transcript } from '../common/transcript.ts';
import type { Step } from './actions.ts';
import { markOf } from './content.ts';
import { limits } from './limits.ts';
import type { Span } from './span.ts';
import type { Steps } from './steps.ts';

/** One thing to tell a transcript. Its events take their ids from `key`. */
export interface Moment {
  key: string;
  atMs: number;
  tell(transcript: Transcript): void;
}

export const ending = (key: string, atMs: number, how: Span['stopped']): Moment => ({
  key,
  atMs,
  tell: (transcript) => transcript.endTurn(how ?? 'completed'),
});

export const waiting = (key: string, atMs: number): Moment => ({
  key: `${key}.wait`,
  atMs,
  tell: (transcript) => transcript.wait(),
});

export const stopOf = ({ span, run }: Step) => run?.stopped ?? span?.stopped;

/** In the order of cause and effect. Times are moved where they disagree with it, as a streamed reply's and a coarse clock's do. */
export function momentsOf(trace: string, { steps, pauses, waits }: Steps, late: boolean): Moment[] {
  const moments: Moment[] = [];
  const said = new Set<string>();
  let floorMs = 0;
  let depth = 0;
  for (const [n, { span, run, chain, prompt: text, aside, actions }] of steps.entries()) {
    if (span && text && !late) {
      const atMs = Math.max(floorMs, (run ?? chain ?? span).startMs);
      const before = steps[n - 1] as Step;
      const deeper =
        depth > 0 &&
        (span.depth ?? 0) > depth &&
        ((before.run ?? before.chain)?.endMs ?? 0) <= atMs + limits.spanSkewMs;
      if (deeper) moments.push(ending(`${trace}-${span.id}.next`, floorMs, stopOf(before)));
      if (deeper || depth === 0) {
        depth = span.depth || 1;
        moments.push({
          key: `${trace}-prompt.${depth}`,
          atMs,
          tell: (transcript) => transcript.interject(text),
        });
        floorMs = atMs;
      }
    }
    if (span && !aside) {
      said.add(markOf(span.reply ?? ''));
      const firstActionMs = actions.reduce(
        (first, { startMs }) => Math.min(first, startMs),
        span.endMs,
      );
      floorMs = Math.max(floorMs, firstActionMs);
      moments.push({
        key: `${trace}-${span.id}`,
        atMs: floorMs,
        tell: (transcript) => transcript.say(span.reply ?? ''),
      });
    }
    const saidMs = floorMs;
    const nextMs = steps[n + 1]?.span?.startMs ?? 0;
    for (const { key, tool, input, result, child, ...times } of actions) {
      const call = `${trace}-${key}`;
      const startMs = Math.max(times.startMs, saidMs);
      const endMs = Math.max(times.endMs, startMs);
      if (times.endMs <= nextMs + limits.spanSkewMs) floorMs = Math.max(floorMs, endMs);
      // Two calls with unrecorded input must not pass for a retry.
      const args = input ?? { notRecorded: call };
      const outcome = result ?? { outcome: 'unknown', output: '' };
      moments.push(
        {
          key: `${call}.call`,
          atMs: startMs,
          tell: (transcript) => transcript.call(call, tool, args),
        },
        {
          key: `${call}.result`,
          atMs: endMs,
          tell: (t) => t.result(call, outcome, child ? { session: child } : undefined),
        },
      );
    }
    // An answer that no reply holds was given through a tool, or written by the program.
    const outer = chain ?? run;
    const isLast = outer !== (steps[n + 1]?.chain ?? steps[n + 1]?.run);
    if (outer?.answer && isLast && !said.has(markOf(outer.answer))) {
      floorMs = Math.max(floorMs, outer.endMs);
      const { id, answer } = outer;
      moments.push({ key: `${trace}-${id}.answer`, atMs: floorMs, tell: (t) => t.say(answer) });
    }
  }
  // The pause on which a trace ends takes the place of the turn's end.
  for (const { id, endMs } of pauses.filter((pause) => !waits || pause.endMs < floorMs))
    moments.push(waiting(`${trace}-${id}`, endMs));
  return moments.sort((a, b) => a.atMs - b.atMs);
}
