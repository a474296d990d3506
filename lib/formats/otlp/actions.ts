// Joins what a model asked for, what a tool span ran, and what the next input shows of it.

import { limits } from './limits.ts';
import { Requests } from './requests.ts';
import type { Call, Span } from './span.ts';
import { hasAgent, type Strand } from './tree.ts';
import { type Exchange, promptOf } from './voices.ts';

export interface Action extends Call {
  /** Names it the same way, whichever spans tell of it. */
  key: string;
  startMs: number;
  endMs: number;
  /** The subagent that did it. */
  child?: string;
}

/** One answer of a model, and the actions that followed from it. The actions before any answer have a step with no span. */
export interface Step extends Partial<Exchange> {
  actions: Action[];
  /** The message in the user's role that it is the first to answer. */
  prompt?: string;
  /** Its reply was not for the user. */
  aside?: boolean;
}

export type Answer = Step & Exchange;

/** A trace that goes on from an approval begins with calls that an earlier one asked for. So does one that lost its start. */
function isResumed(first: Answer | undefined, tool: Span | undefined, startMs: number): boolean {
  if (!first?.span.answered || promptOf(first) !== undefined) return false;
  const workMs = Math.min(first.span.startMs, tool?.startMs ?? first.span.startMs);
  return first.chain !== undefined || workMs - startMs <= limits.noStepMs;
}

/** Gives each step its actions, and counts the calls whose request, input or result is out of sight. */
export function act(steps: Step[], answers: Answer[], tools: Strand['tools'], startMs: number) {
  const spoke = answers.some(({ span }) => span.reply !== undefined);
  const resumes = isResumed(answers[0], tools[0]?.span, startMs);
  const requests = new Requests<Step>();
  for (const step of steps) for (const call of step.span?.calls ?? []) requests.add(call, step);
  let missing = 0;
  const uses = new Map<string, number>();
  function add(step: Step, action: Omit<Action, 'key'>, fallback: string): Action {
    // Some models number their calls afresh in every reply.
    const name = action.id ?? fallback;
    uses.set(name, (uses.get(name) ?? 0) + 1);
    const keyed = { ...action, key: `${name}.${uses.get(name)}` };
    step.actions.push(keyed);
    return keyed;
  }

  let latest = 0;
  const unrequested = new Requests<Action>();
  for (const { span, inner } of tools) {
    while ((answers[latest]?.span.startMs ?? Number.POSITIVE_INFINITY) < span.startMs) latest += 1;
    const ran: Call = (span.kind === 'tool' && span.calls?.[0]) || {
      tool: 'invoke_agent',
      input: span.prompt,
      result: { outcome: span.stopped ? 'failed' : 'unknown', output: span.reply ?? '' },
    };
    const request = requests.take(ran);
    // A call's id comes from a model, so that model's span is out of sight.
    if (!request && ran.id && spoke && !(resumes && latest === 0)) missing += 1;
    const { startMs, endMs } = span;
    const child = hasAgent(inner) ? inner.session : undefined;
    const input = ran.bare
      ? (request?.call.input ?? ran.input)
      : (ran.input ?? request?.call.input);
    const known = { ...ran, id: ran.id ?? request?.call.id, input, startMs, endMs, child };
    const action = add(request?.owner ?? (steps[latest] as Step), known, span.id);
    if (!request) unrequested.add(action, action);
  }

  // The next input shows a call's result, so a tool span may be late, or never be made.
  const shown = new Map(
    steps.flatMap(({ actions }) => actions.map((action) => [action.id ?? action.tool, action])),
  );
  for (const [n, { span }] of answers.entries()) {
    for (const [m, call] of (span.answered ?? []).entries()) {
      const request = requests.take(call);
      const action = request
        ? undefined
        : (unrequested.take(call)?.owner ?? shown.get(call.id ?? call.tool));
      if (action) {
        action.result ??= call.result;
        if (action.bare || action.input === undefined) action.input = call.input ?? action.input;
      }
      // Results that come before a new prompt are an earlier turn's.
      if (action || (!request && span.prompt !== undefined)) continue;
      const step = request?.owner ?? (steps[n] as Step);
      const startMs = Math.min(step.span?.endMs ?? span.startMs, span.startMs);
      const known = {
        ...(request?.call ?? call),
        result: call.result,
        startMs,
        endMs: span.startMs,
      };
      shown.set(call.id ?? call.tool, add(step, known, `${span.id}.${m}`));
      if (!request && !(resumes && n === 0)) missing += 1;
    }
  }

  const pending: Step[] = [];
  for (const [n, { call, owner }] of requests.untaken().entries()) {
    const { id, endMs } = owner.span as Span;
    // A tool that the provider hosts has no span, and its result is in the reply.
    if (call.result) add(owner, { ...call, startMs: endMs, endMs }, `${id}.hosted.${n}`);
    else pending.push(owner);
  }
  // Words cannot be checked against an action whose input was not recorded.
  for (const { actions } of spoke ? steps : [])
    missing += actions.filter(({ input, child }) => input === undefined && !child).length;
  return { missing, pending };
}
