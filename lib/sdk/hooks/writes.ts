import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Json } from '../../formats/common/json.ts';
import { ifPresent } from './folder.ts';
import { addedStatements, memoryFileOf } from './memory-files.ts';

/** A change to one file, spelled as Claude Code's tools spell it: `file_path`, with `content`, `old_string` and `new_string`, or `edits`. */
export type Write = Json;

type Patched = {
  file_path: string;
  edits: { old_string: string; new_string: string }[];
};

/** The writes of an `apply_patch` call, which Codex and OpenClaw both have. */
export function writesInPatch(patch: string, cwd: string): Write[] {
  const files: Patched[] = [];
  const startHunk = (new_string = '') => files.at(-1)?.edits.push({ old_string: '', new_string });
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, named] = /^\s*\*\*\* (Add File|Update File|Move to): (.+)/.exec(line) ?? [];
    const file = files.at(-1);
    const hunk = file?.edits.at(-1);
    if (verb === 'Move to' && file) {
      // All that a moved file holds is new to the place that it moves to.
      startHunk(ifPresent(() => readFileSync(resolve(cwd, file.file_path), 'utf8')));
      file.file_path = `${named}`.trim();
    } else if (named) files.push({ file_path: named.trim(), edits: [] });
    else if (hunk && /^[ +-]/.test(line)) {
      if (line[0] !== '+') hunk.old_string += `${line.slice(1)}\n`;
      if (line[0] !== '-') hunk.new_string += `${line.slice(1)}\n`;
    }
    if (named || line.startsWith('@@')) startHunk();
  }
  return files;
}

/**
 * The statements that these writes would add to memory files.
 * `memory` names the runtime's own files and folders. Claude Code's always count.
 */
export function statementsWritten(
  writes: Write[],
  place: { cwd?: unknown; transcript_path?: unknown },
  memory: string[],
): string[] {
  return writes.flatMap((write) => {
    const file = memoryFileOf({ ...place, tool_name: 'Write', tool_input: write }, memory);
    return file ? addedStatements(file, write) : [];
  });
}
