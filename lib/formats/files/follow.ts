import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Event } from '../../events/events.ts';
import { limits } from '../limits.ts';
import { findFiles } from './find.ts';
import { NotARun, readRun } from './read.ts';
import { reasonOf } from './run.ts';
import { markOf, Tail } from './tail.ts';

const place = z.object({
  inode: z.number(),
  /** How much has been read. */
  bytes: z.number(),
  modifiedMs: z.number(),
  /** When its inode last changed, which a copy that keeps the time of modification still moves. */
  changedMs: z.number().optional(),
  /** A digest of the two ends of what has been read, which tells a longer file from another one. */
  mark: z.string().optional(),
  /** Whether the file has been quiet for so long that nothing more follows from it. */
  settled: z.boolean(),
  /** Whether its latest events were live. What follows from its silence is then live too. */
  live: z.boolean(),
});
type Place = z.output<typeof place>;

/** Where a follower stands in each file, by absolute path. */
export const followState = z.object({ version: z.literal(1), files: z.record(z.string(), place) });
export type FollowState = z.output<typeof followState>;

/** Events, marked as a `backfill` where they are history. */
export interface Batch {
  path: string;
  events: Event[];
}

const history = (event: Event): Event => ({ ...event, backfill: true });

/**
 * Marks all that a file held at the start as history, but for the last event of a session that is recent
 * and still owes its user something. That one is live, which sets the session's timers running.
 */
async function* wakeOpenSessions(
  chunks: AsyncIterable<Event[]>,
  isRecent: (event: Event) => boolean,
): AsyncGenerator<Event[]> {
  const sessions = new Map<string, { last: Event; inTurn: boolean; unanswered: boolean }>();
  for await (const events of chunks) {
    yield events.flatMap((event) => {
      const { last, inTurn = false, unanswered = false } = sessions.get(event.session) ?? {};
      const { type } = event;
      const stopped =
        type === 'session.ended' || (type === 'turn.ended' && event.how === 'interrupted');
      sessions.set(event.session, {
        last: event,
        inTurn:
          type.endsWith('.message') ||
          type === 'action.started' ||
          (inTurn && !stopped && type !== 'turn.ended'),
        unanswered: type === 'user.message' || (unanswered && !stopped && type !== 'agent.message'),
      });
      return last ? history(last) : [];
    });
  }
  yield [...sessions.values()].map(({ last, inTurn, unanswered }) =>
    (inTurn || unanswered) && isRecent(last) ? last : history(last),
  );
}

/** Tails the runs in some folders. */
export class Follower {
  readonly #paths: readonly string[];
  readonly #onProblem: (problem: string) => void;
  readonly #places: Map<string, Place>;
  /** The readers of JSON Lines files that have not settled. */
  readonly #tails = new Map<string, Tail>();
  /** The events already given for documents that have not settled, since those are rewritten whole. */
  readonly #given = new Map<string, Set<string>>();
  readonly #failures = new Map<string, string>();
  /** The files that the previous poll saw. */
  #watched = new Set<string>();
  #starting: boolean;

  constructor(paths: readonly string[], onProblem: (problem: string) => void, state?: FollowState) {
    this.#paths = paths.map((path) => resolve(path));
    this.#onProblem = onProblem;
    this.#places = new Map(Object.entries(state?.files ?? {}));
    this.#starting = state === undefined;
  }

