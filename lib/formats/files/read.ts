import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Event } from '../../events/events.ts';
import { parseJson } from '../common/json.ts';
import { limits } from '../limits.ts';
import { Run, reasonOf } from './run.ts';

export interface ReadOptions {
  /** Hears of each record that had to be skipped, as in `runs/a.jsonl: line 7: ...`. Without it, reading throws at the end. */
  onProblem?(problem: string): void;
}

/** The message names the file and the cause. */
export class UnreadableRun extends Error {}
/** The file is empty, or is sound JSON of some other kind. */
export class NotARun extends UnreadableRun {}

const chunkBytes = 1024 * 1024;

/** Reads block, because a trip through the thread pool costs more than parsing a small run. A pipe has the size 0. */
function* chunksOf(
  path: string,
  mostBytes = chunkBytes,
): Generator<{ chunk: Buffer; size: number }> {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    for (let read = 0; size === 0 || read < size; ) {
      const buffer = Buffer.allocUnsafe(Math.min(size ? size - read : 64 * 1024, mostBytes));
      const chunk = buffer.subarray(0, readSync(file, buffer));
      if (chunk.length === 0) return;
      read += chunk.length;
      yield { chunk, size };
    }
  } finally {
    closeSync(file);
  }
}

/** Whether a file opens as one JSON value over several lines, or as an array, and not as JSON Lines. */
function opensAsDocument(head: Buffer): boolean {
  const opening = head.toString('utf8', 0, 4096).trimStart();
  return opening.startsWith('[') || /^\{(?:[^\n]*[^}\s])?[ \t\r]*\n/.test(opening);
}

/** The parser's message gives a position, or quotes the ten characters on each side of the fault. */
function syntaxProblem(text: string, error: unknown): string {
  const [, position, quote, end] =
    /at position (\d+)|, \.\.\."(.*)"(?:\.\.\.)? is not valid|(end of JSON)/s.exec(String(error)) ??
    [];
  const at = position ? Number(position) : quote ? text.indexOf(quote) + 10 : end ? text.length : 0;
  return `line ${text.slice(0, at).split('\n').length}: ${reasonOf(error)}`;
}

/** Reads a whole document. One that does not parse may be JSON Lines with a bad first line. */
function readDocument(run: Run, bytes: Buffer): void {
  const text = bytes.toString().replace(/^\ufeff/, '');
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    if (!/\n[{[]"?.*[}\]][ \t\r]*(?:\n[{[\r\n]|\n?$)/.test(text))
      throw new Error(syntaxProblem(text, error));
    run.write(bytes);
    return;
  }
  if (Array.isArray(value))
    for (const [n, item] of value.entries()) run.record(item, `item ${n + 1}`);
  else run.record(value, 'line 1');
}

/** Gives the file to the run, and pauses after each chunk. */
function* feed(run: Run, path: string): Generator<void> {
  let document: Buffer[] | undefined;
  let read = 0;
  for (const { chunk, size } of chunksOf(path)) {
    if (read === 0 && chunk.subarray(0, 8).includes(0))
      throw new Error('not UTF-8 text: unpack it, or save it as UTF-8');
    if (read === 0 && opensAsDocument(chunk)) document = [];
    read += chunk.length;
    if (document && Math.max(size, read) > limits.jsonBytes) {
      throw new Error(
        `a JSON document may have up to ${limits.jsonBytes / 2 ** 20} MiB: write it as JSON Lines`,
      );
    }
    if (document) document.push(chunk);
    else run.write(chunk);
    if (read !== size) yield;
  }
  if (document) readDocument(run, Buffer.concat(document));
  run.endLine();
  run.end(false);
  yield;
}

/** The events of a file in any known format, a chunk at a time. Throws `UnreadableRun`. */
export async function* readRun(
  path: string,
  { onProblem }: ReadOptions = {},
): AsyncGenerator<Event[]> {
  const run = new Run(resolve(path));
  const unheard: string[] = [];
  let empty = true;
  try {
    for (const _ of feed(run, path)) {
      const events = run.takeEvents();
      empty &&= events.length === 0;
      unheard.push(...run.takeProblems());
      if (onProblem && !empty)
        for (const problem of unheard.splice(0)) onProblem(`${path}: ${problem}`);
      if (events.length > 0) yield events;
    }
  } catch (error) {
    throw new UnreadableRun(`${path}: ${reasonOf(error)}`, { cause: error });
  }
  if (run.foreign) {
    throw new NotARun(
      `${path}: holds no Debtwatch events, ATIF, Claude Code, Codex or OpenClaw transcript, OTLP trace or message array`,
    );
  }
  if (unheard.length > 0)
    throw new UnreadableRun(
      `${path}: ${unheard[0]}${unheard.length > 1 ? ', and more after it' : ''}`,
    );
}

const runName = /\.(?:json|jsonl|ndjson)$/i;
const sidecarName = /\.(?:trajectory\.jsonl|checkpoint\.[\w-]+\.jsonl|meta\.json)$|^\._/i;
/** Text that only a run opens with, which saves reading most files twice. */
const runOpening =
  /"schema_version": ?"ATIF|"parentUuid":|"type": ?"session(?:_meta|\.started)?"|^\[\s*\{\s*"role":/;

/** The files below a folder that are named like runs, in order. */
export async function candidatesIn(folder: string): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  );
  const found: string[][] = [];
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) {
      // A folder that cannot be listed is passed on, so that reading it names the cause.
      if (entry.name !== 'node_modules' && entry.name !== '.git')
        found.push(await candidatesIn(path).catch(() => [path]));
    } else if (
      (entry.isFile() || entry.isSymbolicLink()) &&
      runName.test(entry.name) &&
      !sidecarName.test(entry.name)
    )
      found.push([path]);
  }
  return found.flat();
}

/** A damaged file counts as a run, so that it gets reported. */
async function mayBeRun(path: string): Promise<boolean> {
  try {
    const [first] = chunksOf(path, 512);
    if (!runOpening.test(first?.chunk.toString() ?? ''))
      for await (const _ of readRun(path, { onProblem() {} })) break;
    return true;
  } catch (error) {
    return !(error instanceof NotARun);
  }
}

/** The files to read, each once. A path that is not a folder is kept as it is, so that `readRun` says what is wrong with it. */
export async function findRuns(paths: readonly string[]): Promise<string[]> {
  const found = new Map<string, string>();
  for (const path of paths) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
    for (const file of isFolder ? await candidatesIn(path).catch(() => [path]) : [path]) {
      if (!isFolder || (await mayBeRun(file))) found.set(resolve(file), file);
    }
  }
  return [...found.values()];
}
