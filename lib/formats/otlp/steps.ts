import { type Answer, act, type Step } from './actions.ts';
import { limits } from './limits.ts';
import type { Span } from './span.ts';
import type { Strand } from './tree.ts';
import { promptOf, voicesOf } from './voices.ts';

export interface Steps {
  steps: Step[];
  /** How much the steps refer to that no span shows. */
  missing: number;
  /** The spans at whose end a person was asked. */
  pauses: Span[];
  /** The trace ends before the turn does, on a call that has to be approved or is run elsewhere. */
  waits: boolean;
}

const byStart = ({ span: a }: { span: Span }, { span: b }: { span: Span }) =>
  a.startMs - b.startMs || (a.history ?? 0) - (b.history ?? 0) || a.endMs - b.endMs;

const requestsIn = ({ calls = [] }: Span) => calls.map(({ tool, input }) => tool + input).join();

/** Whether a second instrumentation reports the call beside the first. */
const isEcho = (span: Span, before?: Span) =>
  before !== undefined &&
  span.endMs <= before.endMs &&
  span.reply !== undefined &&
  span.reply === before.reply &&
  span.prompt === before.prompt &&
  requestsIn(span) === requestsIn(before);

/** The tool spans that ran nothing, because the call had to be approved first. */
function heldBack(tools: Strand['tools'], answers: Answer[]): Set<Span> {
  const lastAnswerMs = answers.at(-1)?.span.startMs ?? 0;
  const spoke = answers.some(({ span }) => span.reply !== undefined);
  const held = tools.filter(({ span }, n) => {
    const [call] = (span.kind === 'tool' && span.calls) || [];
    if (span.waits || !spoke || !call || call.result) return span.waits;
    const next = tools[n + 1]?.span;
    const runsNext = next?.calls?.[0]?.result && requestsIn(next) === requestsIn(span);
    return runsNext || (call.input !== undefined && span.startMs >= lastAnswerMs);
  });
  return new Set(held.map(({ span }) => span));
}

/** Marks the steps that begin with the user's words, and those whose replies the user did not see. */
function cast(answers: Answer[]): void {
  const { opener, asides } = voicesOf(answers, ({ actions }) => actions.length > 0);
  const prompted = new Set<Span | undefined>();
  for (const answer of answers) answer.aside = asides.has(answer);
  for (const answer of answers.slice(opener ? answers.indexOf(opener) : 0)) {
    // Later prompts of a run are the program's own, such as a tool's output in the user's role.
    const unit = answer.chain ?? answer.run;
    if (!prompted.has(unit)) answer.prompt = promptOf(answer);
    prompted.add(unit);
  }
  // A chain's prompt came before all of its calls.
  const first = opener?.chain && answers.find(({ chain }) => chain === opener.chain);
  if (opener && first) [opener.prompt, first.prompt] = [undefined, opener.prompt];
}

/** A model that asks for calls is asked again. This says why its last answer was not followed by another. */
function endingOf(strand: Strand, last: Answer | undefined, asked: boolean) {
  if (!last?.span.calls || last.span.stopped || last.run?.stopped) return 'done';
  const isHosted = last.span.calls.every(({ result }) => result);
  if (isHosted || (last.chain ?? last.run)?.answer !== undefined) return 'done';
  const workedMs = last.actions.reduce((ms, { endMs }) => Math.max(ms, endMs), last.span.endMs);
  const endsThere = last.run?.calls || strand.endMs - workedMs <= limits.noStepMs;
  if (!endsThere) return 'lost';
  return asked ? 'waits' : 'done';
}

/** A strand's steps in order. */
export function stepsOf(strand: Strand): Steps {
  const heard = new Set(strand.models.map(({ run }) => run));
  // An agent span with no model span inside tells what was said last, and nothing of what was done.
  const mute = heard.has(undefined) ? [] : strand.runs.filter((run) => !heard.has(run));
  const answers: Answer[] = [...strand.models, ...mute.map((run) => ({ span: run, run }))]
    .sort(byStart)
    .filter(({ span }, n, all) => !isEcho(span, all[n - 1]?.span))
    .map((one) => ({ ...one, actions: [] }));
  const steps: Step[] = [{ actions: [] }, ...answers];
  const tools = strand.tools.toSorted(byStart);
  const held = heldBack(tools, answers);
  const ran = tools.filter(({ span }) => !held.has(span));
  const { missing, pending } = act(steps, answers, ran, strand.startMs);
  cast(answers);

  const pauses = [...new Set([...strand.pauses, ...held])];
  const last = answers.at(-1);
  const asked = last !== undefined && pending.includes(last);
  const pausedMs = pauses.reduce((latest, { endMs }) => Math.max(latest, endMs), 0);
  const isPaused =
    pausedMs > 0 && pausedMs >= (last?.span.endMs ?? 0) && (asked || !last?.actions.length);
  // With no history to show what became of a call, its span may be lost. Otherwise it was a structured answer.
  const unseen = answers.some(({ span }) => span.history)
    ? 0
    : pending.filter((step) => step !== last && !step.span?.stopped).length;
  const untold = mute.filter(({ stopped, waits }) => !stopped && !waits).length;
  const ending = isPaused ? 'waits' : endingOf(strand, last, asked);
  const lost = Number(ending === 'lost');
  return { steps, pauses, missing: missing + unseen + untold + lost, waits: ending === 'waits' };
}
