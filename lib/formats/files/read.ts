import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { Decompress } from 'fzstd';
import type { Event } from '../../events/events.ts';
import { parseJson } from '../common/json.ts';
import { limits } from '../limits.ts';
import { recordsInDatabase } from '../openclaw/database.ts';
import { type Found, findFiles } from './find.ts';
import { Run, reasonOf } from './run.ts';

export interface ReadOptions {
  /** Hears of each record that had to be skipped, as in `runs/a.jsonl: line 7: ...`. Without it, reading throws at the end. */
  onProblem?(problem: string): void;
}

/** The message names the file and the cause. */
export class UnreadableRun extends Error {}
/** The file is empty, or is sound JSON of some other kind. */
export class NotARun extends UnreadableRun {}
class EmptyFile extends NotARun {}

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

function* feedText(run: Run, path: string): Generator<void> {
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
}

/** Codex packs its older rollouts. The pieces are small, since each may unpack to much more. */
function* feedZstd(run: Run, path: string): Generator<void> {
  const unpacker = new Decompress((bytes) => run.write(Buffer.from(bytes)));
  for (const { chunk } of chunksOf(path, 16 * 1024)) {
    unpacker.push(chunk);
    yield;
  }
  unpacker.push(new Uint8Array(), true);
}

function* feedDatabase(run: Run, path: string): Generator<void> {
  for (const line of recordsInDatabase(path)) {
    run.write(Buffer.from(`${line}\n`));
    yield;
  }
}

/** Gives the file to the run, and pauses after each chunk. */
function* feed(run: Run, path: string): Generator<void> {
  if (/\.(?:gz|xz|bz2|zip)$/i.test(path)) throw new Error('is packed: unpack it first');
  if (/\.sqlite$/i.test(path)) yield* feedDatabase(run, path);
  else if (/\.zst$/i.test(path)) yield* feedZstd(run, path);
  else yield* feedText(run, path);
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
      if (run.refusal) throw new Error(run.refusal);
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
  if (run.blank) throw new EmptyFile(`${path}: is empty`);
  if (run.foreign) {
    const formats =
      'ATIF, Claude Code, Codex, Gemini CLI or OpenClaw transcript, OTLP trace or message array';
    throw new NotARun(`${path}: holds no Debtwatch events, ${formats}`);
  }
  if (unheard.length > 0)
    throw new UnreadableRun(
      `${path}: ${unheard[0]}${unheard.length > 1 ? ', and more after it' : ''}`,
    );
  if (run.hollow)
    throw new UnreadableRun(`${path}: holds no message or call that Debtwatch understands`);
}

/**
 * Whether a file that holds no run is worth a word. A folder of runs holds settings and results too,
 * but JSON Lines of an unknown kind may well be a run that is not understood.
 */
export const deservesMention = ({ path, named }: Found, error: unknown): boolean =>
  named || !(error instanceof NotARun) || (!(error instanceof EmptyFile) && !/\.json$/i.test(path));

/** A damaged file counts as a run, so that it gets reported. */
async function mayBeRun(path: string): Promise<boolean> {
  try {
    for await (const _ of readRun(path, { onProblem() {} })) break;
    return true;
  } catch (error) {
    return !(error instanceof NotARun);
  }
}

/** The files that hold runs, each once. One that is given by name is kept, so that `readRun` says what is wrong with it. */
export async function findRuns(paths: readonly string[]): Promise<string[]> {
  const runs: string[] = [];
  for (const { path, named } of await findFiles(paths))
    if (named || (await mayBeRun(path))) runs.push(path);
  return runs;
}
