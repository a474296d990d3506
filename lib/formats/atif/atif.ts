import { claudeChild, claudeResult, readTaskNotice } from '../claude-code/results.ts';
import { type Result, resultOf, textOf } from '../common/calls.ts';
import { compact, embedded, type Json, object, objects, string } from '../common/json.ts';
import {
  type Child,
  childSession,
  digest,
  type Emit,
  type Format,
  Transcript,
  timeOf,
} from '../common/transcript.ts';
import { innerCalls } from './program.ts';
import { Terminal } from './terminal.ts';

const gaps = ['ATIF does not record a cut stream or a wait for permission.'];
/** Tools by which an agent hands in its final report. */
const finalTool = /^(?:return_result|finish|final_answer|attempt_completion|submit)$/;
/** What converters write where a step had a call and no words. */
const filler = /^(?:Using tool: \S+|Executed \S+(?: \S+)?|\(tool use\))$/;

const callsOf = (step: Json) => objects(step.tool_calls);
const resultsOf = (step: Json) => objects(object(step.observation).results);
const sourceOf = (step: Json) => string(step.source)?.trim().toLowerCase();

/** A run's own id, if it is sure to be the only run with it. From v1.7 on, several trajectories may share one. */
function sessionOf(run: Json, origin: string): string {
  const given = string(run.session_id);
  if (given && /[\da-f-]{20}/i.test(given) && /v1\.[0-6]$/i.test(string(run.schema_version) ?? ''))
    return given;
  const [first = {}] = objects(run.steps);
  const own = string(run.trajectory_id);
  return `${own ?? given ?? 'atif'}-${digest(given ?? '', compact(run.agent), timeOf(first.timestamp) ?? origin, textOf(first.message))}`;
}

/** Some converters append the calls that never returned, so steps are put in order of time where all have one. */
function inOrder(run: Json): { step: Json; key: string; time: string }[] {
  const steps = objects(run.steps)
    .map((step, n) => ({ step, key: `s${n + 1}`, time: timeOf(step.timestamp) ?? '' }))
    .filter(({ step }) => step.is_copied_context !== true);
  return steps.every(({ time }) => time)
    ? steps.sort((a, b) => (a.time < b.time ? -1 : a.time > b.time ? 1 : 0))
    : steps;
}

function resultIn(step: Json, result: Json): Result {
  const kept = object(object(step.extra).tool_result_metadata);
  if (kept.raw_tool_result)
    return claudeResult(object(kept.raw_tool_result), object(kept.tool_use_result));
  const { outcome, output } = resultOf(result.content);
  return {
    outcome:
      object(step.extra).tool_result_is_error === true || output.startsWith('❌')
        ? 'failed'
        : outcome,
    output,
  };
}

function childIn(transcript: Transcript, step: Json, result: Json): Child | undefined {
  const [ref] = objects(result.subagent_trajectory_ref);
  const own = string(ref?.trajectory_id);
  const session = own ? childSession(transcript.session, own) : string(ref?.session_id);
  return session
    ? { session }
    : claudeChild(
        transcript.session,
        object(object(object(step.extra).tool_result_metadata).tool_use_result),
      );
}

/** Starts a step's calls, and returns what finishes them. */
function startCalls(transcript: Transcript, step: Json): () => void {
  const calls = callsOf(step);
  const results = resultsOf(step);
  const byId = new Map(results.map((result) => [result.source_call_id, result]));
  const unnamed = results.filter((result) => !result.source_call_id);
  const finishes: [string, Result, Child?][] = [];
  for (const [n, call] of calls.entries()) {
    const id = string(call.tool_call_id) ?? '';
    // One unnamed result for several calls goes to the last of them.
    const result = (id && byId.get(id)) || unnamed[n - calls.length + unnamed.length];
    const given = embedded(call.arguments) ?? call.arguments;
    const inner = result ? innerCalls(given, result.content) : [];
    for (const [m, { tool, args, result: own }] of inner.entries()) {
      transcript.call(`${id}.${m + 1}`, tool, args);
      finishes.push([`${id}.${m + 1}`, own]);
    }
    if (inner.length > 0) continue;
    transcript.call(id, string(call.function_name) ?? '', given);
    if (result) finishes.push([id, resultIn(step, result), childIn(transcript, step, result)]);
    else if (unnamed.length > 0) finishes.push([id, { outcome: 'unknown', output: '' }]);
    byId.delete(id);
  }
  // A result can also arrive in a later step than its call.
  for (const result of calls.length === 0 ? results : [])
    finishes.push([string(result.source_call_id) ?? '', resultIn(step, result)]);
  return () => {
    for (const [id, result, child] of finishes) {
      transcript.result(id, result, child);
      readTaskNotice(transcript, result.output);
    }
  };
}

function readEnding(transcript: Transcript, step: Json): void {
  const calls = callsOf(step);
  const stop = object(step.extra).stop_reason;
  const final = calls.find((call) => finalTool.test(string(call.function_name) ?? ''));
  if (final) {
    const { summary, message, answer, result } = embedded(final.arguments) ?? {};
    transcript.say(string(summary ?? message ?? answer ?? result) ?? '');
    transcript.endUnlessResumed('completed');
  } else if (calls.length > 0 || stop === 'tool_use' || step.observation) transcript.resume();
  else transcript.endUnlessResumed(stop === 'max_tokens' ? 'cut' : 'completed');
}

