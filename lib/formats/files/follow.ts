import { createReadStream, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Event } from '../../events/events.ts';
import { limits } from '../limits.ts';
import { candidatesIn, NotARun, readRun } from './read.ts';
import { Run, reasonOf } from './run.ts';

const place = z.object({
  inode: z.number(),
  /** How much has been read. */
  bytes: z.number(),
  modifiedMs: z.number(),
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
  readonly #runs = new Map<string, Run>();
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
    const found = await Promise.all(
      this.#paths.map((path) => candidatesIn(path).catch(() => [path])),
    );
    const files = new Set(found.flat());
    for (const path of this.#places.keys()) if (!files.has(path)) this.#forget(path);
    for (const path of files) {
      try {
        for await (const events of this.#pollFile(path, await stat(path), nowMs))
          if (events.length > 0) yield { path, events };
        this.#failures.delete(path);
      } catch (error) {
        this.#runs.delete(path);
        if (this.#failures.get(path) !== reasonOf(error))
          this.#onProblem(`${path}: ${reasonOf(error)}`);
        this.#failures.set(path, reasonOf(error));
      }
    }
    this.#watched = files;
    this.#starting = false;
  }

  #forget(path: string): void {
    for (const table of [this.#places, this.#runs, this.#given]) table.delete(path);
  }

  async *#pollFile(path: string, file: Stats, nowMs: number): AsyncGenerator<Event[]> {
    const isDocument = /\.json$/i.test(path);
    let before = this.#places.get(path);
    if (before && !isDocument && (before.inode !== file.ino || before.bytes > file.size)) {
      this.#forget(path);
      before = undefined;
    }
    const changed = before?.bytes !== file.size || before.modifiedMs !== file.mtimeMs;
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
      settled,
      live,
    });
    if (settled) for (const table of [this.#runs, this.#given]) table.delete(path);
  }

  async *#readLines(
    path: string,
    before: Place | undefined,
    size: number,
    quietMs: number,
  ): AsyncGenerator<Event[]> {
    const start = before?.bytes ?? 0;
    const run = this.#runs.get(path) ?? (await restore(path, before));
    this.#runs.set(path, run);
    const take = () => {
      for (const problem of run.takeProblems())
        if (!run.foreign) this.#onProblem(`${path}: ${problem}`);
      return run.takeEvents();
    };
    for await (const bytes of bytesOf(path, start, size)) {
      run.write(bytes);
      yield take();
    }
    if (size > start) run.readIfWhole();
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

const bytesOf = (path: string, start: number, end: number): AsyncIterable<Buffer> | Buffer[] =>
  end > start ? createReadStream(path, { start, end: end - 1, highWaterMark: 1024 * 1024 }) : [];

/** A reader as it stood at a place, rebuilt by reading up to there again. */
async function restore(path: string, place: Place | undefined): Promise<Run> {
  const run = new Run(path);
  for await (const bytes of bytesOf(path, 0, place?.bytes ?? 0)) {
    run.write(bytes);
    run.takeEvents();
  }
  run.readIfWhole();
  if (place?.settled) run.end(true);
  run.takeEvents();
  run.takeProblems();
  return run;
}
