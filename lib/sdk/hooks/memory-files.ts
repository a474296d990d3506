import { readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { embedded, type Json, object, objects, string } from '../../formats/common/json.ts';
import { ifPresent } from './folder.ts';

const read = (path: string) => ifPresent(() => readFileSync(path, 'utf8').replace(/^\ufeff/, ''));
const absolute = (cwd: string, path: string) =>
  resolve(cwd, path.replace(/^~(?=$|[/\\])/, homedir));

/** With links followed, as far as the path exists. */
function real(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(real(dirname(path)), basename(path));
  }
}

/** In lower case, because macOS and Windows take any spelling for the same file. */
const spellings = (path: string) =>
  [path, real(path)].map((it) => `${it.replaceAll('\\', '/').toLowerCase()}/`);

function configuredFolders(config: string, project: string): string[] {
  return [join(config, 'settings.json'), join(project, '.claude', 'settings.local.json')].flatMap(
    (file) => {
      try {
        return string(embedded(read(file))?.autoMemoryDirectory) ?? [];
      } catch {
        // Claude Code cannot read it either.
        return [];
      }
    },
  );
}

function isMemory(path: string, payload: Json, more: string[]): boolean {
  const config = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const project = process.env.CLAUDE_PROJECT_DIR || (string(payload.cwd) ?? '.');
  const transcript = string(payload.transcript_path);
  const folders = [
    ...(transcript ? [join(dirname(transcript), 'memory')] : []),
    join(config, 'agent-memory'),
    ...configuredFolders(config, project),
    ...more,
  ].flatMap((folder) => spellings(absolute(project, folder)));
  const projects = spellings(absolute(project, join(config, 'projects')));
  return spellings(path).some(
    (it) =>
      /\/\.claude\/(?:projects\/[^/]+\/memory|agent-memory(?:-local)?)\//.test(it) ||
      folders.some((folder) => it.startsWith(folder)) ||
      projects.some(
        (folder) => it.startsWith(folder) && it.slice(folder.length).split('/')[1] === 'memory',
      ),
  );
}

const withNewlines = (text: unknown) => (string(text) ?? '').replace(/\r\n?/g, '\n');

/** The file as it would be, so that an edit inside a line is judged as the line that results. */
function afterwards(before: string, input: Json): string {
  if (typeof input.content === 'string') return withNewlines(input.content);
  return [input, ...objects(input.edits)].reduce((text, edit) => {
    const [old, fresh] = [withNewlines(edit.old_string), withNewlines(edit.new_string)];
    // Claude Code matches more loosely than this, so an edit that is not found here may still go ahead.
    if (!old || !text.includes(old)) return `${text}\n${fresh}`;
    return edit.replace_all === true
      ? text.replaceAll(old, () => fresh)
      : text.replace(old, () => fresh);
  }, before);
}

const letters = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** Claude Code starts a note's file name with its type, which the note's own name may leave out. */
function isNameOf(file: string, title: string): boolean {
  const { name } = parse(file);
  const names = [name, name.replace(/^(?:user|feedback|project|reference)[_-]/, '')];
  return names.map(letters).includes(letters(title)) && !/\p{S}/u.test(title);
}

const lineMarks = /^(?:\s|>|(?:[-*+]|#{1,6}|\d{1,3}[.)]|\[[ xX]\])(?=\s|$)){1,200}/;
/** Rules, fences and the frames of tables. */
const onlyMarkup = /^[\s\-=_*#`~|:]*$/;
/** The front matter that Claude Code asks for, or stamps on a note as it saves it. */
const bookkeeping =
  /^(?:metadata:|node_type: memory|type: (?:user|feedback|project|reference)|originSessionId: [\da-f-]{36}|modified: [\d.:TZ-]{10,24})$/;
/** The labels that Claude Code asks for in a note. */
const label = /^\*{0,2}(?:Why|How to apply)(?::\*{0,2}|\*\*:)\s*/;

/** A value of the front matter, as YAML reads it. */
function unquoted(value: string): string {
  if (/^'.*'$/s.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  return /^".*"$/s.test(value) ? value.slice(1, -1).replace(/\\(["\\])/g, '$1') : value;
}

/** What a line states, without its markup. Claude Code's own front matter and a title that repeats a file's name state nothing. */
function statementsIn(line: string, file: string): string[] {
  const text = line.replace(lineMarks, '').trim();
  if (bookkeeping.test(text)) return [];
  const [, title = '', target, rest = ''] =
    /^\[([^\]]*)\]\(([^)\s]*\.md)\)[\s:—–-]*(.*)$/s.exec(text) ?? [];
  const field = /^(?:name|description): (.*)$/s.exec(text)?.[1];
  const said = field === undefined ? text.replace(label, '') : unquoted(field.trim());
  if (/^(?:#|name: )/.test(line) && isNameOf(file, said)) return [];
  const parts = target ? [isNameOf(target, title) ? '' : title, rest] : [said];
  return parts.filter((part) => !onlyMarkup.test(part));
}

/** The memory file that a tool call would write, if it is one. `more` names further memory files and folders. */
export function memoryFileOf(payload: Json, more: string[]): string | undefined {
  const given = string(object(payload.tool_input).file_path);
  if (!given || !/^(?:Write|Edit|MultiEdit)$/.test(string(payload.tool_name) ?? ''))
    return undefined;
  const path = absolute(string(payload.cwd) ?? '.', given);
  return isMemory(path, payload, more) ? path : undefined;
}

/** The statements that a memory file holds `after` a change, and did not `before`. */
export function statementsAdded(path: string, before: string, after: string): string[] {
  const statementsOf = (text: string) =>
    withNewlines(text)
      .split('\n')
      .flatMap((line) => statementsIn(line, path));
  const held = new Set(statementsOf(before));
  return statementsOf(after).filter((statement) => !held.has(statement));
}

/** The same for the input of Claude Code's `Write` or `Edit`. */
export function addedStatements(path: string, input: Json): string[] {
  const before = withNewlines(read(path));
  return statementsAdded(path, before, afterwards(before, input));
}
