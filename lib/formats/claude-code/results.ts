// What Claude Code records of a call's result, and of the subagents that calls start.
import { type Result, resultOf } from '../common/calls.ts';
import { type Json, string } from '../common/json.ts';
import { type Child, childSession, type Transcript } from '../common/transcript.ts';

export const element = (text: string, tag: string) =>
  new RegExp(`<${tag}>([^<]*)</${tag}>`).exec(text)?.[1]?.trim();

/** Finishes the tasks of background subagents, from a notification or the result of asking after one. */
export function readTaskNotice(transcript: Transcript, text: string): void {
  const kind = /^\s*<(task-notification|retrieval_status|teammate-message)[ >]/.exec(text)?.[1];
  if (!kind) return;
  for (const notice of text.split(`<${kind}`).slice(1)) {
    const teammate = /^ teammate_id="([^"]+)"/.exec(notice)?.[1];
    const status = element(notice, 'status');
    if (teammate) transcript.subagentDone(teammate, 'unknown');
    else if (status !== 'running' && status !== 'pending') {
      const outcome = status === 'completed' ? 'ok' : status ? 'failed' : 'unknown';
      transcript.subagentDone(element(notice, 'task[-_]id') ?? '', outcome);
    }
  }
}

/** `detail` is what Claude Code keeps of a result besides what the model saw. */
export function claudeResult(block: Json, detail: Json): Result {
  const { output } = resultOf(block.content);
  if (block.is_error === true) return { outcome: 'failed', output };
  // A command that was sent to the background, or whose non-zero exit Claude Code explains away, proved nothing.
  const unsettled =
    detail.backgroundTaskId || detail.interrupted || detail.returnCodeInterpretation;
  return { outcome: unsettled ? 'unknown' : 'ok', output };
}

/** The subagent, workflow or teammate that a call started. */
export function claudeChild(parent: string, detail: Json): Child | undefined {
  const goesOn = detail.status === 'async_launched' || detail.status === 'teammate_spawned';
  const name = string(detail.agentId ?? (goesOn ? (detail.taskId ?? detail.name) : undefined));
  if (!name) return undefined;
  return { session: childSession(parent, name), awaitedAs: goesOn ? name : undefined };
}
