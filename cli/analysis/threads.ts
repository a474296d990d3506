import { EventEmitter, once } from 'node:events';
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import type { Rules } from '../../lib/core/rules/rules.ts';
import type { Found } from '../../lib/formats/files/find.ts';
import { type Analysed, analyseFile } from './file.ts';
import { Tickets } from './tickets.ts';

/** A thread loads and warms up the rules afresh, which takes as long as analysing about this much. */
const bytesPerThread = 16 * 2 ** 20;
/** Each holds about 100 MB. */
const mostThreads = 8;

export interface Job {
  files: Found[];
  rulesFile: Rules['file'];
  tenant: string;
  shared: Int32Array;
}

function sizeOf({ path }: Found): number {
  try {
    return statSync(path).size;
  } catch {
    // Reading it will name the cause.
    return 0;
  }
}

/** As many threads as there are cores, if the files are enough to repay them. */
export function threadsFor(files: Found[]): number {
  const bytes = files.reduce((sum, found) => sum + sizeOf(found), 0);
  const repaid = Math.min(files.length, Math.floor(bytes / bytesPerThread));
  return Math.max(1, Math.min(availableParallelism(), mostThreads, repaid));
}

/**
 * Node 20 optimises code early, on other cores, which takes about 40% of the CPU in a run of
 * seconds. With every core at work on files, only the hottest code is worth that.
 */
function optimiseLater(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
}

interface Options {
  rules: Rules;
  tenant: string;
  /** This one included. */
  threads: number;
  /** Hears of events as they are analysed, with the position of the first file that is not done. */
  onEvents(file: number, count: number): void;
}

/** What came of each file, in their order whatever the number of threads. */
export async function* analyseAll(
  files: Found[],
  { rules, tenant, threads, onEvents }: Options,
): AsyncGenerator<Analysed> {
  const tickets = new Tickets();
  const done = new Map<number, Analysed>();
  const news = new EventEmitter();
  let [next, failure] = [0, undefined as Error | undefined];
  if (threads > 1) optimiseLater();
  const workerData: Job = { files, rulesFile: rules.file, tenant, shared: tickets.shared };
  const workers = Array.from({ length: Math.min(threads, files.length) - 1 }, () =>
    new Worker(new URL('./worker.js', import.meta.url), { workerData })
      .on('message', ([n, analysed]: [number, Analysed]) => {
        done.set(n, analysed);
        for (const { report } of analysed.sessions) onEvents(next, report.events);
        news.emit('news');
      })
      .on('error', (error) => {
        failure = error;
        news.emit('news');
      }),
  );

  /** Analyses a file on this thread, or else waits for another thread to finish one. */
  async function work(): Promise<void> {
    if (failure) throw failure;
    const n = tickets.areTooFarAhead ? files.length : tickets.take();
    const found = files[n];
    if (!found) await once(news, 'news');
    else done.set(n, await analyseFile(found, rules, tenant, (count) => onEvents(next, count)));
    // Reading never yields to the event loop, by which the workers' messages come.
    if (found && workers.length > 0) await setImmediate();
  }

  try {
    for (; next < files.length; next += 1) {
      while (!done.has(next)) await work();
      yield done.get(next) as Analysed;
      done.delete(next);
      tickets.notePrinted();
    }
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
