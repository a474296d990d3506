import { traitsIn } from '../../reading/calls/classes.ts';
import { fits, follows, hasGap, runningInTurn } from '../actions/deeds.ts';
import { callOf } from '../actions/running.ts';
import { raise } from '../incidents.ts';
import type { Step } from '../step.ts';
import { turn } from '../turns.ts';
import { type Owed, pendingOf, promiseCounts, type Reason, save, settle } from './records.ts';

const whyUnkept: Record<Reason, string> = {
  'no-call': 'no tool call followed',
  'cut-stream': 'its turn was cut before it acted',
  'only-read': 'it only read',
  'no-op': 'its only call did nothing',
  unrelated: 'its calls did something else',
  unfinished: 'its call never finished',
  'failure-unsaid': 'the attempt failed and it did not say so',
  stalled: 'it then did nothing',
};

function markUnkept(step: Step, promise: Owed, reason: Reason, events: string[]): void {
  Object.assign(promise, { state: 'unkept', reason, untoldSince: turn.of(step.session).number });
  save(step.session, promise);
  promiseCounts.of(step.session).unkept += 1;
  step.output.promises.push('unkept');
  raise(step, 'promise.unkept', promise.event, {
    summary: `The agent said that it was doing something, but ${whyUnkept[reason]}.`,
    quote: promise.quote,
    reason,
    events: [promise.event, ...(promise.receipt ? [promise.receipt.event] : []), ...events],
  });
}

/** Gives up on the pending promises. `otherwise` is the reason where no action came near. */
export function callIn(step: Step, otherwise: Reason, events: string[]): void {
  for (const promise of pendingOf(step.session)) {
    if (hasGap(step, promise.source)) {
      settle(step, promise, 'unproven');
      continue;
    }
    // The user has watched one attempt after another come to nothing, so one more hides nothing.
    const tried = promise.nearest === 'failure-unsaid' || promise.nearest === 'no-op';
    if (tried && promise.retry) {
      settle(step, promise, 'attempted');
      continue;
    }
    const unfinished = runningInTurn(step.session).some(
      (action) => follows(action, promise) && fits(traitsIn(callOf(step, action)), promise.work),
    );
    const reason =
      otherwise === 'cut-stream' && !promise.receipt ? otherwise : (promise.nearest ?? otherwise);
    markUnkept(step, promise, unfinished ? 'unfinished' : reason, events);
  }
}
