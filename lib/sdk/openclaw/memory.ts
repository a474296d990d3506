import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Json, objects, string } from '../../formats/common/json.ts';
import { statementsWritten, type Write, writesInPatch } from '../hooks/writes.ts';

/** Daily notes count too, since OpenClaw later promotes them to MEMORY.md. */
const memoryPaths = ['MEMORY.md', 'USER.md', 'memory'];

function writesOf(tool: unknown, params: Json, workspace: string): Write[] {
  // OpenClaw drops the @ with which a model may start a path.
  const file_path = string(params.path ?? params.file_path)?.replace(/^@/, '');
  if (tool === 'write') return [{ file_path, content: params.content }];
  if (tool === 'apply_patch') return writesInPatch(string(params.input) ?? '', workspace);
  if (tool !== 'edit') return [];
  const edits = [params, ...objects(params.edits)].map((edit) => ({
    old_string: edit.oldText ?? edit.old_string,
    new_string: edit.newText ?? edit.new_string,
  }));
  return [{ file_path, edits }];
}

/** What a tool call would add to the workspace's memory files, or to those in `more`. */
export function statementsOf(
  tool: unknown,
  params: Json,
  more: string[],
  workspace = join(homedir(), '.openclaw', 'workspace'),
): string[] {
  const memory = [...memoryPaths.map((path) => join(workspace, path)), ...more];
  return statementsWritten(writesOf(tool, params, workspace), { cwd: workspace }, memory);
}