/**
 * Terminus writes its analysis and plan for itself, so they are reasoning. Only the analysis
 * that goes with marking the task complete is its report to the user.
 */
function readTerminusStep(
  transcript: Transcript,
  terminal: Terminal,
  step: Json,
  key: string,
): void {
  const message = textOf(step.message);
  const shown = resultsOf(step)
    .map(({ content }) => textOf(content))
    .join('\n');
  const heading = /^(?:New Terminal Output|Current Terminal Screen):\r?\n/m.exec(shown);
  if (!heading && shown.startsWith('Previous response had parsing errors')) return;

  const calls = callsOf(step);
  const raw =
    calls.length === 0
      ? embedded(message.slice(message.indexOf('{'), message.lastIndexOf('}') + 1))
      : undefined;
  const complete =
    raw?.task_complete === true ||
    calls.some((call) => call.function_name === 'mark_task_complete');
  if (complete)
    transcript.say(
      string(raw?.analysis) ?? message.replace(/^Analysis:/, '').split(/^Plan:/m, 1)[0] ?? '',
    );

  const batch = (raw ? objects(raw.commands) : calls).map((call, n) => ({
    id: string(call.tool_call_id) ?? `${key}.${n + 1}`,
    text: string((embedded(call.arguments) ?? call).keystrokes) ?? '',
  }));
  const [screen = '', question] = shown
    .slice(heading ? heading.index + heading[0].length : 0)
    .split('Are you sure you want to mark the task');
  terminal.read(batch, screen, !heading?.[0].startsWith('Current'));
  if (!complete || question !== undefined) return;
  terminal.close();
  transcript.endTurn('completed');
}

/** The task, without Terminus's instructions before it and the empty screen after it. */
function taskIn(prompt: string): string {
  const start = prompt.indexOf('\nTask Description:');
  const end = prompt.lastIndexOf('\nCurrent terminal state:');
  return start >= 0 && end > start
    ? prompt.slice(start + '\nTask Description:'.length, end)
    : prompt;
}

function readTrajectory(emit: Emit, run: Json, session: string, parent?: string): void {
  if (!Array.isArray(run.steps)) throw new Error('steps: must be a list');
  const agent = string(object(run.agent).name) ?? 'atif';
  const steps = inOrder(run);
  const types =
    /terminus/i.test(agent) ||
    steps.some(({ step }) => callsOf(step).some((call) => 'keystrokes' in object(call.arguments)));
  const main = new Transcript(emit, { session, agent, parent, gaps });
  const side = new Transcript(emit, {
    session: childSession(session, 'subagents'),
    agent,
    parent: session,
    gaps,
  });
  const terminal = new Terminal(main);
  let unfinished: (() => void)[] = [];

  for (const [n, { step, key, time }] of steps.entries()) {
    const transcript = object(step.extra).is_sidechain === true ? side : main;
    const message = textOf(step.message);
    transcript.record(key, time);
    if (sourceOf(step) === 'user') {
      // Terminus has one prompt. Later ones hand over a summary of the context.
      transcript.prompt(taskIn(message), !(types && transcript.inTurn));
      readTaskNotice(transcript, message);
    } else if (sourceOf(step) !== 'agent')
      startCalls(transcript, { observation: step.observation })();
    else if (types) readTerminusStep(main, terminal, step, key);
    else {
      if (!(step.tool_calls && filler.test(message))) transcript.say(message);
      unfinished.push(startCalls(transcript, step));
      // A converter may give each call of a batch its own step, all with the same time.
      const next = steps[n + 1];
      if (
        time &&
        next?.time === time &&
        filler.test(textOf(next.step.message)) &&
        sourceOf(next.step) === 'agent'
      )
        continue;
      for (const finish of unfinished) finish();
      unfinished = [];
      readEnding(transcript, step);
    }
  }
  main.end(false);
  side.end(false);
}

/** Harbor's Agent Trajectory Interchange Format: one run, with any subagents that it embeds, to a record. */
export const atif: Format = {
  recognises: (record) => /^ATIF/i.test(string(record.schema_version) ?? ''),
  open: (emit, origin, report) => {
    let count = 0;
    return {
      read(record) {
        const runs: [Json, string, string?][] = [
          [record, sessionOf(record, `${origin}#${++count}`)],
        ];
        for (const [run, session, parent] of runs) {
          for (const [n, step] of objects(run.steps).entries()) {
            if (!/^(?:system|user|agent)$/.test(sourceOf(step) ?? ''))
              report(`step ${n + 1}: source: must be system, user or agent`);
          }
          readTrajectory(emit, run, session, parent);
          for (const [n, child] of objects(run.subagent_trajectories).entries()) {
            runs.push([
              child,
              childSession(session, string(child.trajectory_id) ?? `${n + 1}`),
              session,
            ]);
          }
        }
      },
      end() {},
    };
  },
};
