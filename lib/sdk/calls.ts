import { isUtf8 } from 'node:buffer';
import { inputOf, type Result, resultOf } from '../formats/common/calls.ts';
import { object } from '../formats/common/json.ts';
import { limits as formatLimits } from '../formats/limits.ts';
import { limits } from './limits.ts';

/** A running program's value as JSON. It may be circular, binary or vast, and the agent waits while it is read. */
function asJson(root: unknown): unknown {
  const path = new Set<unknown>();
  let left: number = limits.toolValues;
  function copy(value: unknown): unknown {
    left -= 1;
    if (typeof value === 'bigint') return `${value}`;
    if (typeof value !== 'object' || value === null) return value;
    if (ArrayBuffer.isView(value))
      return Buffer.isBuffer(value) && isUtf8(value)
        ? value.toString()
        : `[${value.byteLength} bytes]`;
    if (path.has(value) || path.size >= formatLimits.jsonDepth) return '[…]';
    path.add(value);
    const copied = copyObject(value);
    path.delete(value);
    return copied;
  }
  function copyObject(value: object): unknown {
    if ('toJSON' in value && typeof value.toJSON === 'function') return copy(value.toJSON());
    if (value instanceof Error) return `${value}`;
    const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
    const items: unknown[] = [];
    for (const item of isList ? value : Object.keys(value)) {
      if (left <= 0) break;
      items.push(isList ? copy(item) : [item, copy(object(value)[item])]);
    }
    return isList ? items : Object.fromEntries(items as [string, unknown][]);
  }
  return copy(root);
}

export const inputFrom = (tool: string, args: unknown): string => inputOf(tool, asJson(args));

/** A call that returned went well, unless its result holds an exit code or an error flag that says otherwise. */
export function returned(value: unknown): Result {
  const { outcome, output } = resultOf(asJson(value));
  return { outcome: outcome === 'failed' ? 'failed' : 'ok', output };
}

/** An error from `child_process` carries the command's output, which says more than its message. */
export function thrown(error: unknown): Result {
  const { stdout, stderr, message } = object(error);
  const streams = (stdout || stderr) && returned({ stdout, stderr }).output;
  return { outcome: 'failed', output: returned(streams || (message ?? error)).output };
}

/** Runs the work and tells how it ended, leaving its result, its error and whether it is synchronous as they are. */
export function observed<T>(
  work: () => T,
  onReturn: (value: unknown) => void,
  onThrow: (error: unknown) => void,
): T {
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
  return Object.assign(
    settled,
    Object.fromEntries(Object.entries(object(result)).filter(([name]) => !(name in settled))),
  ) as T;
}