  /** Save this after a poll whose events have all been published. */
  get state(): FollowState {
    return { version: 1, files: Object.fromEntries(this.#places) };
  }

  /** What is new since the last poll. */
  async *poll(nowMs: number): AsyncGenerator<Batch> {
    const files = new Set((await findFiles(this.#paths)).map(({ path }) => path));
    for (const path of this.#places.keys()) if (!files.has(path)) this.#forget(path);
    for (const { path, file } of await oldestFirst(files)) {
      try {
        for await (const events of this.#pollFile(path, file ?? (await stat(path)), nowMs))
          if (events.length > 0) yield { path, events };
        this.#failures.delete(path);
      } catch (error) {
        this.#tails.delete(path);
        if (this.#failures.get(path) !== reasonOf(error))
          this.#onProblem(`${path}: ${reasonOf(error)}`);
        this.#failures.set(path, reasonOf(error));
      }
    }
    this.#watched = files;
    this.#starting = false;
  }

  #forget(path: string): void {
    for (const table of [this.#places, this.#tails, this.#given]) table.delete(path);
  }

  async *#pollFile(path: string, file: Stats, nowMs: number): AsyncGenerator<Event[]> {
    // Its changes go to a second file first, so they cannot be seen as they come.
    if (/\.sqlite$/i.test(path))
      throw new Error("a database cannot be followed: use Debtwatch's plugin for OpenClaw");
    const isDocument = /\.(?:json|zst|gz|xz|bz2|zip)$/i.test(path);
    let before = this.#places.get(path);
    const changed =
      before?.bytes !== file.size ||
      before.inode !== file.ino ||
      before.modifiedMs !== file.mtimeMs ||
      (before.changedMs ?? file.ctimeMs) !== file.ctimeMs;
    if (before && changed && !isDocument && !(await continues(path, before, file))) {
      this.#forget(path);
      before = undefined;
    }
    if (!changed && before?.settled) return;

    const quietMs = nowMs - file.mtimeMs;
    const settled = quietMs >= limits.replyQuietMs;
    const chunks = isDocument
      ? this.#readDocument(path, changed, settled)
      : this.#readLines(path, before, file.size, quietMs);
    const isRecent = ({ at }: Event) =>
      nowMs - (at ? Date.parse(at) : file.mtimeMs) < limits.recentMs;
    const sawItGrow = before !== undefined && this.#watched.has(path);
    let live = before?.live ?? false;
    const isLive = (event: Event) =>
      changed ? sawItGrow || isRecent(event) : live && (sawItGrow || isRecent(event));

    for await (const events of this.#starting ? wakeOpenSessions(chunks, isRecent) : chunks) {
      const marked = this.#starting
        ? events
        : events.map((event) => (isLive(event) ? event : history(event)));
      if (marked.length > 0) live = marked.some(({ backfill }) => !backfill);
      yield marked;
    }
    this.#places.set(path, {
      inode: file.ino,
      bytes: file.size,
      modifiedMs: file.mtimeMs,
      changedMs: file.ctimeMs,
      mark: this.#tails.get(path)?.mark,
      settled,
      live,
    });
    if (settled) for (const table of [this.#tails, this.#given]) table.delete(path);
  }

  async *#readLines(
    path: string,
    before: Place | undefined,
    size: number,
    quietMs: number,
  ): AsyncGenerator<Event[]> {
    const start = before?.bytes ?? 0;
    const tail = this.#tails.get(path) ?? (await Tail.restore(path, start, before?.settled));
    this.#tails.set(path, tail);
    const { run } = tail;
    const take = () => {
      for (const problem of run.takeProblems())
        if (!run.foreign) this.#onProblem(`${path}: ${problem}`);
      return run.takeEvents();
    };
    const refusedBefore = run.refusal;
    for await (const _ of tail.read(start, size)) yield take();
    if (run.refusal && !refusedBefore) this.#onProblem(`${path}: ${run.refusal}`);
    if (run.foreign && !run.blank && quietMs >= limits.replyQuietMs)
      this.#onProblem(`${path}: is in no format that Debtwatch knows`);
    if (quietMs >= limits.replyQuietMs && !run.foreign && run.holdsPartOfLine)
      this.#onProblem(`${path}: its last line was never finished`);
    if (quietMs >= limits.retryQuietMs) run.end(quietMs >= limits.replyQuietMs);
    yield take();
  }

  async *#readDocument(path: string, changed: boolean, settled: boolean): AsyncGenerator<Event[]> {
    if (!changed && !settled) return;
    const given = this.#given.get(path) ?? new Set();
    this.#given.set(path, given);
    // A document may be caught half written, so its faults count only once it has settled.
    const onProblem = (problem: string) => settled && this.#onProblem(problem);
    const isNew = ({ session, source, id }: Event) =>
      given.size < given.add(`${session}\0${source}\0${id}`).size;
    try {
      for await (const events of readRun(path, { onProblem })) yield events.filter(isNew);
    } catch (error) {
      if (!(error instanceof NotARun)) onProblem(reasonOf(error));
    }
  }
}

/** So that the last lines of a file that was rotated away come before the first of its successor. */
async function oldestFirst(paths: Iterable<string>) {
  const files: { path: string; file: Stats | undefined }[] = [];
  for (const path of paths) files.push({ path, file: await stat(path).catch(() => undefined) });
  return files.sort((a, b) => (a.file?.mtimeMs ?? 0) - (b.file?.mtimeMs ?? 0));
}

/** Whether the file still begins with what was read from it. An inode is reused as soon as it is free. */
async function continues(
  path: string,
  { inode, bytes, mark }: Place,
  file: Stats,
): Promise<boolean> {
  if (inode !== file.ino || bytes > file.size) return false;
  return mark === undefined || mark === (await markOf(path, bytes));
}
