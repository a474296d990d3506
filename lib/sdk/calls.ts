import { inspect } from 'node:util';
import { limits } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import { inputOf, type Result, resultOf } from '../formats/calls.ts';
import { object } from '../formats/json.ts';

// A running program's values, unlike a transcript's, need not be JSON.

const shown = (value: unknown) => clip(inspect(value, { breakLength: Number.POSITIVE_INFINITY }), limits.textChars);

export function inputFrom(tool: string, args: unknown): string {
  try {
    return inputOf(tool, args);
  } catch {
    return shown(args);
  }
}

/** A call that returned went well, unless its result holds an exit code or an error flag that says otherwise. */
export function returned(value: unknown): Result {
  try {
    const { outcome, output } = resultOf(Buffer.isBuffer(value) ? value.toString() : value);
    return { outcome: outcome === 'failed' ? 'failed' : 'ok', output };
  } catch {
    return { outcome: 'ok', output: shown(value) };
  }
}

/** An error from `child_process` carries the command's output, which says more than its message. */
export function thrown(error: unknown): Result {
  const { stdout, stderr, message } = object(error);
  const streams = [stdout, stderr].filter((stream) => typeof stream === 'string' || Buffer.isBuffer(stream)).join('\n');
  return { outcome: 'failed', output: returned(streams.trim() || (message ?? error)).output };
}

/** Runs the work and tells how it ended, leaving its result, its error and whether it is synchronous as they are. */
export function observed<T>(work: () => T, onReturn: (value: unknown) => void, onThrow: (error: unknown) => void): T {
  const fail = (error: unknown): never => {
    onThrow(error);
    throw error;
  };
  const pass = <Value>(value: Value) => {
    onReturn(value);
    return value;
  };
  let result: T;
  try {
    result = work();
  } catch (error) {
    return fail(error);
  }
  if (typeof object(result).then !== 'function') return pass(result);
  // Some libraries hang more on their promise, such as the child process of `exec`.
  const settled = Promise.resolve(result).then(pass, fail);
  return Object.assign(settled, Object.fromEntries(Object.entries(object(result)).filter(([name]) => !(name in settled)))) as T;
}
