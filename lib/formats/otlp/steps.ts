import type { Call, Span } from './span.ts';
import { hasAgent, type Strand } from './tree.ts';

export interface Action extends Call {
  /** Names it the same way, whichever spans tell of it. */
  key: string;
  startMs: number;
  endMs: number;
  /** The subagent that did it. */
  child?: string;
}

/** One answer of a model, and the actions that followed from it. */
export interface Step {
  /** Absent for the actions before any model span. */
  span?: Span;
  run?: Span;
  actions: Action[];
}

interface Request {
  call: Call;
  step: Step;
  ran?: boolean;
}

/** Requests that wait to be matched with what ran, oldest first. */
class Requests {
  readonly all: Request[] = [];
  readonly #queues = new Map<string, { requests: Request[]; next: number }>();

  add(request: Request): void {
    this.all.push(request);
    const { id, tool } = request.call;
    for (const key of [id ? `id ${id}` : `unnumbered ${tool}`, `tool ${tool}`]) {
      if (!this.#queues.has(key)) this.#queues.set(key, { requests: [], next: 0 });
      this.#queues.get(key)?.requests.push(request);
    }
  }

  /** Either side may lack the call's id, and then the tool's name has to do. */
  take({ id, tool }: Call): Request | undefined {
    const queue = id
      ? (this.#queues.get(`id ${id}`) ?? this.#queues.get(`unnumbered ${tool}`))
      : this.#queues.get(`tool ${tool}`);
    while (queue?.requests[queue.next]?.ran) queue.next += 1;
    const request = queue?.requests[queue.next];
    if (request) request.ran = true;
    return request;
  }
}

const byStart = ({ span: a }: { span: Span }, { span: b }: { span: Span }) =>
  a.startMs - b.startMs || (a.history ?? 0) - (b.history ?? 0) || a.endMs - b.endMs;

/** A strand's steps in order. `missing` counts what they refer to, but no span shows. */
export function stepsOf({ runs, models, tools }: Strand): { steps: Step[]; missing: number } {
  const heard = new Set(models.map(({ run }) => run));
  // An agent span with no model span inside tells what was said last, and nothing of what was done.
  const mute = heard.has(undefined) ? [] : runs.filter((run) => !heard.has(run));
  const answers = [...models, ...mute.map((run) => ({ span: run, run }))]
    .sort(byStart)
    .map((one) => ({ ...one, actions: [] }));
  const steps: Step[] = [{ actions: [] }, ...answers];
  let missing = mute.filter(({ stopped }) => !stopped).length;

  const spoke = answers.some(({ span }) => span.reply !== undefined);
  // A model that asked for calls is asked again, unless its agent's own span ends on them too.
  const last = answers.at(-1);
  if (last?.span.calls && !last.span.stopped && !last.run?.stopped && !last.run?.calls)
    missing += 1;

  const requests = new Requests();
  for (const step of steps) for (const call of step.span?.calls ?? []) requests.add({ call, step });
  const uses = new Map<string, number>();
  function act(step: Step, action: Omit<Action, 'key'>, fallback: string): void {
    // Some models number their calls afresh in every reply.
    const name = action.id ?? fallback;
    uses.set(name, (uses.get(name) ?? 0) + 1);
    step.actions.push({ ...action, key: `${name}.${uses.get(name)}` });
  }

  let latest = 0;
  for (const { span, inner } of tools.toSorted(byStart)) {
    while ((answers[latest]?.span.startMs ?? Number.POSITIVE_INFINITY) < span.startMs) latest += 1;
    const ran: Call = (span.kind === 'tool' && span.calls?.[0]) || {
      tool: 'invoke_agent',
      input: span.prompt,
      result: { outcome: span.stopped ? 'failed' : 'unknown', output: span.reply ?? '' },
    };
    const request = requests.take(ran);
    // A call's id comes from a model, so that model's span is out of sight.
    if (!request && ran.id && spoke) missing += 1;
    const { startMs, endMs } = span;
    const child = hasAgent(inner) ? inner.session : undefined;
    const known = {
      ...ran,
      id: ran.id ?? request?.call.id,
      input: ran.input ?? request?.call.input,
    };
    act(request?.step ?? (steps[latest] as Step), { ...known, startMs, endMs, child }, span.id);
  }

  // The next input shows a call's result, so a tool span may be late, or never be made.
  const shown = new Map(
    steps.flatMap(({ actions }) => actions.map((action) => [action.id ?? action.tool, action])),
  );
  for (const [n, { span }] of answers.entries()) {
    for (const [m, call] of (span.answered ?? []).entries()) {
      const request = requests.take(call);
      const action = request ? undefined : shown.get(call.id ?? call.tool);
      if (action) action.result ??= call.result;
      else {
        const step = request?.step ?? (steps[n] as Step);
        const startMs = Math.min(step.span?.endMs ?? span.startMs, span.startMs);
        act(step, { ...call, startMs, endMs: span.startMs }, `${span.id}.${m}`);
        shown.set(call.id ?? call.tool, step.actions.at(-1) as Action);
        if (!request) missing += 1;
      }
    }
  }

  // A call in a reply that was cut off is not expected to run.
  missing += requests.all.filter(({ ran, step }) => !ran && !step.span?.stopped).length;
  // Words cannot be checked against an action whose input was not recorded.
  if (spoke) {
    for (const { actions } of steps)
      missing += actions.filter(({ input, child }) => input === undefined && !child).length;
  }
  return { steps, missing };
}
